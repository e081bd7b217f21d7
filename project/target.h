// The graph of targets: what the packages of a build hold, once their layers are added up and their scripts
// have run. Nothing in it changes afterwards.
#pragma once

#include <deque>

#include "project/packages.h"
#include "project/script/declarations.h"
#include "project/trees.h"

namespace project {

struct ConfiguredPackage {
  PackageFiles files;  // with the trees open that its script looked into
  Native keys;         // of its library
  Declarations script;
  bool reads_system_header = false;  // through the header that `bindgen` was given
};

struct Target;
using Targets = std::vector<const Target*>;

struct Target {
  enum class Kind : uint8_t {
    Library,   // a package's [native]
    CLibrary,  // sources with keys of their own, whose objects go into their package's library
    Program,
    Tool,  // a program that a script runs, built for this machine
  };

  Kind kind = Kind::Library;
  const ConfiguredPackage* owner = nullptr;
  Text name;
  const Program* program = nullptr;  // of a program or a tool
  Native keys;

  Targets dependencies;  // the libraries that it links directly
  Targets visible;       // the libraries whose public headers and defines it gets, the nearest first
  Targets inherits;      // those of its own package whose system libraries and imports it shares
  Targets members;       // of a library: its package's C libraries

  const Package& package() const { return owner->files.package(); }
  bool is(ProgramKind program_kind) const { return program != nullptr && program->kind == program_kind; }

  // Where its keys belong in a manifest: "native", "bin.app".
  std::string table() const;
  // Below the folder of objects: "zlib/native", "lua/library.core".
  std::string object_folder() const;
  // What the list of outputs calls it; see project/out/stale_outputs.h.
  std::string maker() const;
};

// These and all that they link, each after its dependencies.
Targets link_order(const Targets& targets);

// Those that its keys, its package's script and its package's templates name.
TreeNames trees_read_by(const Target& target, const actions::Platform& platform);

class TargetGraph {
 public:
  // One for each package, in the same order.
  TargetGraph(const Packages& packages, std::deque<ConfiguredPackage> configured,
              const actions::Platform& platform);

  const Target& root_library() const { return *libraries_.front(); }
  const Targets& libraries() const { return libraries_; }  // in the order of the packages
  const Targets& programs() const { return programs_; }    // the root's, in the order of its manifest
  const Target& library_of(const Package& package) const { return *by_package_.at(&package); }
  const Target& target_of(const Program& program_or_tool) const { return *by_program_.at(&program_or_tool); }

 private:
  void connect(Target& target, const std::vector<Edge>& edges) const;
  void add_script_targets(Target& library);
  void add_program(const Program& program, const actions::Platform& platform);

  std::deque<ConfiguredPackage> configured_;
  std::deque<Target> all_;
  Targets libraries_;
  Targets programs_;
  std::map<const Package*, Target*> by_package_;
  std::map<const Program*, const Target*> by_program_;
};

}  // namespace project
