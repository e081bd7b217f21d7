// A workspace for tests: the library `base`, the library `net` on top of it, and the program `app`, which
// prints 42. Each library has a test `unit`.

#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "support/project.h"

namespace tenon::test {

// NAME/NAME.c and NAME/NAME.h in `folder`, for `int NAME(void)`, which returns `value`.
void write_function(const Project& project, const Path& folder, const std::string& name,
                    const std::string& value, const Words& includes = {});
// The keys of a library of those two files.
std::string keys_of(const std::string& name);

class Workspace : public testing::Test {
 protected:
  Workspace();

  void top(std::string_view tables = {});
  // The manifest of a member that is called after its folder.
  void member(const Path& folder, std::string_view tables);
  void extend(const Path& folder, std::string_view tables);
  // Starts the command in that folder.
  Result in(const Path& folder, const std::string& verb, Words words = {});

  // "PACKAGE:NAME" of each test that ran, and was not taken from the cache.
  static Words tests_run(const Report& report);

  Project project_{"value", "top"};
};

}  // namespace tenon::test
