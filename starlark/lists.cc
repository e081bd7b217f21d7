// The methods of lists.
#include "starlark/builtin.h"
#include "starlark/indexing.h"
#include "starlark/iterator.h"
#include "starlark/repr.h"
#include "starlark/search.h"

namespace starlark {
namespace {

size_t position_in(const Call& call, std::span<const Value> items) {
  if (const auto at = find_item(call.heap, items, call.positional[0])) return *at;
  call.fail(concatenate({"the list does not hold ", brief(call.heap, call.positional[0])}));
}

Value append(const Call& call) {
  mutable_items(*call.self).push(call.positional[0]);
  return {};
}

Value clear(const Call& call) {
  mutable_items(*call.self).clear();
  return {};
}

Value extend_with(const Call& call) {
  extend(mutable_items(*call.self), iterable_argument(call, 0));
  return {};
}

Value index_of(const Call& call) {
  const std::span<const Value> items = items_of(*call.self);
  const Bounds part = bounds_of(argument_or_none(call, 1), argument_or_none(call, 2), items.size());
  return Value::integer(
      static_cast<int64_t>(part.start + position_in(call, items.subspan(part.start, part.size))));
}

Value insert(const Call& call) {
  Values& items = mutable_items(*call.self);
  const Value at = Value::integer(int_argument(call, 0));
  items.insert(bounds_of(at, Value(), items.size()).start, call.positional[1]);
  return {};
}

Value pop(const Call& call) {
  Values& items = mutable_items(*call.self);
  if (items.empty()) call.fail("the list is empty");
  if (call.positional.empty()) return items.remove(items.size() - 1);
  if (int_argument(call, 0) < 0) call.fail("the index cannot be negative", "pop() takes the last item");
  return items.remove(item_index(call.heap, call.positional[0], static_cast<int64_t>(items.size())));
}

Value remove(const Call& call) {
  Values& items = mutable_items(*call.self);
  items.remove(position_in(call, items));
  return {};
}

constexpr Builtin methods[] = {
    {"append", append, 1, 1}, {"clear", clear},   {"extend", extend_with, 1, 1}, {"index", index_of, 1, 3},
    {"insert", insert, 2, 2}, {"pop", pop, 0, 1}, {"remove", remove, 1, 1},
};

}  // namespace

std::span<const Builtin> list_methods() { return methods; }

}  // namespace starlark
