// The built-in functions that convert, inspect or show a single value.
#include <cmath>

#include "starlark/builtin.h"
#include "starlark/iterator.h"
#include "starlark/machine.h"
#include "starlark/number.h"
#include "starlark/repr.h"
#include "starlark/table.h"
#include "starlark/unicode.h"

namespace starlark {
namespace {

Value absolute(const Call& call) {
  const Value& number = call.positional[0];
  if (number.is(Kind::Float)) return Value::real(std::fabs(number.number()));
  if (!is_int(number)) wrong_argument(call, 0, "a number");
  return clamp_int(number) < 0 ? negate(call.heap, number) : number;
}

Value to_bool(const Call& call) { return Value::boolean(argument_or_none(call, 0).truth()); }

Value to_bytes(const Call& call) {
  const Value& source = call.positional[0];
  if (source.is(Kind::Bytes)) return source;
  Text out(call.heap);
  if (source.is(Kind::String)) {
    append_valid(out, text_of(source));
  } else {
    if (!is_iterable(source)) wrong_argument(call, 0, "a string, a bytes or an iterable of ints");
    Iterator iterator(call.heap, source);
    for (Value item; iterator.next(item);) {
      call.heap.charge(2);
      if (!item.is(Kind::Int) || item.bits() < 0 || item.bits() > 255) {
        call.fail(concatenate({brief(call.heap, item), " is not an int from 0 to 255"}));
      }
      out += static_cast<char>(item.bits());
    }
  }
  return make_bytes(call.heap, out.view());
}

Value to_real(const Call& call) {
  if (call.positional.empty()) return Value::real(0);
  const Value& source = call.positional[0];
  if (source.is(Kind::Bool)) return Value::real(source.truth() ? 1 : 0);
  if (is_number(source)) return Value::real(to_float(call.heap, source));
  if (!source.is(Kind::String)) wrong_argument(call, 0, "a number, a bool or a string");
  call.heap.charge(20 + text_of(source).size());
  if (const auto number = parse_float(text_of(source))) return Value::real(*number);
  call.fail(concatenate({brief(call.heap, source), " is not a number that a float can hold"}));
}

Value to_int(const Call& call) {
  Value source = call.positional[0];
  int64_t base = 10;
  if (call.positional.size() + call.names.size() > 1) {
    call.unpack({required("x", source), required("base", base)});
    if (!source.is(Kind::String)) call.fail("only a string can have a base");
    if (base != 0 && (base < 2 || base > 36)) call.fail("the base must be 0, or from 2 to 36");
  }
  if (is_int(source)) return source;
  if (source.is(Kind::Bool)) return Value::integer(source.bits());
  if (source.is(Kind::Float)) return truncate(call.heap, source.number());
  if (!source.is(Kind::String)) wrong_argument(call, 0, "a number, a bool or a string");
  if (auto number = parse_int(call.heap, text_of(source), static_cast<int>(base))) return std::move(*number);
  call.fail(concatenate({brief(call.heap, source), " is not an integer in base ", base}));
}

Value to_str(const Call& call) {
  if (call.positional[0].is(Kind::String)) return call.positional[0];
  Text out(call.heap);
  append_str(out, call.positional[0]);
  return make_string(out);
}

Value to_repr(const Call& call) {
  Text out(call.heap);
  append_repr(out, call.positional[0]);
  return make_string(out);
}

Value to_struct(const Call& call) { return make_struct(call.heap, "struct", call.names, call.named); }

Value type(const Call& call) { return make_string(call.heap, call.positional[0].type_name()); }

Value dir(const Call& call) {
  Values names(call.heap);
  for (const std::string& name : attribute_names(call.positional[0]))
    names.push(make_string(call.heap, name));
  call.heap.charge(30 * names.size());
  return make_list(std::move(names));
}

Attribute attribute_argument(const Call& call) {
  string_argument(call, 1);
  call.heap.charge(50);
  return attribute_named(call.positional[1]);
}

Value getattr(const Call& call) {
  if (call.positional.size() == 2)
    return get_attribute(call.heap, call.positional[0], attribute_argument(call));
  return find_attribute(call.heap, call.positional[0], attribute_argument(call)).value_or(call.positional[2]);
}

Value hasattr(const Call& call) {
  return Value::boolean(find_attribute(call.heap, call.positional[0], attribute_argument(call)).has_value());
}

// The specification fixes both functions: FNV-1a for bytes, and Java's, over UTF-16, for strings.
Value hash(const Call& call) {
  if (!has_text(call.positional[0])) wrong_argument(call, 0, "a string or a bytes");
  std::string_view text = text_of(call.positional[0]);
  call.heap.charge(text.size());
  if (call.positional[0].is(Kind::Bytes)) {
    uint32_t state = 2166136261;
    for (const char byte : text) state = (state ^ static_cast<uint8_t>(byte)) * 16777619;
    return Value::integer(state);
  }
  uint32_t state = 0;
  while (!text.empty()) {
    const Point point = first_point(text);
    text.remove_prefix(point.size);
    uint32_t unit = point.code == invalid_point ? replacement_point : point.code;
    if (unit > 0xffff) {
      state = state * 31 + 0xd800 + ((unit - 0x10000) >> 10);
      unit = 0xdc00 + (unit & 0x3ff);
    }
    state = state * 31 + unit;
  }
  return Value::integer(static_cast<int32_t>(state));
}

void append_arguments(Text& out, const Call& call) {
  std::string separator = " ";
  named_part(call).unpack({optional("sep", separator)});
  for (size_t i = 0; i < call.positional.size(); ++i) {
    if (i != 0) out += separator;
    append_str(out, call.positional[i]);
  }
}

Value print(const Call& call) {
  Text line(call.heap);
  append_arguments(line, call);
  // Output is slow, and a script that prints for ever should stop before it has filled a disk.
  call.heap.charge(1000 + 4 * line.size());
  if (call.machine.options.print) call.machine.options.print(line.view());
  return {};
}

Value stop(const Call& call) {
  Text message(call.heap);
  append_arguments(message, call);
  fail({message.size() != 0 ? message.view() : "the script called fail"});
}

constexpr Builtin functions[] = {
    {"abs", absolute, 1, 1},
    {"bool", to_bool, 0, 1},
    {"bytes", to_bytes, 1, 1},
    {"dir", dir, 1, 1},
    {"fail", stop, 0, Builtin::any, true},
    {"float", to_real, 0, 1},
    {"getattr", getattr, 2, 3},
    {"hasattr", hasattr, 2, 2},
    {"hash", hash, 1, 1},
    {"int", to_int, 1, 2, true},
    {"print", print, 0, Builtin::any, true},
    {"repr", to_repr, 1, 1},
    {"str", to_str, 1, 1},
    {"struct", to_struct, 0, 0, true},
    {"type", type, 1, 1},
};

}  // namespace

std::span<const Builtin> value_functions() { return functions; }

}  // namespace starlark
