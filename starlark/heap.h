// The memory and the steps of one interpreter. Whatever a script can make large is allocated here, and
// is refused before it is allocated if it would pass the limit. Allocating also costs steps, so code that
// only fills what it allocated needs no accounting of its own.
//
// Objects are freed by counting references, without recursing deeply. Every cycle passes through a
// Container, and `close` empties those, so nothing outlasts the interpreter but what the host still holds.
#pragma once

#include <array>
#include <cstring>
#include <new>
#include <span>
#include <string_view>

#include "starlark/error.h"
#include "starlark/limits.h"
#include "starlark/value.h"

namespace starlark {

// An object that can come to refer to itself.
class Container : public Object {
 public:
  explicit Container(Heap& heap) noexcept;
  ~Container() override { unlink(); }
  virtual void clear() noexcept = 0;

  // Fails if it is frozen or being iterated over.
  void check_mutable(std::string_view type) const {
    if (frozen || iterators != 0) refuse_change(type);
  }

  uint32_t iterators = 0;

 private:
  friend class Heap;
  void unlink() noexcept;
  [[noreturn]] void refuse_change(std::string_view type) const;

  Container* next_;
  Container** link_to_this_;
};

class Heap {
 public:
  struct Close {
    void operator()(Heap* heap) const { heap->close(); }
  };

  explicit Heap(const Limits& limits) : limits(limits), steps_left_(limits.steps) {}

  const Limits limits;
  // Strings of one byte, made when first needed.
  std::array<Value, 256> characters;
  uint32_t next_serial = 0;

  // A step is about the time of one simple instruction.
  void charge(size_t steps) {
    steps_left_ -= static_cast<int64_t>(steps);
    if (steps_left_ < 0) out_of_steps();
  }
  // For copying or comparing memory.
  void charge_bytes(size_t bytes) { charge(bytes / 16); }
  void refill_steps() { steps_left_ = limits.steps; }

  // Fails unless there is room for `count` things of `size` bytes; returns the product.
  size_t require(size_t count, size_t size = 1) const {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > limits.memory_bytes - used_) out_of_memory();
    return bytes;
  }
  // Counts memory that was allocated elsewhere.
  void reserve(size_t bytes) { used_ += require(bytes); }
  // Fails if `depth` levels of values are too many to `verb`.
  void check_depth(size_t depth, std::string_view verb) const {
    if (depth > limits.value_depth) too_deep(verb);
  }

  void* allocate(size_t bytes);
  void* grow(void* memory, size_t old_bytes, size_t new_bytes);
  void free(void* memory, size_t bytes) noexcept;

  // `extra` bytes follow the object.
  template <class Type, class... Arguments>
  Value make(Kind kind, size_t extra, Arguments&&... arguments) {
    static_assert(std::is_nothrow_constructible_v<Type, Arguments...>);
    const size_t bytes = sizeof(Type) + require(extra);
    Type* object = new (allocate(bytes)) Type(std::forward<Arguments>(arguments)...);
    object->heap = this;
    object->footprint = bytes;
    return Value::adopt(kind, object);
  }

 private:
  friend class Container;
  friend void destroy(Object* object) noexcept;

  // The heap deletes itself once its last object has gone too.
  void close() noexcept;
  [[noreturn]] void out_of_steps() const;
  [[noreturn]] void out_of_memory() const;
  [[noreturn]] void too_deep(std::string_view verb) const;

  int64_t steps_left_;
  size_t used_ = 0;
  size_t blocks_ = 0;
  Container* containers_ = nullptr;
  Object* dead_ = nullptr;
  uint32_t destroy_depth_ = 0;
  bool closed_ = false;
};

// A growing array of values on the heap. It moves them as bytes, which their counts do not notice.
class Values {
 public:
  explicit Values(Heap& heap) noexcept : heap_(&heap) {}
  Values(Heap& heap, std::span<const Value> items) : Values(heap) { append(items); }
  Values(Values&& other) noexcept
      : heap_(other.heap_),
        data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        capacity_(std::exchange(other.capacity_, 0)) {}
  Values& operator=(Values&&) = delete;
  ~Values() { clear(); }

  Heap& heap() const { return *heap_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Value* begin() const { return data_; }
  Value* end() const { return data_ + size_; }
  Value& operator[](size_t index) const { return data_[index]; }

  // Makes room for `count` more.
  void expect(size_t count) {
    if (count > capacity_ - size_) grow(count);
  }
  void push(Value value) {
    expect(1);
    new (data_ + size_++) Value(std::move(value));
  }
  // `items` may lie in this array only if there is room for them already.
  void append(std::span<const Value> items);
  void insert(size_t index, Value value);
  Value remove(size_t index);
  void reverse();
  void clear() noexcept;

 private:
  void grow(size_t count);

  Heap* heap_;
  Value* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Text under construction, within the limits.
class Text {
 public:
  explicit Text(Heap& heap) : heap(heap) {}
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
  ~Text() {
    if (data_ != local_.data()) heap.free(data_, capacity_);
  }

  Heap& heap;

  void operator+=(std::string_view text) {
    if (text.empty()) return;
    if (text.size() > capacity_ - size_) grow(text.size());
    std::memcpy(data_ + size_, text.data(), text.size());
    size_ += text.size();
  }
  void operator+=(char byte) {
    if (size_ == capacity_) grow(1);
    data_[size_++] = byte;
  }
  size_t size() const { return size_; }
  std::string_view view() const { return {data_, size_}; }

 private:
  void grow(size_t count);

  std::array<char, 96> local_;
  char* data_ = local_.data();
  size_t size_ = 0;
  size_t capacity_ = local_.size();
};

}  // namespace starlark
