#include "starlark/objects.h"

#include "starlark/table.h"

namespace starlark {
namespace {

Value make_text(Heap& heap, Kind kind, std::string_view text) {
  Value value = make_blank_text(heap, kind, text.size());
  text.copy(value.get<String>().data(), text.size());
  return value;
}

}  // namespace

Value make_blank_text(Heap& heap, Kind kind, size_t size, size_t room) {
  return heap.make<String>(kind, size + room, size);
}

Value make_string(Heap& heap, std::string_view text) {
  if (text.size() != 1) return make_text(heap, Kind::String, text);
  Value& character = heap.characters[static_cast<uint8_t>(text[0])];
  if (character.is_none()) character = make_text(heap, Kind::String, text);
  return character;
}

Value make_bytes(Heap& heap, std::string_view bytes) { return make_text(heap, Kind::Bytes, bytes); }

Value make_list(Values&& items) {
  Heap& heap = items.heap();
  return heap.make<List>(Kind::List, 0, std::move(items));
}

Value make_blank_tuple(Heap& heap, size_t size) {
  return heap.make<Tuple>(Kind::Tuple, heap.require(size, sizeof(Value)), size);
}

Value tuple_of(Heap& heap, std::span<const Value> items) {
  Value tuple = make_blank_tuple(heap, items.size());
  Value* to = tuple.get<Tuple>().items().data();
  for (const Value& item : items) *to++ = item;
  return tuple;
}

Value pair_of(Heap& heap, Value first, Value second) {
  Value tuple = make_blank_tuple(heap, 2);
  const std::span<Value> items = tuple.get<Tuple>().items();
  items[0] = std::move(first);
  items[1] = std::move(second);
  return tuple;
}

Value make_range(Heap& heap, int64_t start, int64_t stop, int64_t step) {
  const bool up = step > 0;
  uint64_t size = 0;
  if (up ? start < stop : start > stop) {
    const uint64_t distance =
        static_cast<uint64_t>(up ? stop : start) - static_cast<uint64_t>(up ? start : stop);
    size = (distance - 1) / (up ? static_cast<uint64_t>(step) : 0 - static_cast<uint64_t>(step)) + 1;
  }
  if (size > INT64_MAX) fail({"the length of a range must fit in 64 bits"});
  return heap.make<Range>(Kind::Range, 0, start, stop, step, static_cast<int64_t>(size));
}

std::optional<int64_t> length_of(const Value& value) {
  switch (value.kind()) {
    case Kind::String:
    case Kind::Bytes:
      return value.get<String>().size;
    case Kind::List:
    case Kind::Tuple:
      return items_of(value).size();
    case Kind::Dict:
    case Kind::Set:
      return value.get<Table>().size();
    case Kind::Range:
      return value.get<Range>().size;
    case Kind::Elems:
      return text_of(value.get<Elems>().text).size();
    default:
      return std::nullopt;
  }
}

void freeze(const Value& value) {
  std::vector<const Value*> pending;
  const auto reach = [&](const Value& next) {
    if (next.is_object() && !has_text(next) && !std::exchange(next.object()->frozen, true)) {
      pending.push_back(&next);
    }
  };
  reach(value);
  while (!pending.empty()) {
    const Value& next = *pending.back();
    pending.pop_back();
    switch (next.kind()) {
      case Kind::List:
      case Kind::Tuple:
        for (const Value& item : items_of(next)) reach(item);
        break;
      case Kind::Dict:
      case Kind::Set:
      case Kind::Struct:
        for (const Entry& entry : next.get<Table>()) {
          reach(entry.key);
          reach(entry.value);
        }
        break;
      case Kind::Function:
        for (const Value& item : next.get<Function>().defaults) reach(item);
        for (const Value& cell : next.get<Function>().cells) reach(cell);
        break;
      case Kind::Cell:
        reach(next.get<Cell>().value);
        break;
      case Kind::Method:
        reach(next.get<Method>().self);
        break;
      default:
        break;
    }
  }
}

}  // namespace starlark
