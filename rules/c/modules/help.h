// The messages about C++20 modules.
#pragma once

#include "rules/c/modules/scan.h"

namespace rules {

// MOD0001, or MOD0003 if a library that the unit may not see has the module. They may throw engine::NotReady.
[[noreturn]] void refuse_missing_module(const ScannedUnit& importer, const std::string& module,
                                        const Context& context);
// MOD0002.
[[noreturn]] void refuse_second_provider(const ScannedUnit& first, const ScannedUnit& second,
                                         engine::Engine& engine);
// MOD0004. Each unit imports the next, and the last the first.
[[noreturn]] void refuse_import_cycle(std::span<const ScannedUnit* const> cycle, engine::Engine& engine);
// MOD0006.
[[noreturn]] void refuse_header_unit(const ScannedUnit& importer, engine::Engine& engine);

// For a compile that failed because it met modules and had none.
void explain_unbuilt_modules(const SourceInfo& info, const Context& context, std::string_view log,
                             base::Diagnostic& diagnostic);

}  // namespace rules
