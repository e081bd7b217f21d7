// The languages of sources, by the ending of their names. A new one is a row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/path.h"

namespace actions {

enum class Family : uint8_t { C, D, Pascal };

struct Language {
  std::string_view ending;
  std::string_view name;    // for people
  std::string_view option;  // after -x
  bool is_cxx = false;
  Family family = Family::C;

  bool is_assembly() const { return name == "assembly"; }
};

inline constexpr Language languages[] = {
    {".c", "C", "c"},
    {".cc", "C++", "c++", true},
    {".cpp", "C++", "c++", true},
    {".cxx", "C++", "c++", true},
    {".c++", "C++", "c++", true},
    {".C", "C++", "c++", true},
    {".m", "Objective-C", "objective-c"},
    {".mm", "Objective-C++", "objective-c++", true},
    {".S", "assembly", "assembler-with-cpp"},
    {".s", "assembly", "assembler"},
    {".d", "D", "", false, Family::D},
    {".pas", "Pascal", "", false, Family::Pascal},
    {".pp", "Pascal", "", false, Family::Pascal},
    {".lpr", "Pascal", "", false, Family::Pascal},
};

inline const Language* language_of(std::string_view path) {
  const auto* found = std::ranges::find(languages, base::extension(path), &Language::ending);
  return found == std::end(languages) ? nullptr : found;
}

}  // namespace actions
