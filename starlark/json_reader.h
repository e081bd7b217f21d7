// Reads JSON exactly as RFC 8259 has it. Numbers without a fraction or an exponent become ints of any
// size, the last of two equal keys wins, and what is not Unicode in a string becomes U+FFFD.
#pragma once

#include <string>

#include "starlark/heap.h"

namespace starlark {

struct JsonResult {
  Value value;
  std::string problem;  // empty if the text is JSON
};

// Throws only when a limit is passed.
JsonResult read_json(Heap& heap, std::string_view text);

}  // namespace starlark
