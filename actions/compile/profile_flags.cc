#include "actions/compile/profile_flags.h"

#include "actions/paths.h"
#include "actions/toolchain/llvm.h"

namespace actions {
namespace {

Words sanitizer_flags(Instrumentation instrumentation) {
  if (instrumentation == Instrumentation::Thread) return {"-fsanitize=thread", "-fno-omit-frame-pointer"};
  if (instrumentation != Instrumentation::Address) return {};
  // The check of virtual calls needs a runtime that not every clang has.
  return {"-fsanitize=address,undefined", "-fno-sanitize=vptr", "-fno-sanitize-recover=undefined",
          "-fno-omit-frame-pointer"};
}

Words coverage_flags(const Compiler& compiler) {
  return compiler.is_clang ? Words{"-fprofile-instr-generate", "-fcoverage-mapping"} : Words{"--coverage"};
}

}  // namespace

Words instrumentation_flags(Instrumentation instrumentation, const Compiler& compiler) {
  return instrumentation == Instrumentation::Coverage ? coverage_flags(compiler)
                                                      : sanitizer_flags(instrumentation);
}

Words portable_profile_flags(const CompileOptions& profile) {
  Words flags{"-O" + std::to_string(profile.optimisation)};
  if (profile.debug_info) flags.emplace_back("-g");
  if (profile.fast_math) flags.emplace_back("-ffast-math");
  base::append(flags, sanitizer_flags(profile.instrumentation));
  return flags;
}

Words profile_flags(const CompileOptions& profile, const Toolchain& toolchain, const Compiler& compiler) {
  Words flags = portable_profile_flags(profile);
  if (profile.codeview && profile.debug_info)
    flags.insert(flags.end(), {"-gcodeview", "-gno-codeview-command-line"});
  if (profile.lto) flags.emplace_back(compiler.is_clang ? "-flto=thin" : "-flto");
  if (profile.instrumentation == Instrumentation::Coverage) base::append(flags, coverage_flags(compiler));
  if (profile.instrumentation != Instrumentation::None && toolchain.is_bundled()) {
    // For <sanitizer/...>.
    flags.insert(flags.end(), {"-idirafter", base::join(clang_resource_folder(), "include")});
  }
  return flags;
}

}  // namespace actions
