// The configure step of a foreign project, and what it has written.
#pragma once

#include "ninja/graph.h"
#include "rules/foreign/project.h"

namespace rules {

class Configured {
 public:
  // For a dynamic node: it adds the step, and waits for it.
  explicit Configured(const ForeignProject& project);

  engine::Layer layer() const { return {"", engine::Layer::Changes{{action}}}; }
  // Of a file in the build folder. Nullopt if there is none.
  std::optional<std::string> text(const std::string& inner) const;
  // Whether the step made this path, which starts at the project's root.
  bool has(const std::string& path) const;
  // What the project installs, as its build files spell it, with the folder that each goes to.
  actions::Options installed_files() const;
  // The text of each of CMake's, by its path.
  std::map<std::string, std::string> install_scripts() const;

  const ForeignProject& project;
  engine::ActionId action{};
  ninja::Graph graph;
  std::string name;  // that the project gives itself
  std::string version;
  bool has_own_install_rules = true;
  std::vector<base::Diagnostic> warnings;

 private:
  void configure(const actions::ConfigureSettings& settings, bool ignores_sizes, std::string_view variant);
  bool asks_for_sizes() const;
  void require_hooks(const std::string& cache) const;
  std::string installed_version() const;
  void warn_of_unused_options();
};

// Adds a step that runs CMake or Meson itself, and explains its failure.
engine::ActionId add_configure(engine::Action action, const ForeignProject& project, bool is_quiet);

// Of the build.ninja that such a step wrote. For a dynamic node.
ninja::Graph read_build_graph(engine::ActionId configure, const ForeignProject& project);

}  // namespace rules
