// Finds the rule that gives a record the layout that the C compiler gave it. Attributes and pragmas are
// never read: a rule counts only if it reproduces every offset, the size and the alignment.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "actions/bind/program/model.h"

namespace actions {

// Each field lies at the next multiple of its type's alignment.
bool is_natural(const Record& record);

// The N for which `#pragma pack(N)` gives the layout.
std::optional<uint64_t> packing_of(const Record& record);

// An alignment for each field that, with the record's own alignment, gives the layout.
std::optional<std::vector<uint64_t>> field_alignments(const Record& record);

}  // namespace actions
