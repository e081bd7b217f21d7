// The languages that a C compiler takes, by the ending of a source's name.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/path.h"

namespace actions {

struct Dialect {
  std::string_view ending;
  std::string_view name;    // for people
  std::string_view option;  // after -x
  bool is_cxx = false;
  bool is_interface = false;  // of a C++20 module, though any C++ source may be one

  bool is_assembly() const { return name == "assembly"; }
};

inline constexpr Dialect dialects[] = {
    {".c", "C", "c"},
    {".cc", "C++", "c++", true},
    {".cpp", "C++", "c++", true},
    {".cxx", "C++", "c++", true},
    {".c++", "C++", "c++", true},
    {".C", "C++", "c++", true},
    {".cppm", "C++", "c++", true, true},
    {".ixx", "C++", "c++", true, true},
    {".ccm", "C++", "c++", true, true},
    {".cxxm", "C++", "c++", true, true},
    {".c++m", "C++", "c++", true, true},
    {".m", "Objective-C", "objective-c"},
    {".mm", "Objective-C++", "objective-c++", true},
    {".S", "assembly", "assembler-with-cpp"},
    {".s", "assembly", "assembler"},
};

inline const Dialect* dialect_of(std::string_view path) {
  const auto* found = std::ranges::find(dialects, base::extension(path), &Dialect::ending);
  return found == std::end(dialects) ? nullptr : found;
}

inline bool is_module_interface(std::string_view path) {
  const Dialect* dialect = dialect_of(path);
  return dialect != nullptr && dialect->is_interface;
}

}  // namespace actions
