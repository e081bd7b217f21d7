// LLD's command line for each format, with zig's runtime.
#pragma once

#include <string>

#include "actions/toolchain/link_line.h"
#include "actions/toolchain/target.h"

namespace actions {

// `runtime` is the folder that tenon-runtime wrote.
LinkCommand lld_command(const Target& target, const LinkLine& line, const std::string& runtime);

// Whether a Windows build needs no import library for this name, which is in lower case.
bool is_windows_runtime_library(std::string_view name);

}  // namespace actions
