// What lowering leaves to be done, and what it will give the user. Paths start at the project's root.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "engine/action.h"
#include "project/target.h"

namespace project {

struct Artifact {
  std::string kind;
  std::string name;
  std::string path;
  std::vector<std::string> link_args;    // what the user of a static library must link with it
  std::vector<std::string> environment;  // that a program should be run with
  engine::ActionId action{};
  std::string package;
  bool is_audited = true;  // not if it is only one of the files that a foreign project's command changed
};

struct Copy {
  engine::Input::Content content;
  bool executable = false;
  std::string origin;
  std::string maker;  // if its origin does not tell; see project/outputs/stale_outputs.h
};

struct Link {
  std::string target;
  std::string maker;
};

// In an installed library's `link_args`, the prefix and a slash. No text of a user's can hold this character.
inline const std::string prefix_mark(1, '\0');

// What the user of an installed library needs to know of its static or its shared form.
struct InstalledForm {
  std::string file;  // these three from the prefix
  std::string import_library;
  std::vector<std::string> dylibs;
  std::vector<std::string> include_folders;  // absolute; without any, include/ in the prefix
  std::vector<std::string> defines;
  std::vector<std::string> link_args;
};

// The interfaces of one table's C++20 modules, as sources. Paths start at the prefix.
struct InstalledModules {
  std::string folder;
  std::vector<std::string> sources;
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;
  int standard = 0;  // as 20
  bool imports_std = false;
};

struct InstalledLibrary {
  std::string name;
  std::string package;
  std::string version;
  std::optional<InstalledForm> archive;
  std::optional<InstalledForm> shared;
  std::vector<InstalledModules> modules;  // each after those that it imports
};

struct InstallPlan {
  std::string name;  // these two of the one package that is installed, or else of the top
  std::string version;
  std::map<std::string, std::string> files;  // where each is now, by its path from the prefix
  std::vector<InstalledLibrary> libraries;
  std::vector<std::string> staged;  // folders of the store that hold what foreign projects install, from `/`
  bool can_be_shared = false;       // its one library is static, and a second build can make it shared
};

// What a library or a program that was lowered gives a link.
struct PlannedTarget {
  bool has_archive = false;
  bool has_code = false;            // of its own, or prebuilt
  std::vector<std::string> dylibs;  // by the names that they are found by
};

// What a CMake or Meson project says of itself, and the folders of what it has made.
struct PlannedProject {
  const Package* package = nullptr;
  std::string version;
  std::map<std::string, std::string> folders;  // by the names that the audit gives them
};

// How to start a test outside the sandbox, for a debugger. Its paths are absolute.
struct TestLaunch {
  std::vector<std::string> command;
  std::string folder;
  std::vector<std::string> environment;  // all of it
};

struct Plan {
  std::vector<engine::ActionId> goals;
  std::vector<engine::ActionId> benches;  // to run after the goals, each with the machine to itself
  // These appear when all the goals have been built, so that a failed build leaves the last good ones.
  std::map<std::string, Copy> copies;
  std::map<std::string, Link> links;

  std::vector<Artifact> artifacts;
  std::vector<base::Diagnostic> notes;
  InstallPlan install;
  std::optional<TestLaunch> launch;
  std::vector<Artifact> inner_artifacts;  // linked for the others though nobody asked, and open to the audit

  std::map<const Target*, PlannedTarget> targets;
  std::set<std::string> makers;  // those beside the targets' own that were planned
  std::vector<PlannedProject> projects;
  std::vector<PackageFiles> files;  // of every configured package, the top's first
};

// A prebuilt library chooses its own name, and must not take the place of anything else.
void refuse_clashes(const Plan& plan, const std::string& folder);

}  // namespace project
