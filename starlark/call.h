// What a function written in C++ sees of the call that it serves. Nothing in it outlasts the call.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/diagnostic.h"
#include "starlark/value.h"

namespace starlark {

class Interpreter;
class Machine;

// A dict of strings, in its order.
using StringPairs = std::vector<std::pair<std::string, std::string>>;

// A parameter for `Call::unpack`. The type of the variable says what the argument must be. A vector takes
// a list or a tuple, and a Value anything.
struct Parameter {
  std::string_view name;
  std::variant<Value*, bool*, int64_t*, std::string*, std::optional<std::string>*, std::vector<std::string>*,
               std::vector<Value>*, StringPairs*>
      variable;
  bool is_required = false;
};

template <class Type>
Parameter required(std::string_view name, Type& variable) {
  return {name, &variable, true};
}

// If the argument is absent or None, the variable keeps its value.
template <class Type>
Parameter optional(std::string_view name, Type& variable) {
  return {name, &variable, false};
}

struct Call {
  Machine& machine;
  Heap& heap;
  std::string_view name;  // of the function
  const Value* self;      // the receiver of a built-in method
  std::span<const Value> positional;
  std::span<const Value> names;  // of the named arguments: strings, all different
  std::span<const Value> named;  // their values

  // Fills the variables, or fails for an argument that is missing, unknown, given twice or of the wrong
  // type. All but the first `most_positional` parameters can be given only by name.
  void unpack(std::initializer_list<Parameter> parameters, size_t most_positional = SIZE_MAX) const;

  Interpreter& interpreter() const;
  // Where the script made this call. It has no file if the host made it.
  base::Span span() const;
  // That span, and then those of the calls and loads that led to it.
  std::vector<base::Span> stack() const;

  // Counts the function's own work against the limit on steps.
  void charge(size_t steps) const;
  // Throws a BLD0002 error that starts with the function's name.
  [[noreturn]] void fail(std::string_view message, std::string_view help = {}) const;
};

}  // namespace starlark
