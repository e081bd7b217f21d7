// A package's library, or one of its programs, on its way from keys to actions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actions/compile/compile.h"
#include "rules/package_files.h"
#include "rules/profile.h"
#include "rules/request.h"
#include "rules/script/declarations.h"
#include "rules/steps.h"

namespace rules {

// The weight of a step that frees more work than any compile does.
inline constexpr uint64_t before_compiles = uint64_t{1} << 32;

struct Unit {
  Place source;
  const actions::Language* language = nullptr;
  std::string_view group;  // the name of its script's `c_library`, if any
  size_t flags = 0;        // which of the component's sets
};

// See `mark_system_headers`.
struct Forwarding {
  std::vector<engine::Input> headers;
  actions::Words editor_flags;  // which find the same headers without those
};

struct SharedLibrary {
  Place file;
  Place linked;      // the same, or its import library
  std::string name;  // that it is found by
  base::Span declared;
  bool is_linked = true;  // otherwise it only lies beside the binary
};

struct Module {
  const Binding* binding = nullptr;
  std::string file;  // in the bindings' folder
  engine::ActionId action{};
};

struct Component {
  PackageFiles* files = nullptr;
  const Program* program = nullptr;       // null for the library
  Native native;                          // with its layers added up
  std::vector<const Component*> visible;  // the libraries whose headers it sees, the nearest first
  bool sees_host = false;
  Declarations script;  // of a library

  // From `ask_pkg_config` and `find_prebuilt`.
  actions::Words pkg_cflags;
  actions::Words pkg_libs;
  actions::Words host_folders;
  std::vector<Place> archives;
  std::vector<Place> library_folders;
  std::vector<SharedLibrary> dylibs;

  // From `plan_units`.
  std::vector<Place> include_path;
  std::vector<Unit> units;
  std::vector<actions::Words> flag_sets;
  std::map<size_t, Forwarding> forwarding;  // of the sets that need any
  std::vector<Place> pascal_sources;        // which are no units, since fpc builds them all at once
  std::vector<Place> import_path;           // where the patterns of its D and Pascal sources start
  bool needs_d_runtime = false;

  // From `add_bindings`.
  std::vector<Module> modules;
  Root modules_root;  // with those that it sees of others

  // From `add_compiles`.
  std::vector<engine::Input> objects;
  std::optional<engine::Input> archive;  // of a library that has objects
  std::optional<engine::ActionId> pascal_library;

  const Package& package() const { return files->package(); }
  // "native", "bin.app".
  std::string table() const;
  bool has_cxx() const;
  bool has_d() const;
};

// Whether the keys name a library that only this machine has.
bool asks_for_host(const Native& native);

using Components = std::vector<const Component*>;

// What all the components of one build share.
struct Context {
  const Request& request;
  Steps& steps;
  actions::Toolchain& toolchain;
  actions::HostFiles& host;
  const actions::Target& target;
  const Profile& profile;
  std::string folder;  // out/PROFILE/TRIPLE
  std::map<const Package*, Component>& libraries;

  engine::Engine& engine() const { return steps.engine(); }
  const Component& root_library() const;
  std::string bindings_folder() const { return folder + "/bindings"; }
  // Has a link action put the linker's maps where the audit finds them.
  void keep_maps(engine::Action& link) const;
  std::string objects_folder() const { return folder + "/obj"; }
};

}  // namespace rules
