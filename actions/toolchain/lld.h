// LLD's command line for each format, with zig's runtime.
#pragma once

#include <string>

#include "actions/toolchain/link_options.h"

namespace actions {

// `runtime` is the folder that tenon-runtime wrote.
LinkCommand lld_command(const Platform& platform, const LinkLine& line, const LinkOptions& options,
                        const std::string& runtime);

// Every Windows link has these.
inline constexpr std::string_view windows_runtime_libraries[] = {
    "advapi32", "kernel32", "mingw32", "mingwex", "ntdll", "shell32", "user32", "uuid", "winpthread"};

}  // namespace actions
