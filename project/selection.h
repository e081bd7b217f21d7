// Which targets a request means.
#pragma once

#include "project/target_graph.h"

namespace project {

struct Selection {
  Targets libraries;  // that are asked for themselves
  Targets programs;   // those asked for, and then those that they start or load
  Targets runs;       // the tests or benches among them that are to run

  // The CMake and Meson projects that are asked for. Only their configure steps can tell what they have.
  Targets projects;
  std::vector<std::string> open_names;  // of the request's names, those that no manifest has

  // The libraries that all of these need, each after its dependencies, and then the programs to link.
  Targets wanted() const;
};

// Throws CLI0001 for a name that no manifest has, or a `run` that could mean several, and TST0002.
Selection select_targets(const TargetGraph& graph, const Request& request);

// Whether a name of the request means this target or test of a foreign project. Only tests take patterns.
bool is_called(const Target& project, const std::string& own_name, const std::string& name, bool is_test);

// Whether the options leave a test with these tags in.
bool is_tagged_in(const std::vector<std::string>& tags, const TestOptions& options);

// The targets that "NAME" means among the chosen members, or "PACKAGE:NAME" anywhere. Programs come before
// libraries of the same name.
Targets targets_named(const TargetGraph& graph, const std::string& name);

// Throws CLI0001 unless the command acts on one member.
const Package& only_chosen(const Packages& packages);

}  // namespace project
