#include "starlark/universe.h"

#include "starlark/builtin.h"
#include "starlark/objects.h"
#include "starlark/table.h"

namespace starlark {
namespace {

constexpr std::array function_tables = {value_functions, sequence_functions};

Value make_json_module(Heap& heap) {
  Values names(heap);
  Values functions(heap);
  for (const Builtin& function : json_functions()) {
    names.push(make_string(heap, function.name.substr(function.name.find('.') + 1)));
    functions.push(Value::of(function));
  }
  return make_struct(heap, "module", names, functions);
}

}  // namespace

std::optional<Value> Universe::find(std::string_view name) {
  for (size_t i = declared_.size(); i-- > 0;) {
    if (declared_[i].first == name) return declared_[i].second;
  }
  if (name == "None") return Value();
  if (name == "True" || name == "False") return Value::boolean(name == "True");
  if (name == "json") return declared_.emplace_back(name, make_json_module(heap_)).second;
  for (const auto table : function_tables) {
    for (const Builtin& function : table()) {
      if (function.name == name) return Value::of(function);
    }
  }
  return std::nullopt;
}

std::vector<std::string> Universe::names() const {
  std::vector<std::string> names = {"None", "True", "False", "json"};
  for (const auto& entry : declared_) names.push_back(entry.first);
  for (const auto table : function_tables) {
    for (const Builtin& function : table()) names.emplace_back(function.name);
  }
  return names;
}

}  // namespace starlark
