// What the tests of CMake and Meson projects share.

#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "link/tools.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {

// The build file of a C project in `folder`, with `body` after its opening lines. `system` is "cmake" or
// "meson". The project is called after its folder, and has the version 1.2.3.
void write_build_file(const Project& project, const std::string& system, const Path& folder,
                      std::string_view body);

// A project whose library NAME has `int NAME(void)`, which returns `value`. It installs the library, NAME.h,
// and a CMake package or a .pc file that defines HAVE_NAME. It finds and links the library `used`, if any.
void write_library(const Project& project, const std::string& system, const Path& folder,
                   const std::string& value, const std::string& used = {});

// Makes the package a project without a manifest: the library `answer` in lib/, which gives 40 and the option
// EXTRA (2), the program `app`, which prints that, and the test `prints`.
void write_app(const Project& project, const std::string& system, std::string_view more = {});

void extend(const Project& project, const Path& file, std::string_view more);

// A package whose program `app` prints `name()`, and has these lines under [dependencies].
void use(const Project& project, const std::string& name, std::string_view dependencies);

}  // namespace tenon::test
