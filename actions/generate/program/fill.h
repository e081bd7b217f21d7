// Fills a template as CMake's configure_file or Autoconf's config.status does. One thing differs: where they
// would drop or keep a reference that has no value, that is an error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "actions/generate/program/template.h"

namespace actions {

struct Dialect {
  enum class Tool : uint8_t { None, CMake, Autoconf };
  // Which `#undef` lines Autoconf's rule rewrites: none, those of names that have a value, or all.
  enum class Undefs : uint8_t { None, Known, All };

  Tool tool = Tool::None;
  bool fills_braces = false;
  bool keeps_unknown_names = false;
  Undefs undefs = Undefs::None;
};

// `style` is one of style.h.
Dialect dialect_of(std::string_view style);

// Throws BLD0009.
void fill(const Template& source, const Dialect& dialect, const std::string& output);

}  // namespace actions
