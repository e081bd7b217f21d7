// A target: a library, a program or a tool of a configured package. Nothing in one changes once the graph of
// targets has been made.
#pragma once

#include <functional>

#include "project/configured_package.h"
#include "project/trees.h"

namespace project {

struct Target;
using Targets = std::vector<const Target*>;
using StartedPrograms = std::map<std::string, const Target*, std::less<>>;  // by what follows "@bin/"

// Those of one configured package.
struct PackageTargets {
  Targets libraries;        // [native] first, even if it is empty
  Targets programs;         // in the order of the manifest; of a package that is no member, only its [bin]s
  Targets foreign_needs;    // of a foreign project: the libraries of its dependencies of every kind
  Targets script_programs;  // its tools, and the programs that its script names

  const Target& native() const { return *libraries.front(); }
  // What the package's name stands for: its [native], or without one all its libraries.
  Targets main_libraries() const;
  Targets programs_of(ProgramKind kind) const;
};

struct Target {
  enum class Kind : uint8_t {
    Library,   // [native] or a [lib.NAME]
    CLibrary,  // sources with keys of their own, whose objects go into their package's [native]
    Program,
    Tool,  // a program that a script declares and runs, built for this machine
  };

  Kind kind = Kind::Library;
  const ConfiguredPackage* owner = nullptr;
  const PackageTargets* siblings = nullptr;
  Text name;                         // [native] has its package's
  const Program* program = nullptr;  // of a program or a tool
  Native keys;
  Library form = Library::None;  // see LibraryKeys
  bool implies_form = false;

  Targets dependencies;     // the libraries that it links directly
  Targets exported;         // those of them whose headers its own users get too
  Targets visible;          // the libraries whose public headers and defines it gets, the nearest first
  Targets inherits;         // those of its own package whose system libraries and imports it shares
  Targets members;          // of [native]: its package's C libraries
  StartedPrograms started;  // of a test

  bool is_position_independent = false;
  bool is_given_to_foreign = false;   // a CMake or Meson project may link it
  bool is_in_shared_library = false;  // a static library that some shared one holds

  const Package& package() const { return owner->package(); }
  bool is(ProgramKind program_kind) const { return program != nullptr && program->kind == program_kind; }
  bool is_native() const { return this == &siblings->native(); }
  // It stands for all that its package's CMake or Meson project makes.
  bool is_foreign() const { return is_native() && package().manifest.foreign; }
  // One of those that a script has named, which no manifest has.
  bool is_foreign_program() const { return kind == Kind::Program && program->layers.empty(); }
  // The [native] of a package that has none.
  bool is_absent_native() const { return is_native() && !owner->has_native; }
  // The same, unless that is all the package has.
  bool is_placeholder() const {
    return is_absent_native() && (!siblings->programs.empty() || siblings->libraries.size() > 1);
  }
  bool is_shared() const { return kind == Kind::Library && keys.shared.value_or(false); }
  bool is_linked_whole() const { return !keys.link || keys.link->value == "whole"; }
  // A test that has a `command` is not linked.
  bool is_command() const { return !keys.command.empty(); }

  // "net:client". For [native], "net:native".
  std::string full_name() const;
  // Where its keys belong in a manifest: "native", "lib.core", "bin.app".
  std::string table() const;
  // Below the folder of objects: "zlib/native", "lua/library.core".
  std::string object_folder() const;
  // What the list of outputs calls it; see project/outputs/stale_outputs.h.
  std::string maker() const;
};

// For `Target::maker`. The top package's name is left out.
std::string maker_of_table(std::string_view package, std::string_view table);

// These and all that they lead to, each once and the nearest first.
Targets breadth_first(const Targets& start, const std::function<Targets(const Target&)>& next_of);

// These and all that they link, each after its dependencies.
Targets link_order(const Targets& targets);
// The same, and all that their packages' scripts may have built.
Targets with_script_programs(const Targets& targets);

// These and the libraries that they export, the nearest first.
Targets with_exported(const Targets& libraries);

// The static libraries whose objects a shared one holds, each after its dependencies.
Targets held_by(const Target& shared);

// Whether it may name what its package's script makes from a program.
bool reads_generated_files(const Target& target);

// False for a library that names no headers and belongs to programs, which `install` leaves out.
bool may_be_installed(const Target& library);

// Those that its keys, its package's script and its package's templates name.
TreeNames trees_read_by(const Target& target);

}  // namespace project
