// A Starlark value: two words, which hold a number or a counted reference to an object.
// It belongs to the interpreter that made it, and is used by one thread at a time, like the interpreter.
// It may be destroyed after its interpreter, but lists, dicts, sets and structs are empty by then.
#pragma once

#include <any>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace starlark {

class Heap;
struct Builtin;

enum class Kind : uint8_t {
  Unbound,  // a variable before its first assignment; never leaves the evaluator
  None,
  Bool,
  Int,
  Float,
  Builtin,
  // From here on, a value refers to an object. The first five have methods.
  String,
  Bytes,
  List,
  Dict,
  Set,
  Tuple,
  BigInt,  // only for what does not fit an Int
  Range,
  Elems,
  Struct,
  Function,
  Method,
  Native,
  Opaque,
  Cell,  // a variable that an inner function uses; never leaves the evaluator
  Loop,  // the state of a `for`; never leaves the evaluator
};

struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  union {
    Heap* heap = nullptr;
    Object* next_dead;  // while it waits to be destroyed
  };
  size_t footprint = 0;
  uint32_t references = 1;
  bool frozen = false;
};

void destroy(Object* object) noexcept;

class Value {
 public:
  Value() = default;  // None
  static Value boolean(bool value) { return {Kind::Bool, value ? 1 : 0}; }
  static Value integer(int64_t value) { return {Kind::Int, value}; }
  static Value real(double value) { return {Kind::Float, std::bit_cast<int64_t>(value)}; }

  Value(const Value& other) noexcept : kind_(other.kind_), bits_(other.bits_) {
    if (is_object()) ++object()->references;
  }
  Value(Value&& other) noexcept : kind_(std::exchange(other.kind_, Kind::None)), bits_(other.bits_) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it counts up before it counts down
  [[gnu::always_inline]] Value& operator=(const Value& other) noexcept {
    if (other.is_object()) ++other.object()->references;
    replace(other.kind_, other.bits_);
    return *this;
  }
  [[gnu::always_inline]] Value& operator=(Value&& other) noexcept {
    replace(std::exchange(other.kind_, Kind::None), other.bits_);
    return *this;
  }
  [[gnu::always_inline]] ~Value() { release(kind_, bits_); }

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool is_none() const { return is(Kind::None); }
  bool is_callable() const;
  // What `bool(x)` and `type(x)` give.
  bool truth() const;
  std::string_view type_name() const;

  // Each is empty for a value of another type. A view lasts while the value does and is not changed.
  std::optional<bool> as_bool() const;
  std::optional<int64_t> as_int() const;
  std::optional<std::string_view> as_string() const;
  std::optional<std::string_view> as_bytes() const;
  std::optional<std::span<const Value>> as_sequence() const;  // a list or a tuple
  std::optional<std::vector<std::pair<Value, Value>>> as_dict() const;
  // Of a struct, or of a module that `evaluate` returned.
  std::optional<Value> field(std::string_view name) const;
  // Null unless this is an opaque value that holds a `Payload`.
  template <class Payload>
  Payload* payload() const {
    return std::any_cast<Payload>(any_payload());
  }

  // The rest is for the evaluator, which has looked at the kind already.
  static Value unbound() { return {Kind::Unbound, 0}; }
  static Value of(const Builtin& builtin) { return {Kind::Builtin, reinterpret_cast<intptr_t>(&builtin)}; }
  // Takes over one reference.
  static Value adopt(Kind kind, Object* object) { return {kind, reinterpret_cast<intptr_t>(object)}; }

  bool is_object() const { return kind_ >= Kind::String; }
  bool identical(const Value& other) const { return kind_ == other.kind_ && bits_ == other.bits_; }
  int64_t bits() const { return bits_; }
  double number() const { return std::bit_cast<double>(bits_); }
  const Builtin& builtin() const { return *reinterpret_cast<const Builtin*>(bits_); }
  Object* object() const { return reinterpret_cast<Object*>(bits_); }
  template <class Type>
  Type& get() const {
    return *static_cast<Type*>(object());
  }

 private:
  Value(Kind kind, int64_t bits) : kind_(kind), bits_(bits) {}
  std::any* any_payload() const;

  [[gnu::always_inline]] static void release(Kind kind, int64_t bits) noexcept {
    if (kind < Kind::String) return;
    auto* object = reinterpret_cast<Object*>(bits);
    if (--object->references == 0) destroy(object);
  }
  // The old value goes last, since it may be what keeps the new one's source alive.
  [[gnu::always_inline]] void replace(Kind kind, int64_t bits) noexcept {
    release(std::exchange(kind_, kind), std::exchange(bits_, bits));
  }

  Kind kind_ = Kind::None;
  int64_t bits_ = 0;
};

}  // namespace starlark
