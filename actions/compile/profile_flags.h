// What a profile asks of a C compiler. Tenon's own compiles, the links and a library's own build all take it
// from here, so that no code is built otherwise than the rest.
#pragma once

#include "actions/compile/compile.h"

namespace actions {

// For the compile and for the link.
Words instrumentation_flags(Instrumentation instrumentation, const Compiler& compiler);

// The part of `profile_flags` that gcc and clang spell alike, which is known before the compiler is.
Words portable_profile_flags(const CompileOptions& profile);

// All but `defines`, `flags` and `deny_warnings`.
Words profile_flags(const CompileOptions& profile, const Toolchain& toolchain, const Compiler& compiler);

}  // namespace actions
