// What lowering a target gives, phase by phase. Each is the value of one dynamic node, and never changes.
// A target is lowered from its own keys and files, and from the infos of the targets that it depends on.
#pragma once

#include <map>
#include <memory>

#include "actions/toolchain/link_line.h"
#include "project/plan.h"
#include "project/request.h"
#include "project/target_graph.h"

namespace rules {

// The words of project/ that every rule uses.
using project::Binding;
using project::ConfiguredPackage;
using project::Native;
using project::Package;
using project::PackageFiles;
using project::Plan;
using project::Program;
using project::ProgramKind;
using project::Root;
using project::RootedPath;
using project::Target;
using project::Targets;
using project::Text;
using project::Texts;
using project::TreeNames;
using project::values_of;

class Language;

// What a library gives the compiles of the targets that see it.
struct CompileInfo {
  const Target* library = nullptr;
  const PackageFiles* files = nullptr;  // with @gen open only if a folder below lies in it
  std::vector<RootedPath> include_folders;
  actions::Words defines;
  engine::ViewSpec mounts;  // which show those folders, and nothing else

  actions::Words flags;      // only of a foreign project
  std::string cxx_standard;  // the least for a target that names none
};

// What pkg-config says about the libraries that a target names.
struct SystemLibraries {
  actions::Words compile_flags;
  actions::Words link_flags;
  actions::Words folders;  // of this machine, that they need
};

struct SourceFile {
  RootedPath file;
  const Language* language = nullptr;
};

// A target's sources, and all else that their compiles take.
struct SourceInfo {
  const Target& target;
  const PackageFiles& files;
  std::vector<const CompileInfo*> visible;  // the nearest first
  SystemLibraries system;
  bool sees_host = false;
  std::vector<RootedPath> include_path;

  std::vector<SourceFile> sources;
  std::vector<RootedPath> import_folders;  // where the patterns of sources that import by name start
};

// A module of another language, made from a header.
struct Module {
  const Binding* binding = nullptr;
  engine::ActionId action{};
};

struct Object {
  engine::Input file;
  RootedPath source;
  std::string counts_name;  // under gcc's coverage; see actions::counts_name
};

// The compiles of a target, or of its sources in one language.
struct Compiled {
  std::vector<Object> objects;
  bool has_cxx = false;
  std::vector<const Language*> runtimes;  // the languages whose runtimes the objects need
  std::string editor_entries;             // of compile_commands.json, each after a comma
  std::vector<base::Diagnostic> warnings;
  std::vector<engine::Input> searched_archives;  // of the modules of the standard library
};

struct SharedLibrary {
  RootedPath file;
  RootedPath linked;  // the same, or its import library
  std::string name;   // that it is found by
  base::Span declared;
  bool is_linked = true;  // otherwise it only lies beside the binary
};

// The libraries among a target's files, which it takes as they are.
struct Prebuilt {
  std::vector<RootedPath> archives;
  std::vector<RootedPath> folders;
  std::vector<SharedLibrary> dylibs;
};

struct Binary {
  engine::ActionId action{};
  std::map<std::string, project::Copy> copies;  // that lie beside it
};

// A shared library that this build links, as the links of its users take it.
struct BuiltDylib {
  std::string name;      // that it is found by
  actions::Words names;  // of its file and of the links to that, in out/PROFILE/TRIPLE
  Binary binary;
  engine::Input linked;  // the same file, or its import library
  std::string maker;
};

// What a target gives every link that it is a part of.
struct LinkInfo {
  enum class Role : uint8_t {
    Contents,
    SharedLibrary,    // its contents are in the last of `built_dylibs`
    InSharedLibrary,  // another part of the link holds its contents
  };

  const Target& target;
  const SourceInfo& sources;
  PackageFiles files;
  Prebuilt prebuilt;

  std::vector<Object> objects;
  std::optional<engine::Input> archive;  // of a library that has objects
  bool has_cxx = false;
  std::vector<const Language*> runtimes;
  // Of a library that its language has linked by itself. It is then the last of the prebuilt ones.
  std::optional<Binary> own_dylib;
  Role role = Role::Contents;
  std::vector<BuiltDylib> built_dylibs;
  std::vector<engine::Input> searched_archives;  // a foreign project's, and those of `Compiled`

  const Package& package() const { return target.package(); }
};

// The parts of one link, each after its dependencies. The last is the one that the link is for.
using LinkPart = std::shared_ptr<const LinkInfo>;
using LinkParts = std::vector<LinkPart>;

// A program or a plugin, with its link added.
struct Linked {
  LinkParts parts;
  Binary made;
  engine::Input binary;  // at the path where it is published

  const Target& target() const { return parts.back()->target; }
};

}  // namespace rules
