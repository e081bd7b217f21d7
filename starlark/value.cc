#include "starlark/value.h"

#include "starlark/objects.h"
#include "starlark/table.h"

namespace starlark {

bool Value::is_callable() const {
  return is(Kind::Builtin) || is(Kind::Function) || is(Kind::Method) || is(Kind::Native);
}

bool Value::truth() const {
  switch (kind_) {
    case Kind::None:
      return false;
    case Kind::Bool:
    case Kind::Int:
      return bits_ != 0;
    case Kind::Float:
      return number() != 0;
    case Kind::String:
    case Kind::Bytes:
      return get<String>().size != 0;
    case Kind::List:
    case Kind::Tuple:
      return !items_of(*this).empty();
    case Kind::Dict:
    case Kind::Set:
      return get<Table>().size() != 0;
    case Kind::Range:
      return get<Range>().size != 0;
    default:
      return true;
  }
}

std::string_view Value::type_name() const {
  switch (kind_) {
    case Kind::None:
      return "NoneType";
    case Kind::Bool:
      return "bool";
    case Kind::Int:
    case Kind::BigInt:
      return "int";
    case Kind::Float:
      return "float";
    case Kind::String:
      return "string";
    case Kind::Bytes:
      return "bytes";
    case Kind::List:
      return "list";
    case Kind::Dict:
      return "dict";
    case Kind::Set:
      return "set";
    case Kind::Tuple:
      return "tuple";
    case Kind::Range:
      return "range";
    case Kind::Elems:
      return get<Elems>().text.is(Kind::String) ? "string.elems" : "bytes.elems";
    case Kind::Struct:
      return get<Struct>().type_name;
    case Kind::Function:
      return "function";
    case Kind::Builtin:
    case Kind::Method:
    case Kind::Native:
      return "builtin_function_or_method";
    case Kind::Opaque:
      return get<Opaque>().type_name;
    default:
      return "internal";
  }
}

std::optional<bool> Value::as_bool() const {
  if (!is(Kind::Bool)) return std::nullopt;
  return bits_ != 0;
}

std::optional<int64_t> Value::as_int() const {
  if (!is(Kind::Int)) return std::nullopt;
  return bits_;
}

std::optional<std::string_view> Value::as_string() const {
  if (!is(Kind::String)) return std::nullopt;
  return text_of(*this);
}

std::optional<std::string_view> Value::as_bytes() const {
  if (!is(Kind::Bytes)) return std::nullopt;
  return text_of(*this);
}

std::optional<std::span<const Value>> Value::as_sequence() const {
  if (!has_items(*this)) return std::nullopt;
  return items_of(*this);
}

std::optional<std::vector<std::pair<Value, Value>>> Value::as_dict() const {
  if (!is(Kind::Dict)) return std::nullopt;
  std::vector<std::pair<Value, Value>> pairs;
  for (const Entry& entry : get<Table>()) pairs.emplace_back(entry.key, entry.value);
  return pairs;
}

std::optional<Value> Value::field(std::string_view name) const {
  if (!is(Kind::Struct)) return std::nullopt;
  for (const Entry& entry : get<Table>()) {
    if (text_of(entry.key) == name) return entry.value;
  }
  return std::nullopt;
}

std::any* Value::any_payload() const { return is(Kind::Opaque) ? &get<Opaque>().payload : nullptr; }

}  // namespace starlark
