// What the tests of bindings, D and Pascal share.

#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "support/project.h"

namespace tenon::test {

inline constexpr const char* x86_linux = "x86_64-linux-gnu";
inline constexpr const char* arm_linux = "aarch64-linux-gnu";
inline constexpr const char* windows = "x86_64-windows-gnu";
inline constexpr const char* wasi = "wasm32-wasi";

// Between them, these use each toolchain and each sandbox.
inline auto setups() { return testing::Values("host_landlock", "zig_namespaces"); }
void use_setup(Project& project, const std::string& setup);

// A C library in `folder`. include/geo.h has `Pt`, GEO_CAP, which is 8, and `geo_dot`, on line 3.
void write_geo(const Project& project, const Path& folder = ".");

// The [native] table of that library, with the module `geo` in `language`.
std::string geo_table(const std::string& language);

// Replaces the first `from`, which must be there.
void edit(const Project& project, const Path& file, std::string_view from, std::string_view to);

// What Python prints, with the debug build's modules on its path.
Result run_python(Project& project, Words words);

}  // namespace tenon::test
