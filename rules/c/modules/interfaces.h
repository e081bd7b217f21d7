// The C++20 modules of a build: which unit provides what an importer names, and the actions that compile each
// interface for each set of flags that an importer has; see actions/modules/flags.h.
//
// Its functions are for dynamic nodes, and throw engine::NotReady and the errors of help.h.
#pragma once

#include "rules/c/modules/scan.h"

namespace rules {

class CxxModules {
 public:
  explicit CxxModules(Analysis& analysis) : analysis_(analysis) {}

  engine::Future<ModuleHints> hints(const Target& target);
  engine::Future<ScannedTarget> scanned(const Target& target);
  const actions::ModuleCommands& commands(const Context& context);

  // All that a unit imports, directly or not.
  struct Imports {
    std::map<std::string, const ScannedUnit*> providers;  // by module; null for the standard library's
    std::vector<std::string> order;                       // each after those that it imports
  };
  const Imports& imports_of(const ScannedUnit& unit);

  // Gives the compile of a unit what it imports. `archives` gets those of the standard library's modules.
  void give_to(engine::Action& compile, const ScannedUnit& unit, std::vector<engine::Input>& archives);

 private:
  // What is compiled for importers with the same shared flags.
  struct Variant {
    std::string name;
    actions::Words flags;
    std::map<const ScannedUnit*, engine::Produced> interfaces;
    actions::CompiledInterfaces standard_interfaces;
    std::map<std::string, engine::Input> standard_archives;
  };

  const ScannedUnit* provider_of(const std::string& module, const ScannedUnit& importer);
  const Imports& resolve(const ScannedUnit& unit, std::vector<const ScannedUnit*>& path);
  actions::CompiledInterfaces compiled(const Imports& imports, const Variant& variant) const;
  void add_interface(const ScannedUnit& unit, Variant& variant, const Context& context);
  void add_standard_module(const std::string& name, Variant& variant, const Context& context);

  Analysis& analysis_;
  std::unordered_map<const Target*, engine::Future<ModuleHints>> hints_;
  std::unordered_map<const Target*, engine::Future<ScannedTarget>> scanned_;
  std::map<const Context*, actions::ModuleCommands> commands_;
  std::unordered_map<const ScannedUnit*, Imports> imports_;
  std::unordered_map<const ScannedUnit*, engine::Produced> outlines_;
  std::map<std::pair<const Context*, actions::Words>, Variant> variants_;
};

}  // namespace rules
