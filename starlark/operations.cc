#include "starlark/operations.h"

#include <cmath>

#include "starlark/compare.h"
#include "starlark/interpolation.h"
#include "starlark/iterator.h"
#include "starlark/number.h"
#include "starlark/search.h"
#include "starlark/sets.h"
#include "starlark/table.h"

namespace starlark {
namespace {

Value join_texts(Heap& heap, const Value& a, const Value& b, size_t room = 0) {
  const std::string_view first = text_of(a);
  const std::string_view second = text_of(b);
  Value result = make_blank_text(heap, a.kind(), first.size() + second.size(), room);
  char* to = result.get<String>().data();
  first.copy(to, first.size());
  second.copy(to + first.size(), second.size());
  return result;
}

Value sequence_like(const Value& model, Values&& items) {
  return model.is(Kind::List) ? make_list(std::move(items)) : tuple_of(items.heap(), items);
}

Value join_items(Heap& heap, const Value& a, const Value& b) {
  Values items(heap);
  items.expect(items_of(a).size() + items_of(b).size());
  items.append(items_of(a));
  items.append(items_of(b));
  return sequence_like(a, std::move(items));
}

Value repeat(Heap& heap, const Value& sequence, const Value& times) {
  const size_t size = *length_of(sequence);
  const size_t count = size == 0 ? 0 : std::max<int64_t>(clamp_int(times), 0);
  const size_t total = heap.require(count, size);
  if (has_items(sequence)) {
    Values items(heap);
    items.expect(total);
    for (size_t i = 0; i < count; ++i) items.append(items_of(sequence));
    return sequence_like(sequence, std::move(items));
  }
  Value result = make_blank_text(heap, sequence.kind(), total);
  char* to = result.get<String>().data();
  // What is there already is doubled each time.
  for (size_t done = text_of(sequence).copy(to, total); done < total; done *= 2) {
    std::memcpy(to + done, to, std::min(done, total - done));
  }
  return result;
}

bool can_repeat(const Value& value) { return has_text(value) || has_items(value); }

bool is_set_operator(Operator op) {
  return op == Operator::BitOr || op == Operator::BitAnd || op == Operator::BitXor ||
         op == Operator::Subtract;
}

bool are_tables_for(Operator op, const Value& a, const Value& b) {
  return a.kind() == b.kind() &&
         (a.is(Kind::Set) ? is_set_operator(op) : a.is(Kind::Dict) && op == Operator::BitOr);
}

void update_table(Heap& heap, Operator op, const Value& a, const Value& b) {
  if (a.is(Kind::Set)) {
    update_set(heap, op, a, b);
  } else {
    mutable_table(a).add_all(b.get<Table>());
  }
}

bool range_contains(Heap& heap, const Range& range, const Value& item) {
  if (!is_number(item)) fail({"'in' a range needs a number on its left, not ", item.type_name()});
  if (item.is(Kind::Float)) {
    const double number = item.number();
    return std::isfinite(number) && number == std::trunc(number) &&
           range_contains(heap, range, truncate(heap, number));
  }
  const int64_t number = item.bits();
  const bool up = range.step > 0;
  if (item.is(Kind::BigInt)) return false;
  if (up ? number < range.start || number >= range.stop : number > range.start || number <= range.stop)
    return false;
  // Unsigned, since neither need fit otherwise.
  const uint64_t distance = static_cast<uint64_t>(number) - static_cast<uint64_t>(range.start);
  const auto step = static_cast<uint64_t>(range.step);
  return (up ? distance % step : (0 - distance) % (0 - step)) == 0;
}

bool text_contains(Heap& heap, const Value& text, const Value& item) {
  if (item.kind() == text.kind()) return find_first(heap, text_of(text), text_of(item)).has_value();
  if (!text.is(Kind::Bytes) || !is_int(item)) {
    fail(
        {"'in' a ", text.type_name(), " needs a ", text.type_name(), " on its left, not ", item.type_name()});
  }
  const int64_t number = clamp_int(item);
  if (number < 0 || number > 255) fail({"'in' a bytes needs an int from 0 to 255 on its left"});
  const auto byte = static_cast<char>(number);
  return find_first(heap, text_of(text), {&byte, 1}).has_value();
}

bool test(Heap& heap, Operator op, const Value& a, const Value& b) {
  switch (op) {
    case Operator::Equal:
      return equal(heap, a, b);
    case Operator::NotEqual:
      return !equal(heap, a, b);
    case Operator::Less:
      return compare(heap, a, b) < 0;
    case Operator::LessEqual:
      return compare(heap, a, b) <= 0;
    case Operator::Greater:
      return compare(heap, a, b) > 0;
    case Operator::GreaterEqual:
      return compare(heap, a, b) >= 0;
    default:
      return contains(heap, b, a) == (op == Operator::In);
  }
}

}  // namespace

Value unary(Heap& heap, Operator op, const Value& operand) {
  heap.charge(3);
  if (op == Operator::Invert ? !is_int(operand) : !is_number(operand)) {
    fail({"cannot apply ", spelling(op), " to ", operand.type_name()});
  }
  if (op == Operator::Invert) return *arithmetic(heap, Operator::Subtract, Value::integer(-1), operand);
  return op == Operator::Add ? operand : negate(heap, operand);
}

Value binary(Heap& heap, Operator op, const Value& a, const Value& b) {
  heap.charge(3);
  if (is_test(op)) return Value::boolean(test(heap, op, a, b));
  if (is_number(a) && is_number(b)) {
    if (auto result = arithmetic(heap, op, a, b)) return std::move(*result);
  } else if (op == Operator::Add && a.kind() == b.kind()) {
    if (has_text(a)) return join_texts(heap, a, b);
    if (has_items(a)) return join_items(heap, a, b);
  } else if (op == Operator::Multiply) {
    if (can_repeat(a) && is_int(b)) return repeat(heap, a, b);
    if (is_int(a) && can_repeat(b)) return repeat(heap, b, a);
  } else if (op == Operator::Remainder && a.is(Kind::String)) {
    return interpolate(heap, text_of(a), b);
  } else if (are_tables_for(op, a, b)) {
    Value result = copy_table(heap, a);
    update_table(heap, op, result, b);
    return result;
  }
  fail({"cannot apply ", spelling(op), " to ", a.type_name(), " and ", b.type_name()});
}

Value augment(Heap& heap, Operator op, const Value& a, const Value& b) {
  if (op == Operator::Add && a.is(Kind::List) && is_iterable(b)) {
    extend(mutable_items(a), b);
  } else if (are_tables_for(op, a, b)) {
    update_table(heap, op, a, b);
  } else {
    return binary(heap, op, a, b);
  }
  return a;
}

bool contains(Heap& heap, const Value& collection, const Value& item) {
  if (collection.is(Kind::Dict) || collection.is(Kind::Set))
    return collection.get<Table>().find(item) != nullptr;
  if (has_items(collection)) return find_item(heap, items_of(collection), item).has_value();
  if (has_text(collection)) return text_contains(heap, collection, item);
  if (collection.is(Kind::Range)) return range_contains(heap, collection.get<Range>(), item);
  fail({"cannot apply 'in' to ", item.type_name(), " and ", collection.type_name()});
}

bool append_in_place(Heap& heap, Value& text, const Value& more) {
  if (!text.is(Kind::String) || !more.is(Kind::String) || text.object()->references != 1) return false;
  auto& string = text.get<String>();
  const std::string_view added = text_of(more);
  if (added.size() > string.room()) {
    text = join_texts(heap, text, more, 16 + string.size / 4);
    return true;
  }
  heap.charge(3 + added.size() / 16);
  string.size += added.copy(string.data() + string.size, added.size());
  string.hash = 0;
  return true;
}

}  // namespace starlark
