// What one interpreter may spend. A script that passes a limit ends with a diagnostic that names it.
// The defaults are far above what a build script needs, and use up to a mebibyte of stack when optimised.
#pragma once

#include <cstddef>
#include <cstdint>

namespace starlark {

struct Limits {
  size_t source_bytes = size_t{4} << 20;    // of each file
  size_t syntax_depth = 500;                // brackets, blocks and chains of operators
  size_t value_depth = 500;                 // when a value is printed, compared, hashed or taken as JSON
  size_t call_depth = 250;                  // calls and loads together
  size_t integer_bits = size_t{1} << 18;    // dividing and printing take quadratic time
  size_t memory_bytes = size_t{512} << 20;  // all live values and code
  int64_t steps = 500'000'000;              // for each `evaluate` or `call` that the host starts
};

}  // namespace starlark
