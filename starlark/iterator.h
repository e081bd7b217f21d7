// Iteration over any iterable. A list, dict or set refuses changes for as long as an Iterator is on it.
#pragma once

#include "starlark/objects.h"

namespace starlark {

bool is_iterable(const Value& value);
void check_iterable(const Value& value);

class Iterator {
 public:
  // `source` must be iterable.
  Iterator(Heap& heap, const Value& source) noexcept;
  Iterator(const Iterator&) = delete;
  Iterator& operator=(const Iterator&) = delete;
  ~Iterator() {
    if (locked_ != nullptr) --locked_->iterators;
  }

  size_t size() const { return size_; }

  // Leaves `item` alone at the end. It costs no steps; the caller charges for what it does with the item.
  [[gnu::always_inline]] bool next(Value& item) {
    if (done_ == size_) return false;
    if (items_ != nullptr) {
      item = items_[done_];
    } else if (source_.is(Kind::Range)) {
      item = Value::integer(source_.get<Range>().at(done_));
    } else {
      item = next_other();
    }
    ++done_;
    return true;
  }

 private:
  Value next_other();

  Heap& heap_;
  Value source_;
  Container* locked_ = nullptr;
  const Value* items_ = nullptr;
  size_t size_;
  size_t done_ = 0;
  size_t position_ = 0;
};

struct Loop final : Object {
  Loop(Heap& heap, const Value& source) noexcept : iterator(heap, source) {}
  Iterator iterator;
};

// Both fail if `source` is not iterable. It may be the list that owns `items`.
void extend(Values& items, const Value& source);
Values collect(Heap& heap, const Value& source);

// Fails unless `source` has exactly as many items as `targets`.
void unpack_items(Heap& heap, const Value& source, std::span<Value> targets);

}  // namespace starlark
