// The commands for C++20 modules, with clang and with gcc: scanning a unit, compiling an interface, and
// giving compiled interfaces to an importer.
#pragma once

#include <map>

#include "actions/compile/compile.h"

namespace actions {

// What the scanner says of one unit. A partition is "module:part".
struct ModuleScan {
  std::string provides;
  Words imports;
  Words header_units;

  // From the P1689 format.
  static ModuleScan parse(std::string_view text);
};

// By the names of their modules.
using CompiledInterfaces = std::map<std::string, engine::Produced>;

struct InterfaceSource {
  std::string module;
  std::string path;
  bool is_searched = false;                 // on the include path
  std::optional<engine::Produced> outline;  // see program/outline.h
};

class ModuleCommands {
 public:
  using View = std::shared_ptr<const engine::ViewSpec>;

  // Throws engine::NotReady.
  ModuleCommands(Toolchain& toolchain, engine::Reads& reads);

  // Why this compiler cannot build modules, with the way out. Empty if it can.
  const std::string& obstacle() const { return obstacle_; }

  // The mounts of a compile, with what the actions below need beside them. The caller names each action.
  View view(engine::ViewSpec mounts) const;

  // Its output is for ModuleScan::parse.
  engine::Action scan(const std::string& source, const Words& flags, View view) const;
  // Only for the bundled compiler.
  engine::Action outline(const std::string& source, View view) const;
  // `imports` has all that the interface imports, directly or not.
  engine::Action interface(const InterfaceSource& source, const Words& flags,
                           const CompiledInterfaces& imports, View view) const;
  // Makes a compile that of a module unit, or of an importer. Its view has `inputs_folder`.
  void use_in(engine::Action& compile, const std::string& provides, const CompiledInterfaces& imports) const;

  // Of `std` or `std.compat`. Throws MOD0005 if the compiler has none.
  InterfaceSource standard_module(const std::string& name, const Words& flags) const;
  engine::Action standard_object(const InterfaceSource& source, const Words& flags,
                                 const CompiledInterfaces& imports, View view) const;

 private:
  void add_imports(engine::Action& action, const std::string& provides, const std::string& written,
                   const CompiledInterfaces& imports) const;

  Toolchain& toolchain_;
  engine::Reads& reads_;
  const Compiler& compiler_;
  std::string scanner_;  // only of clang
  std::string obstacle_;
};

inline bool is_standard_module(std::string_view name) { return name == "std" || name == "std.compat"; }

// The bundled source of `std` or `std.compat`, and the flags that it needs on this platform.
std::string bundled_standard_module(std::string_view name);
Words standard_module_flags(const Platform& platform);

}  // namespace actions
