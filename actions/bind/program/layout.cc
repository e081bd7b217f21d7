#include "actions/bind/program/layout.h"

#include <algorithm>

namespace actions {
namespace {

uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

uint64_t next_offset(const Record& record, uint64_t end, uint64_t alignment) {
  return record.is_union ? 0 : round_up(end, alignment);
}

bool follows_packing(const Record& record, uint64_t limit) {
  uint64_t end = 0;
  uint64_t widest = 1;
  for (const Field& field : record.fields) {
    const uint64_t alignment = std::min(field.alignment, limit);
    if (field.offset != next_offset(record, end, alignment)) return false;
    end = std::max(end, field.offset + field.size);
    widest = std::max(widest, alignment);
  }
  return record.alignment == widest && record.size == round_up(end, widest);
}

}  // namespace

bool is_natural(const Record& record) { return follows_packing(record, UINT64_MAX); }

std::optional<uint64_t> packing_of(const Record& record) {
  if (!follows_packing(record, record.alignment)) return std::nullopt;
  return record.alignment;
}

std::optional<std::vector<uint64_t>> field_alignments(const Record& record) {
  std::vector<uint64_t> alignments;
  uint64_t end = 0;
  for (const Field& field : record.fields) {
    uint64_t alignment = std::min(field.alignment, record.alignment);
    if (field.offset != next_offset(record, end, alignment)) {
      alignment = 1;
      while (alignment <= record.alignment && field.offset != next_offset(record, end, alignment))
        alignment *= 2;
      if (alignment > record.alignment) return std::nullopt;
    }
    alignments.push_back(alignment);
    end = std::max(end, field.offset + field.size);
  }
  if (record.size != round_up(end, record.alignment)) return std::nullopt;
  return alignments;
}

}  // namespace actions
