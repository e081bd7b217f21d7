// Reads why GNU ld, or LLD for any format, failed. The text is given without colour.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actions/toolchain/platform.h"

namespace actions {

struct LinkFault {
  enum class Kind : uint8_t { Undefined, Duplicate, NoLibrary };

  Kind kind = Kind::Undefined;
  std::string name;  // a symbol, as C spells it, or a library
  // From debug data, where the linker says: the first use, or the last definition.
  std::string file;
  uint32_t line = 0;
};

// Each once, in the linker's order.
std::vector<LinkFault> read_link_faults(std::string_view log, Format format);

// A C++ symbol as its source has it, with its parameters. Any other stays as it is.
std::string demangled(std::string_view symbol);
// The last identifier of its name: `area` of geo::area(int).
std::string identifier_of(std::string_view symbol);

}  // namespace actions
