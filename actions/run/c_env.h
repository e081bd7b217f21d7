// The build's toolchain as ordinary programs, for a library's own configure script or CMake files.
// Each is a small shell script among the run's inputs, which works from any folder.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "actions/compile/compile.h"

namespace actions {

// Where the programs lie, from the work folder. Only with `cxx` can they link the C++ library.
std::string c_env_folder(bool cxx);

// CC, CXX, AR, RANLIB and NM as absolute paths in the sandbox, and CFLAGS and CXXFLAGS.
std::vector<std::pair<std::string, std::string>> c_env_variables(const CompileOptions& profile,
                                                                 const Words& c_flags, const Words& cxx_flags,
                                                                 bool cxx, const Platform& platform);

// Adds the programs, and what they need to see beyond this machine's own files. They have the profile's flags
// built in, since a library's build may well ignore CFLAGS.
void add_c_env(Toolchain& toolchain, const CompileOptions& profile, bool cxx, engine::Action& action,
               engine::ViewSpec& mounts);

// For the programs that a library's build makes and runs, such as its checks and its generators. Their leaks
// are harmless, and their counts are nobody's.
Words instrumented_environment(Instrumentation instrumentation);

// A profile's paths start at the root, and a library's build runs elsewhere.
Words from_any_folder(Words flags);

}  // namespace actions
