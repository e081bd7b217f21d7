#include "starlark/heap.h"

#include <algorithm>
#include <cstdlib>

namespace starlark {
namespace {

constexpr size_t block_overhead = 16;  // what malloc adds, roughly
constexpr size_t steps_per_block = 8;
constexpr uint32_t deepest_destruction = 32;

void move_bytes(void* to, const void* from, size_t values) { std::memmove(to, from, values * sizeof(Value)); }

}  // namespace

Container::Container(Heap& heap) noexcept : next_(heap.containers_), link_to_this_(&heap.containers_) {
  if (next_ != nullptr) next_->link_to_this_ = &next_;
  heap.containers_ = this;
}

void Container::unlink() noexcept {
  if (link_to_this_ == nullptr) return;
  *link_to_this_ = next_;
  if (next_ != nullptr) next_->link_to_this_ = link_to_this_;
  link_to_this_ = nullptr;
}

void Container::refuse_change(std::string_view type) const {
  if (frozen) {
    fail({"cannot change a frozen ", type},
         concatenate({"a file's values freeze when it has run; change a copy, such as ", type, "(x)"}));
  }
  fail({"cannot change a ", type, " while iterating over it"}, "iterate over a copy, such as list(x)");
}

void* Heap::allocate(size_t bytes) {
  require(require(bytes) + block_overhead);
  charge(steps_per_block + bytes / 8);
  void* memory = std::malloc(bytes);
  if (memory == nullptr) fail({"the machine has no more memory"});
  used_ += bytes + block_overhead;
  ++blocks_;
  return memory;
}

void* Heap::grow(void* memory, size_t old_bytes, size_t new_bytes) {
  if (memory == nullptr) return allocate(new_bytes);
  charge(steps_per_block + require(new_bytes - old_bytes) / 8);
  void* grown = std::realloc(memory, new_bytes);
  if (grown == nullptr) fail({"the machine has no more memory"});
  used_ += new_bytes - old_bytes;
  return grown;
}

void Heap::free(void* memory, size_t bytes) noexcept {
  if (memory == nullptr) return;
  std::free(memory);
  used_ -= bytes + block_overhead;
  --blocks_;
}

void destroy(Object* object) noexcept {
  Heap& heap = *object->heap;
  if (heap.destroy_depth_ == deepest_destruction) {
    object->next_dead = std::exchange(heap.dead_, object);
    return;
  }
  ++heap.destroy_depth_;
  while (true) {
    const size_t bytes = object->footprint;
    object->~Object();
    heap.free(object, bytes);
    // Only the outermost call takes those that wait, so none is left when it returns.
    if (heap.destroy_depth_ > 1 || heap.dead_ == nullptr) break;
    object = heap.dead_;
    heap.dead_ = object->next_dead;
    object->heap = &heap;
  }
  if (--heap.destroy_depth_ == 0 && heap.closed_ && heap.blocks_ == 0) delete &heap;
}

void Heap::close() noexcept {
  characters.fill(Value());
  while (Container* container = containers_) {
    container->unlink();
    ++container->references;
    container->clear();
    if (--container->references == 0) destroy(container);
  }
  closed_ = true;
  if (blocks_ == 0) delete this;
}

void Heap::out_of_steps() const {
  fail({"the script passed the limit of ", limits.steps, " steps"},
       "look for a loop that runs far too often; heavy work belongs in a tool");
}

void Heap::out_of_memory() const {
  const size_t mebibytes = limits.memory_bytes >> 20;
  if (mebibytes == 0) fail({"the script passed the limit of ", limits.memory_bytes, " bytes of memory"});
  fail({"the script passed the limit of ", mebibytes, " MiB of memory"});
}

void Heap::too_deep(std::string_view verb) const {
  fail({"cannot ", verb, " a value that contains itself or passes the limit of ", limits.value_depth,
        " levels of nesting"});
}

void Values::grow(size_t count) {
  heap_->require(size_ + count - capacity_, sizeof(Value));
  const size_t capacity = std::max({size_ + count, capacity_ + capacity_ / 2, size_t{4}});
  data_ = static_cast<Value*>(heap_->grow(data_, capacity_ * sizeof(Value), capacity * sizeof(Value)));
  capacity_ = capacity;
}

void Values::append(std::span<const Value> items) {
  expect(items.size());
  for (const Value& item : items) new (data_ + size_++) Value(item);
}

void Values::insert(size_t index, Value value) {
  expect(1);
  heap_->charge((size_ - index) / 4);
  move_bytes(data_ + index + 1, data_ + index, size_ - index);
  new (data_ + index) Value(std::move(value));
  ++size_;
}

Value Values::remove(size_t index) {
  heap_->charge((size_ - index) / 4);
  Value value = std::move(data_[index]);
  --size_;
  move_bytes(data_ + index, data_ + index + 1, size_ - index);
  return value;
}

void Values::reverse() { std::reverse(begin(), end()); }

void Values::clear() noexcept {
  Value* data = std::exchange(data_, nullptr);
  const size_t capacity = std::exchange(capacity_, 0);
  for (Value& value : std::span(data, std::exchange(size_, 0))) value.~Value();
  heap_->free(data, capacity * sizeof(Value));
}

void Text::grow(size_t count) {
  const size_t capacity = std::max(size_ + heap.require(count), capacity_ * 2);
  if (data_ == local_.data()) {
    data_ = static_cast<char*>(std::memcpy(heap.allocate(capacity), data_, size_));
  } else {
    data_ = static_cast<char*>(heap.grow(data_, capacity_, capacity));
  }
  capacity_ = capacity;
}

}  // namespace starlark
