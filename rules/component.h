// A package's library, or one of its programs, on its way from keys to actions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actions/compile/compile.h"
#include "rules/package_files.h"
#include "rules/profile.h"
#include "rules/steps.h"

namespace rules {

struct Unit {
  Place source;
  const actions::Language* language = nullptr;
  size_t flags = 0;  // which of the component's sets
};

struct Component {
  PackageFiles* files = nullptr;
  const Program* program = nullptr;       // null for the library
  Native native;                          // with its layers added up
  std::vector<const Component*> visible;  // the libraries whose headers it sees, the nearest first
  bool sees_host = false;

  // From `plan_units`.
  std::vector<Place> include_path;
  std::vector<Unit> units;
  std::vector<actions::Words> flag_sets;

  // From `add_compiles`.
  std::vector<engine::Input> objects;
  std::optional<engine::Input> archive;  // of a library that has objects

  const Package& package() const { return files->package(); }
  // "native", "bin.app".
  std::string table() const;
  bool has_cxx() const;
};

// What all the components of one build share.
struct Context {
  Steps& steps;
  actions::Toolchain& toolchain;
  actions::HostFiles& host;
  const actions::Target& target;
  const Profile& profile;
  std::string folder;  // out/PROFILE/TRIPLE
  std::map<const Package*, Component>& libraries;

  engine::Engine& engine() const { return steps.engine(); }
  std::string objects_folder() const { return folder + "/obj"; }
};

}  // namespace rules
