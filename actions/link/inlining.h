// Which functions a compiler has inlined into which, by the DWARF 2 to 5 of a linked file. Any bytes may be
// given.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace actions {

struct Inlining {
  struct Function {
    std::string name;       // that of its symbol; gcc gives a static function of C++ only its qualified name
    std::string_view unit;  // the source that was compiled
  };
  // Whether the link has kept a function's code, as far as its address tells.
  enum class Place : uint8_t { Kept, AtZero, Unknown };
  struct Call {
    uint32_t callee = 0;
    uint32_t caller = 0;  // the outermost, which has code of its own
    Place place = Place::Unknown;
  };

  std::vector<Function> functions;
  std::vector<Call> calls;  // each pair once for each copy of the caller
};

// Nullopt if the file has no DWARF, or has it compressed or in a form that is not understood.
std::optional<Inlining> read_inlining(std::string_view binary);

}  // namespace actions
