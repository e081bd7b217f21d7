#include "starlark/builtin.h"

#include <algorithm>

#include "starlark/iterator.h"
#include "starlark/number.h"
#include "starlark/table.h"

namespace starlark {
namespace {

struct MethodTable {
  Kind kind;
  std::span<const Builtin> (*rows)();
};

constexpr MethodTable method_tables[] = {
    {Kind::String, string_search_methods},
    {Kind::String, string_text_methods},
    {Kind::Bytes, bytes_methods},
    {Kind::List, list_methods},
    {Kind::Dict, dict_methods},
    {Kind::Set, set_methods},
};

}  // namespace

Attribute attribute_named(Value name) {
  Attribute attribute{std::move(name)};
  const std::string_view text = text_of(attribute.name);
  for (const MethodTable& table : method_tables) {
    for (const Builtin& method : table.rows()) {
      if (method.name != text) continue;
      attribute.methods[static_cast<size_t>(table.kind) - static_cast<size_t>(Kind::String)] = &method;
    }
  }
  return attribute;
}

std::optional<Value> find_attribute(Heap& heap, const Value& object, const Attribute& attribute) {
  if (object.is(Kind::Struct)) {
    if (const Entry* field = object.get<Table>().find(attribute.name)) return field->value;
  } else if (const Builtin* method = attribute.method_for(object)) {
    return heap.make<Method>(Kind::Method, 0, heap, *method, object);
  }
  return std::nullopt;
}

Value get_attribute(Heap& heap, const Value& object, const Attribute& attribute) {
  if (auto value = find_attribute(heap, object, attribute)) return std::move(*value);
  const std::string_view name = text_of(attribute.name);
  fail({object.type_name(), " has no field or method '", name, "'"},
       suggestion(name, attribute_names(object)));
}

std::vector<std::string> attribute_names(const Value& object) {
  std::vector<std::string> names;
  if (object.is(Kind::Struct)) {
    for (const Entry& field : object.get<Table>()) names.emplace_back(text_of(field.key));
    return names;
  }
  for (const MethodTable& table : method_tables) {
    if (!object.is(table.kind)) continue;
    for (const Builtin& method : table.rows()) names.emplace_back(method.name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

void wrong_argument(const Call& call, size_t index, std::string_view wanted) {
  fail({call.name, ": argument ", index + 1, " must be ", wanted, ", not ",
        call.positional[index].type_name()});
}

std::string_view string_argument(const Call& call, size_t index) {
  if (!call.positional[index].is(Kind::String)) wrong_argument(call, index, "a string");
  return text_of(call.positional[index]);
}

int64_t int_argument(const Call& call, size_t index) {
  if (!is_int(call.positional[index])) wrong_argument(call, index, "an int");
  return clamp_int(call.positional[index]);
}

const Value& iterable_argument(const Call& call, size_t index) {
  if (!is_iterable(call.positional[index])) wrong_argument(call, index, "iterable");
  return call.positional[index];
}

}  // namespace starlark
