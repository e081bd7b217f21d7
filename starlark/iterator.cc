#include "starlark/iterator.h"

#include "starlark/table.h"

namespace starlark {

bool is_iterable(const Value& value) {
  return has_items(value) || value.is(Kind::Range) || value.is(Kind::Dict) || value.is(Kind::Set) ||
         value.is(Kind::Elems);
}

void check_iterable(const Value& value) {
  if (!is_iterable(value)) {
    fail({"a value of type ", value.type_name(), " is not iterable"},
         has_text(value) ? "put it in a list, or call .elems() for its elements" : "");
  }
}

Iterator::Iterator(Heap& heap, const Value& source) noexcept
    : heap_(heap), source_(source), size_(*length_of(source)) {
  if (has_items(source)) items_ = items_of(source).data();
  if (source.is(Kind::List) || source.is(Kind::Dict) || source.is(Kind::Set)) {
    locked_ = &source.get<Container>();
    ++locked_->iterators;
  }
}

Value Iterator::next_other() {
  if (!source_.is(Kind::Elems)) return source_.get<Table>().next(position_)->key;
  const Value& text = source_.get<Elems>().text;
  if (text.is(Kind::Bytes)) return Value::integer(static_cast<uint8_t>(text_of(text)[done_]));
  return make_string(heap_, text_of(text).substr(done_, 1));
}

void extend(Values& items, const Value& source) {
  check_iterable(source);
  const size_t count = *length_of(source);
  items.expect(count);
  items.heap().charge(count);
  if (has_items(source)) {
    items.append(items_of(source));
    return;
  }
  Iterator iterator(items.heap(), source);
  for (Value item; iterator.next(item);) items.push(item);
}

Values collect(Heap& heap, const Value& source) {
  Values items(heap);
  extend(items, source);
  return items;
}

void unpack_items(Heap& heap, const Value& source, std::span<Value> targets) {
  check_iterable(source);
  Iterator iterator(heap, source);
  if (iterator.size() != targets.size()) {
    fail({"too ", iterator.size() < targets.size() ? "few" : "many", " values to unpack: expected ",
          targets.size(), ", got ", iterator.size()});
  }
  for (Value& target : targets) iterator.next(target);
}

}  // namespace starlark
