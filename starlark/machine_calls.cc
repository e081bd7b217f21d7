// How arguments reach functions of every kind.
#include "starlark/compare.h"
#include "starlark/iterator.h"
#include "starlark/machine.h"
#include "starlark/table.h"

namespace starlark {
namespace {

constexpr size_t steps_per_call = 5;
// What the host does is unknown, and is seldom as cheap as a built-in.
constexpr size_t steps_per_native_call = 500;

[[noreturn]] void wrong_count(std::string_view name, size_t least, size_t most, size_t given) {
  const bool few = given < least;
  const std::string_view bound = few ? "at least " : "at most ";
  fail({name, ": too ", few ? "few" : "many", " positional arguments: expected ", least == most ? "" : bound,
        few ? least : most, ", got ", given});
}

[[noreturn]] void unknown_parameter(const Code& code, std::string_view name) {
  std::vector<std::string> known;
  known.reserve(code.parameters.size());
  for (const Value& parameter : code.parameters) known.emplace_back(text_of(parameter));
  fail({code.name, ": there is no parameter '", name, "'"}, suggestion(name, known));
}

void bind_named(Heap& heap, Code& code, const Arguments& arguments, Table* surplus) {
  const size_t count = code.parameters.size();
  for (size_t i = 0; i < arguments.names.size(); ++i) {
    const Value& name = arguments.names[i];
    const uint32_t hash = hash_of(heap, name);
    size_t at = 0;
    while (at < count &&
           (hash_of(heap, code.parameters[at]) != hash || !equal(heap, code.parameters[at], name)))
      ++at;
    heap.charge(at + 1);
    if (at < count) {
      if (!code.registers[at].is(Kind::Unbound)) fail({code.name, ": '", text_of(name), "' is given twice"});
      code.registers[at] = std::move(arguments.named[i]);
    } else if (surplus != nullptr) {
      surplus->set(name, std::move(arguments.named[i]));
    } else {
      unknown_parameter(code, text_of(name));
    }
  }
}

// All that is left once the first `bound` parameters have their arguments.
void bind_rest(Heap& heap, const Function& function, const Arguments& arguments, size_t bound) {
  Code& code = function.code;
  size_t next = code.parameters.size();
  if (code.has_args) {
    code.registers[next++] = tuple_of(heap, arguments.positional.subspan(bound));
  } else if (bound < arguments.positional.size()) {
    wrong_count(code.name, 0, code.positional, arguments.positional.size());
  }
  if (code.has_kwargs) code.registers[next] = make_dict(heap);
  bind_named(heap, code, arguments, code.has_kwargs ? &code.registers[next].get<Table>() : nullptr);

  for (size_t i = bound; i < code.parameters.size(); ++i) {
    if (!code.registers[i].is(Kind::Unbound)) continue;
    if (function.defaults[i].is(Kind::Unbound)) {
      fail({code.name, ": the argument '", text_of(code.parameters[i]), "' is missing"});
    }
    code.registers[i] = function.defaults[i];
  }
}

}  // namespace

Machine::Activation::Activation(Machine& machine, Code* code) : machine_(machine), code_(code) {
  if (machine.depth_ >= machine.heap.limits.call_depth) {
    fail({"calls and loads passed the limit of ", machine.heap.limits.call_depth, " levels of nesting"});
  }
  if (code != nullptr) {
    if (code->active) fail({code->name, " is called recursively"}, "Starlark has no recursion; use a loop");
    code->active = true;
    code->caller = std::exchange(machine.innermost_, code);
  }
  ++machine.depth_;
}

Machine::Activation::~Activation() {
  --machine_.depth_;
  if (code_ == nullptr) return;
  for (Value& value : code_->registers) value = Value::unbound();
  code_->active = false;
  machine_.innermost_ = code_->caller;
}

Value Machine::call_function(const Function& function, const Arguments& arguments) {
  Code& code = function.code;
  heap.charge(steps_per_call + code.registers.size() / 2);
  const Activation activation(*this, &code);
  const size_t given = arguments.positional.size();
  const size_t bound = std::min(given, code.positional);
  for (size_t i = 0; i < bound; ++i) code.registers[i] = std::move(arguments.positional[i]);
  if (bound != given || bound != code.parameters.size() || !arguments.names.empty() || code.has_args ||
      code.has_kwargs) {
    bind_rest(heap, function, arguments, bound);
  }
  for (size_t i = 0; i < function.cells.size(); ++i)
    code.registers[code.captures[i].inner] = function.cells[i];
  return run(code);
}

Value Machine::call_builtin(const Builtin& builtin, const Value* self, const Arguments& arguments) {
  const size_t given = arguments.positional.size();
  heap.charge(steps_per_call + given);
  if (!arguments.names.empty() && !builtin.takes_named) {
    fail({builtin.name, ": there is no parameter '", text_of(arguments.names[0]), "'"},
         "it takes its arguments by position");
  }
  if (given < builtin.least_positional || given > builtin.most_positional) {
    wrong_count(builtin.name, builtin.least_positional, builtin.most_positional, given);
  }
  return builtin.body(
      {*this, heap, builtin.name, self, arguments.positional, arguments.names, arguments.named});
}

Value Machine::call(const Value& callee, const Arguments& arguments) {
  switch (callee.kind()) {
    case Kind::Function:
      return call_function(callee.get<Function>(), arguments);
    case Kind::Builtin:
      return call_builtin(callee.builtin(), nullptr, arguments);
    case Kind::Method:
      return call_builtin(callee.get<Method>().builtin, &callee.get<Method>().self, arguments);
    case Kind::Native: {
      heap.charge(steps_per_native_call);
      const Activation activation(*this, nullptr);
      const Native& native = callee.get<Native>();
      return native.body(
          {*this, heap, native.name, nullptr, arguments.positional, arguments.names, arguments.named});
    }
    default:
      fail({"a value of type ", callee.type_name(), " cannot be called"});
  }
}

Value Machine::call_at(const CallSite& site, Value* registers, const Value& subject, const Builtin* method) {
  const std::span<Value> all(registers + site.first, site.registers);
  const Arguments arguments{all.first(site.positional), site.names,
                            all.subspan(site.positional, site.names.size())};
  Value result = site.has_args || site.has_kwargs ? call_spread(site, arguments, subject, method)
                 : method != nullptr              ? call_builtin(*method, &subject, arguments)
                                                  : call(subject, arguments);
  // A reference that lingered here would keep memory in use, and a string from growing in place.
  for (Value& argument : all) argument = Value();
  return result;
}

Value Machine::call_spread(const CallSite& site, const Arguments& fixed, const Value& subject,
                           const Builtin* method) {
  const Value* spread = fixed.named.data() + fixed.named.size();
  Values positional(heap, fixed.positional);
  Values names(heap, fixed.names);
  Values named(heap, fixed.named);
  if (site.has_args) extend(positional, *spread++);
  if (site.has_kwargs) {
    if (!spread->is(Kind::Dict)) fail({"the argument after ** must be a dict, not ", spread->type_name()});
    const auto& dict = spread->get<Table>();
    for (const Value& name : fixed.names) {
      if (dict.find(name) != nullptr) fail({"the argument '", text_of(name), "' is given twice"});
    }
    for (const Entry& entry : dict) {
      if (!entry.key.is(Kind::String))
        fail({"the keys after ** must be strings, not ", entry.key.type_name()});
      names.push(entry.key);
      named.push(entry.value);
    }
  }
  const Arguments arguments{positional, names, named};
  return method != nullptr ? call_builtin(*method, &subject, arguments) : call(subject, arguments);
}

}  // namespace starlark
