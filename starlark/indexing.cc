#include "starlark/indexing.h"

#include <algorithm>

#include "starlark/number.h"
#include "starlark/repr.h"
#include "starlark/table.h"

namespace starlark {
namespace {

bool is_sequence(const Value& value) { return has_items(value) || has_text(value) || value.is(Kind::Range); }

int64_t slice_operand(const Value& value) {
  if (!is_int(value)) fail({"a position must be an int or None, not ", value.type_name()});
  return clamp_int(value);
}

// One end of a slice, between `low` and `high`.
int64_t slice_end(const Value& value, int64_t omitted, int64_t size, int64_t low, int64_t high) {
  if (value.is_none()) return omitted;
  const int64_t index = slice_operand(value);
  return std::clamp(index < 0 ? index + size : index, low, high);
}

struct Selection {
  int64_t start;
  int64_t step;
  int64_t count;

  int64_t at(int64_t index) const { return start + index * step; }
};

Selection select(const Value& start, const Value& stop, const Value& step_or_none, int64_t size) {
  const int64_t step = step_or_none.is_none() ? 1 : std::max(slice_operand(step_or_none), -INT64_MAX);
  if (step == 0) fail({"the step of a slice cannot be zero"});
  const bool up = step > 0;
  const int64_t low = up ? 0 : -1;
  const int64_t high = size + low;
  const int64_t from = slice_end(start, up ? low : high, size, low, high);
  const int64_t to = slice_end(stop, up ? high : low, size, low, high);
  const int64_t distance = up ? to - from : from - to;
  return {from, step, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0};
}

Value slice_range(Heap& heap, const Range& range, const Selection& part) {
  if (part.count == 0) return make_range(heap, 0, 0, 1);
  const int64_t last = range.at(part.at(part.count - 1));
  int64_t step = range.step;
  int64_t stop = 0;
  if ((part.count > 1 && __builtin_mul_overflow(range.step, part.step, &step)) ||
      __builtin_add_overflow(last, step > 0 ? 1 : -1, &stop)) {
    fail({"the ends and the step of a range must fit in 64 bits"});
  }
  return make_range(heap, range.at(part.start), stop, step);
}

Value slice_text(Heap& heap, const Value& text, const Selection& part) {
  const std::string_view from = text_of(text);
  if (part.step == 1 && text.is(Kind::String)) return make_string(heap, from.substr(part.start, part.count));
  Value result = make_blank_text(heap, text.kind(), part.count);
  heap.charge(part.count / 2);
  char* to = result.get<String>().data();
  for (int64_t i = 0; i < part.count; ++i) to[i] = from[part.at(i)];
  return result;
}

}  // namespace

size_t item_index(Heap& heap, const Value& index, int64_t size) {
  if (!is_int(index)) fail({"an index must be an int, not ", index.type_name()});
  const int64_t at = clamp_int(index);
  if (at < -size || at >= size)
    fail({"the index ", brief(heap, index), " is out of range for a length of ", size});
  return at < 0 ? at + size : at;
}

Value get_index(Heap& heap, const Value& object, const Value& index) {
  if (object.is(Kind::Dict)) {
    if (const Entry* entry = object.get<Table>().find(index)) return entry->value;
    fail({"the dict has no key ", brief(heap, index)});
  }
  if (!is_sequence(object)) fail({"a value of type ", object.type_name(), " cannot be indexed"});
  heap.charge(2);
  const size_t at = item_index(heap, index, *length_of(object));
  if (has_items(object)) return items_of(object)[at];
  if (object.is(Kind::String)) return make_string(heap, text_of(object).substr(at, 1));
  if (object.is(Kind::Bytes)) return Value::integer(static_cast<uint8_t>(text_of(object)[at]));
  return Value::integer(object.get<Range>().at(at));
}

void set_index(Heap& heap, const Value& object, const Value& index, const Value& value) {
  if (object.is(Kind::Dict)) {
    mutable_table(object).set(index, value);
  } else if (object.is(Kind::List)) {
    const Values& items = mutable_items(object);
    Value* item = plain_list_item(object, index);
    (item != nullptr ? *item : items[item_index(heap, index, static_cast<int64_t>(items.size()))]) = value;
  } else {
    fail({"cannot assign to an item of a value of type ", object.type_name()});
  }
}

Value slice(Heap& heap, const Value& object, const Value& start, const Value& stop, const Value& step) {
  if (!is_sequence(object)) fail({"a value of type ", object.type_name(), " cannot be sliced"});
  heap.charge(5);
  const Selection part = select(start, stop, step, *length_of(object));
  if (object.is(Kind::Range)) return slice_range(heap, object.get<Range>(), part);
  if (has_text(object)) return slice_text(heap, object, part);
  const std::span<const Value> from = items_of(object);
  Values items(heap);
  items.expect(part.count);
  for (int64_t i = 0; i < part.count; ++i) items.push(from[part.at(i)]);
  return object.is(Kind::List) ? make_list(std::move(items)) : tuple_of(heap, items);
}

Bounds bounds_of(const Value& start, const Value& stop, size_t size) {
  const Selection part = select(start, stop, Value(), static_cast<int64_t>(size));
  return {static_cast<size_t>(part.start), static_cast<size_t>(part.count)};
}

}  // namespace starlark
