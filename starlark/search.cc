#include "starlark/search.h"

#include "starlark/compare.h"

namespace starlark {
namespace {

// Whether `part`, whose first byte is known to match, lies at `at`. Each try is paid for, which bounds
// the quadratic worst case.
bool matches_at(Heap& heap, std::string_view text, size_t at, std::string_view part) {
  heap.charge(3 + part.size() / 16);
  return part.size() == 1 || text.substr(at, part.size()) == part;
}

}  // namespace

std::optional<size_t> find_first(Heap& heap, std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  if (part.size() > text.size()) return std::nullopt;
  const std::string_view starts = text.substr(0, text.size() - part.size() + 1);
  size_t at = starts.find(part[0]);
  while (at != std::string_view::npos && !matches_at(heap, text, at, part)) at = starts.find(part[0], at + 1);
  heap.charge_bytes(std::min(at, starts.size()));
  return at != std::string_view::npos ? std::optional(at) : std::nullopt;
}

std::optional<size_t> find_last(Heap& heap, std::string_view text, std::string_view part) {
  if (part.empty()) return text.size();
  if (part.size() > text.size()) return std::nullopt;
  for (size_t at = text.size() - part.size() + 1; at-- > 0;) {
    heap.charge(1);
    if (text[at] == part[0] && matches_at(heap, text, at, part)) return at;
  }
  return std::nullopt;
}

std::optional<size_t> find_item(Heap& heap, std::span<const Value> items, const Value& item) {
  for (size_t i = 0; i < items.size(); ++i) {
    heap.charge(1);
    if (equal(heap, items[i], item)) return i;
  }
  return std::nullopt;
}

}  // namespace starlark
