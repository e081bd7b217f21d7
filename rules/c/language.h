// C, C++, Objective-C and assembly, which the toolchain compiles.
#pragma once

#include "rules/language.h"

namespace rules {

const Language& c_language();

// For a step that reads a source of the target.
std::shared_ptr<const actions::Explainer> compile_explainer(const SourceInfo& info, const Context& context);

// An object from C that Tenon wrote, at `path`.
engine::Input add_own_object(const std::string& path, std::string source, const Context& context);

}  // namespace rules
