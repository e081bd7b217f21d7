// The built-in functions that make or consume collections.
#include <algorithm>
#include <deque>

#include "starlark/builtin.h"
#include "starlark/compare.h"
#include "starlark/dicts.h"
#include "starlark/iterator.h"
#include "starlark/machine.h"
#include "starlark/number.h"
#include "starlark/sets.h"
#include "starlark/table.h"

namespace starlark {
namespace {

Values items_argument(const Call& call) {
  return call.positional.empty() ? Values(call.heap) : collect(call.heap, iterable_argument(call, 0));
}

Value to_list(const Call& call) { return make_list(items_argument(call)); }

Value to_tuple(const Call& call) { return tuple_of(call.heap, items_argument(call)); }

Value to_set(const Call& call) {
  return call.positional.empty() ? make_set(call.heap) : set_of(call.heap, iterable_argument(call, 0));
}

Value to_dict(const Call& call) {
  Value dict = make_dict(call.heap);
  if (!call.positional.empty()) iterable_argument(call, 0);
  update_dict(call, dict.get<Table>());
  return dict;
}

Value length(const Call& call) {
  const std::optional<int64_t> size = length_of(call.positional[0]);
  if (!size) call.fail(concatenate({"a value of type ", call.positional[0].type_name(), " has no length"}));
  return Value::integer(*size);
}

Value range(const Call& call) {
  std::array<int64_t, 3> parts = {0, 0, 1};
  const size_t count = call.positional.size();
  for (size_t i = 0; i < count; ++i) {
    if (call.positional[i].is(Kind::BigInt)) call.fail("the ends and the step must fit in 64 bits");
    parts[count == 1 ? 1 : i] = int_argument(call, i);
  }
  if (parts[2] == 0) call.fail("the step cannot be zero");
  return make_range(call.heap, parts[0], parts[1], parts[2]);
}

bool has_item_with_truth(const Call& call, bool wanted) {
  Iterator iterator(call.heap, iterable_argument(call, 0));
  for (Value item; iterator.next(item);) {
    call.heap.charge(2);
    if (item.truth() == wanted) return true;
  }
  return false;
}

Value any(const Call& call) { return Value::boolean(has_item_with_truth(call, true)); }

Value all(const Call& call) { return Value::boolean(!has_item_with_truth(call, false)); }

Value enumerate(const Call& call) {
  Value source;
  Value index = Value::integer(0);
  call.unpack({required("x", source), optional("start", index)});
  if (!is_int(index)) call.fail(concatenate({"'start' must be an int, not ", index.type_name()}));
  Values items = items_argument(call);
  for (Value& item : items) {
    item = pair_of(call.heap, index, item);
    index = *arithmetic(call.heap, Operator::Add, index, Value::integer(1));
  }
  return make_list(std::move(items));
}

Value reversed(const Call& call) {
  Values items = items_argument(call);
  items.reverse();
  return make_list(std::move(items));
}

Value zip(const Call& call) {
  call.heap.charge(50 + 10 * call.positional.size());
  call.heap.require(call.positional.size(), sizeof(Iterator));
  std::deque<Iterator> sources;
  size_t count = call.positional.empty() ? 0 : SIZE_MAX;
  for (size_t i = 0; i < call.positional.size(); ++i) {
    count = std::min(count, sources.emplace_back(call.heap, iterable_argument(call, i)).size());
  }
  Values rows(call.heap);
  rows.expect(count);
  while (rows.size() < count) {
    Value row = make_blank_tuple(call.heap, sources.size());
    Value* cell = row.get<Tuple>().items().data();
    for (Iterator& source : sources) source.next(*cell++);
    rows.push(std::move(row));
  }
  return make_list(std::move(rows));
}

Value key_of(const Call& call, const Value& function, Value item) {
  return function.is_none() ? item : call.machine.call(function, {{&item, 1}});
}

// The first item whose key lies furthest in `direction`.
Value extreme(const Call& call, int direction) {
  Value function;
  if (!call.names.empty()) named_part(call).unpack({optional("key", function)});
  Value best = Value::unbound();
  Value best_key;
  const auto consider = [&](const Value& item) {
    Value key = key_of(call, function, item);
    if (!best.is(Kind::Unbound) && three_way(compare(call.heap, key, best_key), 0) != direction) return;
    best = item;
    best_key = std::move(key);
  };
  if (call.positional.size() > 1) {
    for (const Value& item : call.positional) consider(item);
    return best;
  }
  Iterator iterator(call.heap, iterable_argument(call, 0));
  if (iterator.size() == 0) call.fail("there are no items");
  for (Value item; iterator.next(item);) consider(item);
  return best;
}

Value greatest(const Call& call) { return extreme(call, 1); }

Value least(const Call& call) { return extreme(call, -1); }

// A number that orders as its key does, wherever two differ, so that most comparisons follow no pointer.
uint64_t sort_prefix(const Value& key) {
  if (key.is(Kind::Int)) return static_cast<uint64_t>(key.bits()) ^ (uint64_t{1} << 63);
  if (!key.is(Kind::String)) return 0;
  const std::string_view text = text_of(key);
  uint64_t prefix = 0;
  for (size_t i = 0; i < 8; ++i) prefix = prefix << 8 | (i < text.size() ? static_cast<uint8_t>(text[i]) : 0);
  return prefix;
}

struct Ranked {
  uint64_t prefix;
  size_t index;
};

std::vector<Ranked> sorted_order(Heap& heap, std::span<const Value> keys, bool reverse) {
  heap.require(keys.size(), sizeof(Ranked));
  heap.charge(20 + 2 * keys.size() * std::bit_width(keys.size()));
  const bool uniform =
      std::all_of(keys.begin(), keys.end(), [&](const Value& key) { return key.is(keys[0].kind()); });
  std::vector<Ranked> order(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) order[i] = {uniform ? sort_prefix(keys[i]) : 0, i};
  std::sort(order.begin(), order.end(), [&](Ranked a, Ranked b) {
    const int sign =
        a.prefix != b.prefix ? three_way(a.prefix, b.prefix) : compare(heap, keys[a.index], keys[b.index]);
    return sign != 0 ? (sign < 0) != reverse : a.index < b.index;
  });
  return order;
}

Value sorted(const Call& call) {
  Value function;
  bool reverse = false;
  named_part(call).unpack({optional("key", function), optional("reverse", reverse)});
  const Values items = items_argument(call);
  Values keys(call.heap);
  if (!function.is_none()) {
    for (const Value& item : items) keys.push(key_of(call, function, item));
  }
  Values result(call.heap);
  result.expect(items.size());
  for (const Ranked& next : sorted_order(call.heap, function.is_none() ? items : keys, reverse)) {
    result.push(std::move(items[next.index]));
  }
  return make_list(std::move(result));
}

constexpr Builtin functions[] = {
    {"all", all, 1, 1},
    {"any", any, 1, 1},
    {"dict", to_dict, 0, 1, true},
    {"enumerate", enumerate, 1, 2, true},
    {"len", length, 1, 1},
    {"list", to_list, 0, 1},
    {"max", greatest, 1, Builtin::any, true},
    {"min", least, 1, Builtin::any, true},
    {"range", range, 1, 3},
    {"reversed", reversed, 1, 1},
    {"set", to_set, 0, 1},
    {"sorted", sorted, 1, 1, true},
    {"tuple", to_tuple, 0, 1},
    {"zip", zip, 0, Builtin::any},
};

}  // namespace

std::span<const Builtin> sequence_functions() { return functions; }

}  // namespace starlark
