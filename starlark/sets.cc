#include "starlark/sets.h"

#include "starlark/builtin.h"
#include "starlark/iterator.h"
#include "starlark/repr.h"
#include "starlark/table.h"

namespace starlark {
namespace {

// A set that can be read while `changing` changes.
Value readable_set(Heap& heap, const Value& items, const Value& changing) {
  return items.is(Kind::Set) && !items.identical(changing) ? items : set_of(heap, items);
}

Value add(const Call& call) {
  mutable_table(*call.self).find_or_add(call.positional[0]);
  return {};
}

Value clear(const Call& call) {
  mutable_table(*call.self).clear();
  return {};
}

Value discard(const Call& call) {
  mutable_table(*call.self).remove(call.positional[0]);
  return {};
}

Value remove(const Call& call) {
  if (!mutable_table(*call.self).remove(call.positional[0])) {
    call.fail(concatenate({"the set does not hold ", brief(call.heap, call.positional[0])}));
  }
  return {};
}

Value pop(const Call& call) {
  Table& set = mutable_table(*call.self);
  if (set.size() == 0) call.fail("the set is empty");
  Value first = (*set.begin()).key;
  set.remove(first);
  return first;
}

void update_with_all(const Call& call, Operator op, const Value& set) {
  mutable_table(set);
  for (size_t i = 0; i < call.positional.size(); ++i)
    update_set(call.heap, op, set, iterable_argument(call, i));
}

template <Operator op>
Value update(const Call& call) {
  update_with_all(call, op, *call.self);
  return {};
}

template <Operator op>
Value combine(const Call& call) {
  Value result = copy_table(call.heap, *call.self);
  update_with_all(call, op, result);
  return result;
}

struct Overlap {
  size_t common = 0;
  size_t theirs = 0;
};

Overlap overlap(const Call& call) {
  const Value other = readable_set(call.heap, iterable_argument(call, 0), Value());
  const Table* smaller = &call.self->get<Table>();
  const Table* larger = &other.get<Table>();
  Overlap result{0, larger->size()};
  if (smaller->size() > larger->size()) std::swap(smaller, larger);
  for (const Entry& entry : *smaller) result.common += larger->find(entry.key) != nullptr ? 1 : 0;
  return result;
}

Value isdisjoint(const Call& call) { return Value::boolean(overlap(call).common == 0); }

Value issubset(const Call& call) {
  return Value::boolean(overlap(call).common == call.self->get<Table>().size());
}

Value issuperset(const Call& call) {
  const Overlap counts = overlap(call);
  return Value::boolean(counts.common == counts.theirs);
}

constexpr Builtin methods[] = {
    {"add", add, 1, 1},
    {"clear", clear},
    {"difference", combine<Operator::Subtract>, 0, Builtin::any},
    {"difference_update", update<Operator::Subtract>, 0, Builtin::any},
    {"discard", discard, 1, 1},
    {"intersection", combine<Operator::BitAnd>, 0, Builtin::any},
    {"intersection_update", update<Operator::BitAnd>, 0, Builtin::any},
    {"isdisjoint", isdisjoint, 1, 1},
    {"issubset", issubset, 1, 1},
    {"issuperset", issuperset, 1, 1},
    {"pop", pop},
    {"remove", remove, 1, 1},
    {"symmetric_difference", combine<Operator::BitXor>, 1, 1},
    {"symmetric_difference_update", update<Operator::BitXor>, 1, 1},
    {"union", combine<Operator::BitOr>, 0, Builtin::any},
    {"update", update<Operator::BitOr>, 0, Builtin::any},
};

}  // namespace

Value set_of(Heap& heap, const Value& items) {
  Value set = make_set(heap);
  check_iterable(items);
  Iterator iterator(heap, items);
  for (Value item; iterator.next(item);) set.get<Table>().find_or_add(item);
  return set;
}

void update_set(Heap& heap, Operator op, const Value& set, const Value& other) {
  Table& mine = mutable_table(set);
  const Value other_set = readable_set(heap, other, set);
  const auto& theirs = other_set.get<Table>();
  if (op == Operator::BitOr) {
    mine.add_all(theirs);
  } else if (op == Operator::BitAnd) {
    for (const Value& item : collect(heap, set)) {
      if (theirs.find(item) == nullptr) mine.remove(item);
    }
  } else {
    heap.charge(theirs.size());
    for (const Entry& entry : theirs) {
      if (!mine.remove(entry.key) && op == Operator::BitXor) mine.find_or_add(entry.key);
    }
  }
}

std::span<const Builtin> set_methods() { return methods; }

}  // namespace starlark
