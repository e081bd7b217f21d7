#include "starlark/table.h"

#include <algorithm>
#include <bit>

#include "starlark/compare.h"
#include "starlark/objects.h"

namespace starlark {
namespace {

constexpr size_t bytes_per_entry = sizeof(Entry) + 2 * sizeof(uint32_t);

// The first slot comes from the hash's low bits, which keeps neighbouring integers in neighbouring
// slots. The stride comes from all its bits, and is odd so that it reaches every slot.
uint32_t stride_of(uint32_t hash) { return static_cast<uint32_t>((hash * 0x9e3779b97f4a7c15) >> 32) | 1; }

// A table that has outgrown the processor's caches is slower to probe.
size_t steps_per_probe(uint32_t capacity) { return capacity > (1U << 16) ? 16 : 3; }

}  // namespace

void Table::clear() noexcept {
  Entry* entries = std::exchange(entries_, nullptr);
  const size_t capacity = std::exchange(capacity_, 0);
  size_ = first_ = 0;
  for (Entry& entry : std::span(entries, std::exchange(used_, 0))) entry.~Entry();
  heap->free(entries, capacity * bytes_per_entry);
}

const Entry* Table::next(size_t& position) const {
  position = std::max<size_t>(position, first_);
  while (position < used_) {
    const Entry& entry = entries_[position++];
    if (!entry.key.is(Kind::Unbound)) return &entry;
    heap->charge(1);
  }
  return nullptr;
}

Entry* Table::find(const Value& key, uint32_t hash) const {
  if (capacity_ == 0) return nullptr;
  const uint32_t mask = 2 * capacity_ - 1;
  for (uint32_t slot = hash;; slot += stride_of(hash)) {
    heap->charge(steps_per_probe(capacity_));
    const uint32_t number = index()[slot & mask];
    if (number == 0) return nullptr;
    Entry& entry = entries_[number - 1];
    if (entry.hash == hash && equal(*heap, entry.key, key)) return &entry;
  }
}

Entry* Table::find(const Value& key) const { return find(key, hash_of(*heap, key)); }

void Table::index_entry(uint32_t number) {
  const uint32_t mask = 2 * capacity_ - 1;
  const uint32_t hash = entries_[number].hash;
  uint32_t slot = hash;
  while (index()[slot & mask] != 0) slot += stride_of(hash);
  index()[slot & mask] = number + 1;
}

Entry& Table::add(const Value& key, uint32_t hash) {
  if (used_ == capacity_) rebuild(size_ + size_ / 2 + 1);
  Entry& entry = *new (entries_ + used_) Entry{key, Value(), hash};
  index_entry(used_++);
  ++size_;
  return entry;
}

Entry& Table::find_or_add(const Value& key) {
  const uint32_t hash = hash_of(*heap, key);
  Entry* entry = find(key, hash);
  return entry != nullptr ? *entry : add(key, hash);
}

std::optional<Value> Table::remove(const Value& key) {
  Entry* entry = find(key);
  if (entry == nullptr) return std::nullopt;
  Value value = std::move(entry->value);
  entry->key = Value::unbound();
  --size_;
  while (first_ < used_ && entries_[first_].key.is(Kind::Unbound)) ++first_;
  if (used_ > 16 && size_ < used_ / 2) rebuild(size_ + size_ / 2 + 1);
  return value;
}

void Table::add_all(const Table& other) {
  if (size_ == 0 && other.size_ > capacity_) rebuild(other.size_);
  for (const Entry& entry : other) {
    Entry* mine = find(entry.key, entry.hash);
    (mine != nullptr ? *mine : add(entry.key, entry.hash)).value = entry.value;
  }
}

void Table::rebuild(size_t at_least) {
  if (at_least > (size_t{1} << 30)) fail({"a dict or a set has too many entries"});
  const size_t capacity = std::bit_ceil(std::max<size_t>(at_least, 4));
  auto* fresh = static_cast<Entry*>(heap->allocate(capacity * bytes_per_entry));
  const std::span<Entry> old(std::exchange(entries_, fresh), std::exchange(used_, 0));
  const size_t old_capacity = std::exchange(capacity_, capacity);
  first_ = 0;
  std::fill_n(index(), 2 * capacity, 0);
  for (Entry& entry : old) {
    if (entry.key.is(Kind::Unbound)) continue;
    new (entries_ + used_) Entry(std::move(entry));
    index_entry(used_++);
  }
  heap->free(old.data(), old_capacity * bytes_per_entry);
}

Value make_struct(Heap& heap, std::string type_name, std::span<const Value> names,
                  std::span<const Value> values) {
  std::vector<size_t> order(names.size());
  for (size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::sort(order.begin(), order.end(),
            [&](size_t a, size_t b) { return compare(heap, names[a], names[b]) < 0; });
  Value result = heap.make<Struct>(Kind::Struct, 0, heap, std::move(type_name));
  auto& fields = result.get<Table>();
  for (const size_t i : order) {
    if (fields.find(names[i]) != nullptr) fail({"the field '", text_of(names[i]), "' is given twice"});
    fields.set(names[i], values[i]);
  }
  return result;
}

Value copy_table(Heap& heap, const Value& table) {
  Value copy = heap.make<Table>(table.kind(), 0, heap);
  copy.get<Table>().add_all(table.get<Table>());
  return copy;
}

}  // namespace starlark
