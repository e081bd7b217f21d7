#include "starlark/dicts.h"

#include "starlark/builtin.h"
#include "starlark/iterator.h"
#include "starlark/repr.h"

namespace starlark {
namespace {

Value clear(const Call& call) {
  mutable_table(*call.self).clear();
  return {};
}

Value get(const Call& call) {
  const Entry* entry = call.self->get<Table>().find(call.positional[0]);
  return entry != nullptr ? entry->value : argument_or_none(call, 1);
}

template <class Project>
Value list_of_entries(const Call& call, Project project) {
  const auto& dict = call.self->get<Table>();
  Values result(call.heap);
  result.expect(dict.size());
  for (const Entry& entry : dict) result.push(project(entry));
  return make_list(std::move(result));
}

Value items(const Call& call) {
  return list_of_entries(call,
                         [&](const Entry& entry) { return pair_of(call.heap, entry.key, entry.value); });
}

Value keys(const Call& call) {
  return list_of_entries(call, [](const Entry& entry) { return entry.key; });
}

Value values(const Call& call) {
  return list_of_entries(call, [](const Entry& entry) { return entry.value; });
}

Value pop(const Call& call) {
  if (auto value = mutable_table(*call.self).remove(call.positional[0])) return std::move(*value);
  if (call.positional.size() == 2) return call.positional[1];
  call.fail(concatenate({"the dict has no key ", brief(call.heap, call.positional[0])}));
}

Value popitem(const Call& call) {
  Table& dict = mutable_table(*call.self);
  if (dict.size() == 0) call.fail("the dict is empty");
  const Value key = (*dict.begin()).key;
  return pair_of(call.heap, key, *dict.remove(key));
}

Value setdefault(const Call& call) {
  Table& dict = mutable_table(*call.self);
  const size_t size = dict.size();
  Entry& entry = dict.find_or_add(call.positional[0]);
  if (dict.size() != size) entry.value = argument_or_none(call, 1);
  return entry.value;
}

Value update(const Call& call) {
  update_dict(call, mutable_table(*call.self));
  return {};
}

constexpr Builtin methods[] = {
    {"clear", clear},
    {"get", get, 1, 2},
    {"items", items},
    {"keys", keys},
    {"pop", pop, 1, 2},
    {"popitem", popitem},
    {"setdefault", setdefault, 1, 2},
    {"update", update, 0, 1, true},
    {"values", values},
};

}  // namespace

void update_dict(const Call& call, Table& dict) {
  const Value source = argument_or_none(call, 0);
  if (source.is(Kind::Dict)) {
    dict.add_all(source.get<Table>());
  } else if (!source.is_none()) {
    Iterator iterator(call.heap, iterable_argument(call, 0));
    std::array<Value, 2> pair;
    for (Value item; iterator.next(item);) {
      if (!is_iterable(item) || length_of(item) != 2)
        call.fail(concatenate({brief(call.heap, item), " is not a pair"}));
      call.heap.charge(5);
      unpack_items(call.heap, item, pair);
      dict.set(pair[0], pair[1]);
    }
  }
  for (size_t i = 0; i < call.names.size(); ++i) dict.set(call.names[i], call.named[i]);
}

std::span<const Builtin> dict_methods() { return methods; }

}  // namespace starlark
