#include "starlark/compare.h"

#include <cmath>

#include "starlark/big_int.h"
#include "starlark/number.h"
#include "starlark/table.h"

namespace starlark {
namespace {

bool equal_items(Heap& heap, std::span<const Value> a, std::span<const Value> b, size_t depth) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    heap.charge(1);
    if (!equal(heap, a[i], b[i], depth)) return false;
  }
  return true;
}

bool equal_tables(Heap& heap, const Table& a, const Table& b, size_t depth) {
  if (a.size() != b.size()) return false;
  for (size_t position = 0; const Entry* entry = a.next(position);) {
    const Entry* other = b.find(entry->key);
    if (other == nullptr || !equal(heap, entry->value, other->value, depth)) return false;
  }
  return true;
}

bool equal_ranges(const Range& a, const Range& b) {
  return a.size == b.size && (a.size == 0 || (a.start == b.start && (a.size == 1 || a.step == b.step)));
}

int compare_items(Heap& heap, std::span<const Value> a, std::span<const Value> b, size_t depth) {
  heap.check_depth(depth, "compare");
  for (size_t i = 0; i < a.size() && i < b.size(); ++i) {
    heap.charge(1);
    // Items that are equal need have no order.
    if (!equal(heap, a[i], b[i], depth)) return compare(heap, a[i], b[i], depth);
  }
  return three_way(a.size(), b.size());
}

uint64_t mix(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15;
  return state ^ (state >> 32);
}

uint32_t hash_of_text(Heap& heap, String& string) {
  if (string.hash != 0) return string.hash;
  heap.charge_bytes(string.size);
  uint64_t state = mix(1, string.size);
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= string.size; at += sizeof word) {
    std::memcpy(&word, string.data() + at, sizeof word);
    state = mix(state, word);
  }
  uint64_t tail = 0;
  for (; at < string.size; ++at) tail = tail << 8 | static_cast<uint8_t>(string.data()[at]);
  string.hash = static_cast<uint32_t>(mix(mix(state, tail), 0)) | 0x8000'0000;
  return string.hash;
}

uint32_t hash_of_float(Heap& heap, double number) {
  if (std::isnan(number)) return 1;
  if (std::isfinite(number) && number == std::trunc(number)) return hash_of(heap, truncate(heap, number));
  return mix(mix(0, std::bit_cast<uint64_t>(number)), 0);
}

uint32_t hash_of_items(Heap& heap, std::span<const Value> items, size_t depth) {
  uint64_t state = mix(2, items.size());
  for (const Value& item : items) state = mix(state, hash_of(heap, item, depth));
  heap.charge(2 * items.size());
  return state;
}

// A sum, since equal tables may differ in order.
uint32_t hash_of_table(Heap& heap, const Table& table, size_t depth) {
  uint64_t sum = 0;
  for (const Entry& entry : table) {
    // The key's hash is known. Hashing it again bounds the depth of keys within keys, which a lookup
    // compares without knowing how deep it is already.
    sum += mix(mix(1, hash_of(heap, entry.key, depth)), hash_of(heap, entry.value, depth));
  }
  heap.charge(4 * table.size());
  return sum;
}

}  // namespace

bool equal_in_depth(Heap& heap, const Value& a, const Value& b, size_t depth) {
  if (a.kind() != b.kind()) return is_number(a) && is_number(b) && compare_numbers(heap, a, b) == 0;
  heap.charge(2);
  switch (a.kind()) {
    case Kind::None:
      return true;
    case Kind::Float:
    case Kind::BigInt:
      return compare_numbers(heap, a, b) == 0;
    case Kind::String:
    case Kind::Bytes:
      if (text_of(a).size() != text_of(b).size()) return false;
      heap.charge_bytes(text_of(a).size());
      return text_of(a) == text_of(b);
    case Kind::List:
    case Kind::Tuple:
      heap.check_depth(depth + 1, "compare");
      return equal_items(heap, items_of(a), items_of(b), depth + 1);
    case Kind::Struct:
      if (a.type_name() != b.type_name()) return false;
      [[fallthrough]];
    case Kind::Dict:
    case Kind::Set:
      heap.check_depth(depth + 1, "compare");
      return equal_tables(heap, a.get<Table>(), b.get<Table>(), depth + 1);
    case Kind::Range:
      return equal_ranges(a.get<Range>(), b.get<Range>());
    case Kind::Elems:
      return equal(heap, a.get<Elems>().text, b.get<Elems>().text);
    default:
      return a.identical(b);
  }
}

int compare(Heap& heap, const Value& a, const Value& b, size_t depth) {
  heap.charge(3);
  if (a.kind() == b.kind()) {
    if (a.is(Kind::Int) || a.is(Kind::Bool)) return three_way(a.bits(), b.bits());
    if (has_items(a)) return compare_items(heap, items_of(a), items_of(b), depth + 1);
    if (has_text(a)) {
      heap.charge_bytes(std::min(text_of(a).size(), text_of(b).size()));
      return text_of(a).compare(text_of(b));
    }
  }
  if (is_number(a) && is_number(b)) return compare_numbers(heap, a, b);
  fail({"there is no order between ", a.type_name(), " and ", b.type_name()});
}

uint32_t hash_in_depth(Heap& heap, const Value& value, size_t depth) {
  heap.charge(2);
  switch (value.kind()) {
    case Kind::None:
      return 2;
    case Kind::Float:
      return hash_of_float(heap, value.number());
    case Kind::BigInt:
      return big_hash(heap, value);
    case Kind::String:
    case Kind::Bytes:
      return hash_of_text(heap, value.get<String>());
    case Kind::List:
      if (!value.object()->frozen) break;
      [[fallthrough]];
    case Kind::Tuple:
      heap.check_depth(depth + 1, "hash");
      return hash_of_items(heap, items_of(value), depth + 1);
    case Kind::Dict:
    case Kind::Set:
      if (!value.object()->frozen) break;
      [[fallthrough]];
    case Kind::Struct:
      heap.check_depth(depth + 1, "hash");
      return hash_of_table(heap, value.get<Table>(), depth + 1);
    case Kind::Range:
    case Kind::Elems:
      break;
    case Kind::Bool:
      return value.bits();
    // An address differs from run to run, and would make the count of steps differ too.
    default:
      return value.is_object() ? value.get<Identity>().serial : 3;
  }
  fail({"a value of type ", value.type_name(), " is not hashable"},
       value.is(Kind::List) ? "use a tuple as the key" : "");
}

}  // namespace starlark
