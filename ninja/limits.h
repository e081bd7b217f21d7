// How much the files of one build may ask of their reader.
#pragma once

#include <cstdint>

#include "base/diagnostic.h"

namespace ninja {

struct Limits {
  uint64_t bytes = uint64_t{1} << 30;         // of all files as they are read, and of all that they expand to
  uint64_t value_bytes = uint64_t{64} << 20;  // that one variable of an edge may expand to
  unsigned nesting = 64;                      // of `include` and `subninja`
};

// What is left of a limit in bytes.
class Budget {
 public:
  explicit Budget(uint64_t bytes) : limit_(bytes), left_(bytes) {}

  // Throws BLD0014 about `span` if there is not so much.
  void spend(uint64_t bytes, const base::Span& span);

 private:
  uint64_t limit_;
  uint64_t left_;
};

}  // namespace ninja
