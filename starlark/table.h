// The hash table behind dicts, sets and structs. It keeps the order of insertion.
//
// Entries lie in one array in that order, and an index of their numbers follows them. A removed entry
// leaves a hole until holes are the majority. Every probe costs steps, so keys that were chosen to collide
// run into the step limit. No script runs during a lookup, so a table cannot change under one.
#pragma once

#include <string>

#include "starlark/heap.h"

namespace starlark {

struct Entry {
  Value key;  // unbound in a hole
  Value value;
  uint32_t hash = 0;
};

class Table : public Container {
 public:
  class Cursor {
   public:
    Cursor(const Entry* at, const Entry* end) : at_(at), end_(end) { skip_holes(); }
    const Entry& operator*() const { return *at_; }
    void operator++() {
      ++at_;
      skip_holes();
    }
    bool operator!=(const Cursor& other) const { return at_ != other.at_; }

   private:
    void skip_holes() {
      while (at_ != end_ && at_->key.is(Kind::Unbound)) ++at_;
    }
    const Entry* at_;
    const Entry* end_;
  };

  explicit Table(Heap& heap) noexcept : Container(heap) {}
  ~Table() override { Table::clear(); }
  void clear() noexcept override;

  size_t size() const { return size_; }
  Cursor begin() const { return {entries_ + first_, entries_ + used_}; }
  Cursor end() const { return {entries_ + used_, entries_ + used_}; }
  // The first entry from `position` on, which then moves past it. Null at the end.
  const Entry* next(size_t& position) const;

  // All of these fail if the key is not hashable. None looks whether the table may change.
  Entry* find(const Value& key) const;
  // A new entry has the value None.
  Entry& find_or_add(const Value& key);
  void set(const Value& key, Value value) { find_or_add(key).value = std::move(value); }
  // Returns the value that it had.
  std::optional<Value> remove(const Value& key);
  void add_all(const Table& other);

 private:
  Entry* find(const Value& key, uint32_t hash) const;
  Entry& add(const Value& key, uint32_t hash);
  void index_entry(uint32_t number);
  void rebuild(size_t at_least);
  uint32_t* index() const { return reinterpret_cast<uint32_t*>(entries_ + capacity_); }

  Entry* entries_ = nullptr;
  uint32_t capacity_ = 0;  // a power of two; the index has twice as many slots
  uint32_t used_ = 0;      // with the holes
  uint32_t size_ = 0;
  uint32_t first_ = 0;  // all before it are holes
};

// Its keys are the names of its fields, sorted.
struct Struct final : Table {
  Struct(Heap& heap, std::string&& type_name) noexcept : Table(heap), type_name(std::move(type_name)) {}
  std::string type_name;
};

inline Value make_dict(Heap& heap) { return heap.make<Table>(Kind::Dict, 0, heap); }
inline Value make_set(Heap& heap) { return heap.make<Table>(Kind::Set, 0, heap); }
Value make_struct(Heap& heap, std::string type_name, std::span<const Value> names,
                  std::span<const Value> values);
// Of a dict or a set.
Value copy_table(Heap& heap, const Value& table);

// The table of a dict or a set that is about to change.
inline Table& mutable_table(const Value& value) {
  value.get<Table>().check_mutable(value.is(Kind::Dict) ? "dict" : "set");
  return value.get<Table>();
}

}  // namespace starlark
