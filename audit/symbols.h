// Fills an audit's symbols: all that the link kept, all that the compiler inlined into those, and all else
// that the objects define. It also notes what keeps that list from being whole.
#pragma once

#include "audit/objects.h"

namespace audit {

struct LinkedCode {
  std::vector<Symbol> symbols;  // those that the output defines or imports
  bool is_known = true;         // false if the linker's map cannot be read
  std::string_view debug_data;  // the binary, or its file of symbols
};

// The audit has all its objects, also those that the linker left.
void add_symbols(LinkedCode linked, Objects& objects, Audit& audit);

}  // namespace audit
