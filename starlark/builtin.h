// The tables of built-in functions and methods, and what their bodies use to check arguments.
// A new built-in is a function and a row. The rows are constant, so all interpreters share them.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "starlark/call.h"
#include "starlark/error.h"
#include "starlark/value.h"

namespace starlark {

struct Builtin {
  static constexpr size_t any = SIZE_MAX;

  std::string_view name;
  Value (*body)(const Call&);
  // Checked before the body runs.
  size_t least_positional = 0;
  size_t most_positional = 0;
  bool takes_named = false;
};

std::span<const Builtin> value_functions();
std::span<const Builtin> sequence_functions();
std::span<const Builtin> json_functions();

std::span<const Builtin> string_search_methods();
std::span<const Builtin> string_text_methods();
std::span<const Builtin> bytes_methods();
std::span<const Builtin> list_methods();
std::span<const Builtin> dict_methods();
std::span<const Builtin> set_methods();

// A name after a dot, with the method that it names for each kind, so that a call searches nothing.
struct Attribute {
  Value name;
  std::array<const Builtin*, 5> methods{};

  const Builtin* method_for(const Value& receiver) const {
    const size_t index = static_cast<size_t>(receiver.kind()) - static_cast<size_t>(Kind::String);
    return index < methods.size() ? methods[index] : nullptr;
  }
};

Attribute attribute_named(Value name);
// The field or the bound method; nullopt if there is none.
std::optional<Value> find_attribute(Heap& heap, const Value& object, const Attribute& attribute);
Value get_attribute(Heap& heap, const Value& object, const Attribute& attribute);
// Sorted.
std::vector<std::string> attribute_names(const Value& object);

[[noreturn]] void wrong_argument(const Call& call, size_t index, std::string_view wanted);
// None if it is absent.
inline Value argument_or_none(const Call& call, size_t index) {
  return index < call.positional.size() ? call.positional[index] : Value();
}
std::string_view string_argument(const Call& call, size_t index);
// A big one is clamped to 64 bits.
int64_t int_argument(const Call& call, size_t index);
const Value& iterable_argument(const Call& call, size_t index);

// The call without its positional arguments, for `unpack` to take the named ones.
inline Call named_part(Call call) {
  call.positional = {};
  return call;
}

}  // namespace starlark
