#include "actions/compile/implied_headers.h"

#include <algorithm>

#include "actions/toolchain/llvm.h"
#include "actions/toolchain/openmp.h"

namespace actions {

Words implied_header_flags(const CompileOptions& options, const Platform& platform) {
  Words flags;
  if (!platform.is_host()) return flags;
  // Under -fopenmp-simd a unit needs no library, but may still include the header.
  if (asks_for_openmp(options.flags) || std::ranges::count(options.flags, "-fopenmp-simd") > 0)
    flags = {"-isystem", openmp_include_folder()};
  const auto sanitizes = [](const std::string& flag) { return flag.starts_with("-fsanitize="); };
  // An instrumented profile has them already.
  if (options.instrumentation == Instrumentation::None && std::ranges::any_of(options.flags, sanitizes))
    flags.insert(flags.end(), {"-idirafter", base::join(clang_resource_folder(), "include")});
  return flags;
}

}  // namespace actions
