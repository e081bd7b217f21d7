// What the tests of linking share: targets, their runners, and ways to make and inspect binaries without
// Tenon. Whatever cannot be done throws, which fails the test.

#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "support/project.h"

namespace tenon::test {

// A target's runtime can take minutes to make, so the tests keep to these, and to C on the last four.
inline constexpr const char* x86_linux = "x86_64-linux-gnu";
inline constexpr const char* arm_linux = "aarch64-linux-gnu";
inline constexpr const char* musl = "x86_64-linux-musl";
inline constexpr const char* windows = "x86_64-windows-gnu";
inline constexpr const char* old_glibc = "x86_64-linux-gnu.2.28";
inline constexpr const char* x86_macos = "x86_64-macos";
inline constexpr const char* arm_macos = "aarch64-macos";
inline constexpr const char* wasi = "wasm32-wasi";

// For suites whose parameter is a target.
std::string target_name(const testing::TestParamInfo<std::string>& info);

// A file of a debug build.
Path output_for(const Project& project, const std::string& target, const Path& name);

// What a command that has to succeed printed, without the carriage returns of Windows.
std::string printed(const Result& result);

// For a step that prepares a test, and has to succeed.
void must(const Result& result);

// Takes zig, and lets the project's commands find what runs the target's programs.
void prepare_to_run(Project& project, const std::string& target);

// Makes a library from C with the machine's compiler. An archive gets one member for each source.
void make_archive(Project& project, const Path& file, const Words& sources);
void make_shared_library(Project& project, const Path& file, const std::string& soname,
                         std::string_view source);

// Makes an archive from C or C++, by the ending of `name`, for any target of clang. There are no headers.
void make_foreign_archive(Project& project, const Path& file, const std::string& clang_target,
                          const std::string& name, std::string_view source);

void copy_file(const Project& project, const Path& from, const Path& to);

// What llvm-objdump says of a file of any target.
std::string objdump(Project& project, Words options, const Path& file);

// The sorted names that an ELF shared library defines for others.
Words exported_by(Project& project, const Path& library);

Words link_args(const Record& artifact);

// The machine's `cc` makes `program` from `words`.
Result link_with_cc(Project& project, const Path& program, Words words, const Words& more = {});

// A C++ library `app`, whose header app.h declares `int caught(void)` for C. It throws, catches and gives 42.
void write_throwing_library(const Project& project);

}  // namespace tenon::test
