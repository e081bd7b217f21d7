#include "starlark/call.h"

#include "starlark/machine.h"
#include "starlark/table.h"

namespace starlark {
namespace {

// Converts one argument to the type of its variable.
struct Converter {
  const Call& call;
  std::string_view parameter;
  const Value& value;
  size_t copied = 0;

  [[noreturn]] void refuse(std::string_view wanted, std::string_view help = {}) const {
    call.fail(concatenate({"'", parameter, "' must be ", wanted, ", not ", value.type_name()}), help);
  }

  // A short list can hold one long string many times.
  std::string copy(const Value& string) {
    const size_t bytes = sizeof(std::string) + text_of(string).size();
    copied = call.heap.require(copied + bytes);
    call.heap.charge(bytes / 2);
    return std::string(text_of(string));
  }

  void operator()(Value* variable) const { *variable = value; }

  void operator()(bool* variable) const {
    if (!value.is(Kind::Bool)) refuse("True or False");
    *variable = value.truth();
  }

  void operator()(int64_t* variable) const {
    if (value.is(Kind::BigInt)) call.fail(concatenate({"'", parameter, "' must fit in 64 bits"}));
    if (!value.is(Kind::Int)) refuse("an int");
    *variable = value.bits();
  }

  void operator()(std::string* variable) {
    if (!value.is(Kind::String)) refuse("a string");
    *variable = copy(value);
  }

  void operator()(std::optional<std::string>* variable) { (*this)(&variable->emplace()); }

  void operator()(std::vector<std::string>* variable) {
    if (!has_items(value)) refuse("a list of strings", value.is(Kind::String) ? "put it in brackets" : "");
    variable->clear();
    for (const Value& item : items_of(value)) {
      if (!item.is(Kind::String)) {
        call.fail(concatenate({"'", parameter, "' must be a list of strings, but item ", variable->size(),
                               " is of type ", item.type_name()}));
      }
      variable->push_back(copy(item));
    }
  }

  void operator()(std::vector<Value>* variable) const {
    if (!has_items(value)) refuse("a list");
    const std::span<const Value> items = items_of(value);
    call.heap.charge(2 * items.size());
    variable->assign(items.begin(), items.end());
  }

  void operator()(StringPairs* variable) {
    if (!value.is(Kind::Dict)) refuse("a dict of strings");
    variable->clear();
    for (const Entry& entry : value.get<Table>()) {
      if (!entry.key.is(Kind::String) || !entry.value.is(Kind::String)) {
        call.fail(concatenate({"'", parameter, "' must be a dict of strings, but it maps ",
                               entry.key.type_name(), " to ", entry.value.type_name()}));
      }
      variable->emplace_back(copy(entry.key), copy(entry.value));
    }
  }
};

void check_name(const Call& call, std::string_view name, std::span<const Parameter> parameters) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].name != name) continue;
    if (i < call.positional.size()) call.fail(concatenate({"'", name, "' is given twice"}));
    return;
  }
  std::vector<std::string> known;
  known.reserve(parameters.size());
  for (const Parameter& parameter : parameters) known.emplace_back(parameter.name);
  call.fail(concatenate({"there is no parameter '", name, "'"}), suggestion(name, known));
}

}  // namespace

void Call::unpack(std::initializer_list<Parameter> parameters, size_t most_positional) const {
  most_positional = std::min(most_positional, parameters.size());
  if (positional.size() > most_positional) {
    fail(concatenate(
        {"too many positional arguments: expected at most ", most_positional, ", got ", positional.size()}));
  }
  for (const Value& given : names) check_name(*this, text_of(given), parameters);

  size_t index = 0;
  for (const Parameter& parameter : parameters) {
    const Value* value = index < positional.size() ? &positional[index] : nullptr;
    ++index;
    for (size_t i = 0; i < names.size(); ++i) {
      if (text_of(names[i]) == parameter.name) value = &named[i];
    }
    if (value == nullptr && parameter.is_required)
      fail(concatenate({"the argument '", parameter.name, "' is missing"}));
    if (value != nullptr && (parameter.is_required || !value->is_none())) {
      std::visit(Converter{*this, parameter.name, *value}, parameter.variable);
    }
  }
}

Interpreter& Call::interpreter() const { return machine.interpreter; }

base::Span Call::span() const { return machine.span(); }

std::vector<base::Span> Call::stack() const { return machine.stack(); }

void Call::charge(size_t steps) const { heap.charge(std::min<size_t>(steps, INT64_MAX / 4)); }

void Call::fail(std::string_view message, std::string_view help) const {
  starlark::fail({name, ": ", message}, help);
}

}  // namespace starlark
