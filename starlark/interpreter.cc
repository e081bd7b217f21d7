#include "starlark/interpreter.h"

#include "starlark/machine.h"
#include "starlark/repr.h"
#include "starlark/table.h"

namespace starlark {
namespace {

// Work that the host starts has the whole limit of steps, and leaves the whole limit for making values.
// Work that a native function starts is part of the script's.
class Budget {
 public:
  explicit Budget(Machine& machine) : machine_(machine) { refill(); }
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget() { refill(); }

 private:
  void refill() {
    if (machine_.idle()) machine_.heap.refill_steps();
  }
  Machine& machine_;
};

struct Columns {
  Columns(Heap& heap, const Fields& fields) : names(heap), values(heap) {
    for (const auto& [name, value] : fields) {
      names.push(make_string(heap, name));
      values.push(value);
    }
  }
  Values names;
  Values values;
};

}  // namespace

Interpreter::Interpreter(Options options) : machine_(std::make_unique<Machine>(*this, std::move(options))) {}

Interpreter::~Interpreter() = default;

void Interpreter::predeclare(std::string name, Value value) {
  freeze(value);
  machine_->universe.declare(std::move(name), std::move(value));
}

Value Interpreter::evaluate(const Source& source) {
  const Budget budget(*machine_);
  return machine_->evaluate(source);
}

Value Interpreter::call(const Value& function, std::vector<Value> positional, const Fields& named) {
  const Budget budget(*machine_);
  Columns columns(machine_->heap, named);
  try {
    return machine_->call(function, {positional, columns.names, columns.values});
  } catch (const base::Error& error) {
    if (error.diagnostic().span || !machine_->idle() || !function.is(Kind::Function)) throw;
    // The arguments do not fit, and the call has no place in a script: show the definition.
    const Code& code = function.get<Function>().code;
    base::Diagnostic diagnostic = error.diagnostic();
    diagnostic.span = code.at.in(code.module->file);
    throw base::Error(std::move(diagnostic));
  }
}

Value Interpreter::string(std::string_view text) { return make_string(machine_->heap, text); }

Value Interpreter::bytes(std::string_view data) { return make_bytes(machine_->heap, data); }

Value Interpreter::list(const std::vector<Value>& items) { return make_list(Values(machine_->heap, items)); }

Value Interpreter::strings(const std::vector<std::string>& items) {
  Values values(machine_->heap);
  for (const std::string& item : items) values.push(string(item));
  return make_list(std::move(values));
}

Value Interpreter::tuple(const std::vector<Value>& items) { return tuple_of(machine_->heap, items); }

Value Interpreter::dict(const std::vector<std::pair<Value, Value>>& entries) {
  Value result = make_dict(machine_->heap);
  for (const auto& [key, value] : entries) result.get<Table>().set(key, value);
  return result;
}

Value Interpreter::string_dict(const StringPairs& entries) {
  Value result = make_dict(machine_->heap);
  for (const auto& [key, value] : entries) result.get<Table>().set(string(key), string(value));
  return result;
}

Value Interpreter::structure(const Fields& fields, std::string type_name) {
  const Columns columns(machine_->heap, fields);
  return make_struct(machine_->heap, std::move(type_name), columns.names, columns.values);
}

Value Interpreter::function(std::string name, NativeFunction body) {
  Heap& heap = machine_->heap;
  return heap.make<Native>(Kind::Native, 0, heap, std::move(name), std::move(body));
}

Value Interpreter::opaque(std::string type_name, std::any payload) {
  Heap& heap = machine_->heap;
  return heap.make<Opaque>(Kind::Opaque, 0, heap, std::move(type_name), std::move(payload));
}

std::string Interpreter::str(const Value& value) {
  const Budget budget(*machine_);
  Text text(machine_->heap);
  append_str(text, value);
  return std::string(text.view());
}

std::string Interpreter::repr(const Value& value) {
  const Budget budget(*machine_);
  Text text(machine_->heap);
  append_repr(text, value);
  return std::string(text.view());
}

}  // namespace starlark
