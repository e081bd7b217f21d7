// The headers that a flag brings with it under the bundled toolchain: <omp.h>, and those in <sanitizer/>.
#pragma once

#include "actions/compile/compile.h"

namespace actions {

Words implied_header_flags(const CompileOptions& options, const Platform& platform);

}  // namespace actions
