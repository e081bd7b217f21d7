// The bundled toolchain without a system. zig has no C library for that, so Tenon takes musl's headers, and
// those of musl's functions that need no system.
#pragma once

#include "actions/toolchain/link_line.h"
#include "actions/toolchain/platform.h"

namespace actions {

// The target, as zig spells it, whose headers serve.
std::string zig_target_of_headers(const Platform& platform);

// `probed` are the flags that zig gives for that target.
Words bare_metal_flags(const Platform& platform, const Words& probed, bool cxx);

// The sources of musl in the runtime, by their paths, which start with `musl`.
Words bare_metal_sources(const std::string& musl);

// C source for what a system would give. Each is weak: a failure traps, and no destructor runs at the end.
std::string_view bare_metal_defaults();

// A gcc for Arm serves all its processors, and by default the oldest. `given` are the user's flags.
Words gcc_processor_flags(const Platform& platform, const Words& given);

}  // namespace actions
