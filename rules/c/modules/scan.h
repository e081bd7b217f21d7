// Finds out which modules a target's C++ units provide and import.
//
// The compiler's scanner reads every C++ unit of a target that may use modules. Whether it may is told from
// the text of its sources, and of those of the libraries that it sees. A target whose standard is older than
// C++20 is not even read.
#pragma once

#include "actions/modules/commands.h"
#include "actions/modules/flags.h"
#include "rules/c/units.h"

namespace rules {

bool is_cxx_source(const RootedPath& source);

// What the text of a target's own sources says.
struct ModuleHints {
  bool declares = false;
  bool imports = false;
  std::set<std::string> module_units;  // the paths of those that may have a module declaration
};

ModuleHints read_module_hints(const SourceInfo& info, const Context& context);

struct ScannedUnit : actions::ModuleScan {
  const SourceInfo* info = nullptr;
  RootedPath source;
  actions::ModuleFlags flags;
  std::vector<engine::Input> forwarding_headers;
  actions::ModuleCommands::View view;
  engine::ActionId scan{};
  bool is_module_unit = false;  // nothing may be included before its first line

  // Of the line that imports the module or, without one, that declares the unit's own.
  base::Span span(engine::Engine& engine, std::string_view module = {}) const;
};

struct ScannedTarget {
  std::map<std::string, ScannedUnit> units;           // those that provide or import, by path
  std::multimap<std::string, std::string> providers;  // the paths of the units, by module
};

// Throws engine::NotReady, MOD0005 for an interface that the compiler cannot build, and MOD0006.
ScannedTarget scan_modules(const SourceInfo& info, const Context& context);

// The target, the libraries that it sees and their C libraries: all whose modules it may import.
Targets module_scope_of(const Target& target);

// Whether its units get the C++20 that modules need. It may be wrong where flags name the standard.
bool may_use_modules(const SourceInfo& info, const Context& context);

}  // namespace rules
