// What lies behind each kind of value, and how to make one. Dicts, sets and structs are in table.h, and
// big integers in big_int.cc.
#pragma once

#include <any>
#include <string>

#include "starlark/heap.h"

namespace starlark {

struct Code;

// A string or a bytes. The text follows it, and then any room that the footprint leaves.
struct String final : Object {
  explicit String(size_t size) noexcept : size(size) {}
  char* data() { return reinterpret_cast<char*>(this + 1); }
  size_t room() const { return footprint - sizeof(String) - size; }

  size_t size;
  uint32_t hash = 0;  // zero until it is known
};

// The items follow it.
struct Tuple final : Object {
  explicit Tuple(size_t size) noexcept : size(size) {
    for (Value& item : items()) new (&item) Value();
  }
  ~Tuple() override {
    for (Value& item : items()) item.~Value();
  }
  std::span<Value> items() { return {reinterpret_cast<Value*>(this + 1), size}; }

  size_t size;
};

struct List final : Container {
  explicit List(Values&& items) noexcept : Container(items.heap()), items(std::move(items)) {}
  void clear() noexcept override { items.clear(); }

  Values items;
};

struct Range final : Object {
  Range(int64_t start, int64_t stop, int64_t step, int64_t size) noexcept
      : start(start), stop(stop), step(step), size(size) {}
  // The product may wrap, but the sum always lies between the ends.
  int64_t at(uint64_t index) const {
    return static_cast<int64_t>(static_cast<uint64_t>(start) + index * static_cast<uint64_t>(step));
  }

  int64_t start, stop, step, size;
};

// What `elems` returns.
struct Elems final : Object {
  explicit Elems(Value text) noexcept : text(std::move(text)) {}
  Value text;
};

struct Cell final : Container {
  Cell(Heap& heap, Value value) noexcept : Container(heap), value(std::move(value)) {}
  void clear() noexcept override { value = Value(); }

  Value value;
};

// An object that equals only itself.
struct Identity : Object {
  explicit Identity(Heap& heap) noexcept : serial(heap.next_serial++) {}
  uint32_t serial;  // its hash
};

struct Function final : Identity {
  Function(Code& code, Values&& defaults, Values&& cells) noexcept
      : Identity(cells.heap()), code(code), defaults(std::move(defaults)), cells(std::move(cells)) {}

  Code& code;
  Values defaults;  // one for each named parameter; unbound where it is required
  Values cells;
};

// A built-in method with its receiver.
struct Method final : Identity {
  Method(Heap& heap, const Builtin& builtin, Value self) noexcept
      : Identity(heap), builtin(builtin), self(std::move(self)) {}
  const Builtin& builtin;
  Value self;
};

struct Opaque final : Identity {
  Opaque(Heap& heap, std::string&& type_name, std::any&& payload) noexcept
      : Identity(heap), type_name(std::move(type_name)), payload(std::move(payload)) {}
  std::string type_name;
  std::any payload;
};

inline bool has_text(const Value& value) { return value.is(Kind::String) || value.is(Kind::Bytes); }
inline std::string_view text_of(const Value& value) {
  auto& string = value.get<String>();
  return {string.data(), string.size};
}

inline bool has_items(const Value& value) { return value.is(Kind::List) || value.is(Kind::Tuple); }
inline std::span<Value> items_of(const Value& value) {
  if (value.is(Kind::Tuple)) return value.get<Tuple>().items();
  return value.get<List>().items;
}

// The items of a list that is about to change.
inline Values& mutable_items(const Value& list) {
  list.get<List>().check_mutable("list");
  return list.get<List>().items;
}

// For the caller to fill. `room` lets it grow in place.
Value make_blank_text(Heap& heap, Kind kind, size_t size, size_t room = 0);
Value make_string(Heap& heap, std::string_view text);
inline Value make_string(const Text& text) { return make_string(text.heap, text.view()); }
Value make_bytes(Heap& heap, std::string_view bytes);
Value make_list(Values&& items);
// Of Nones, for the caller to replace.
Value make_blank_tuple(Heap& heap, size_t size);
Value tuple_of(Heap& heap, std::span<const Value> items);
Value pair_of(Heap& heap, Value first, Value second);
Value make_range(Heap& heap, int64_t start, int64_t stop, int64_t step);

// What `len` gives, if it applies.
std::optional<int64_t> length_of(const Value& value);

// Makes the value and all that it reaches immutable, however deep.
void freeze(const Value& value);

}  // namespace starlark
