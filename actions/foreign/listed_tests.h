// The tests of a CMake or a Meson project, as those tools list them, and the arguments with which
// `tenon-foreign` runs and judges one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "actions/toolchain/link_line.h"

namespace actions {

struct ListedTest {
  std::string name;
  Words tags;
  Words command;       // empty if CTest has not found its program
  Words options;       // for `tenon-foreign test`; see program/test_runner.h
  double timeout = 0;  // seconds; zero for none
  bool is_disabled = false;
  bool runs_alone = false;

  Words after;    // the names of tests
  Words sets_up;  // the names of fixtures
  Words requires_fixtures;
  Words cleans_up;
};

// From `ctest --show-only=json-v1`, and from `meson_test_lister`. Both throw BLD0015.
std::vector<ListedTest> read_ctest_list(std::string_view json, const std::string& build_folder);
std::vector<ListedTest> read_meson_tests(std::string_view json, const std::string& build_folder);

}  // namespace actions
