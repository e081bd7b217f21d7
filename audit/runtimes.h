// The libraries that make up the bundled toolchain's runtimes, as a bill of materials knows them.
#pragma once

#include <span>
#include <string_view>

#include "audit/model.h"

namespace audit {

// Their `folder` starts at the toolchain's.
std::span<const Origin> runtime_origins();

// The index of the one that an object, an archive or a header of the toolchain belongs to. `target` is the
// triple of the build.
std::optional<size_t> runtime_of(std::string_view path, std::string_view target);

}  // namespace audit
