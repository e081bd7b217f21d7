#include "starlark/machine.h"

#include "starlark/compare.h"
#include "starlark/indexing.h"
#include "starlark/iterator.h"
#include "starlark/operations.h"
#include "starlark/repr.h"
#include "starlark/table.h"

namespace starlark {
namespace {

[[gnu::always_inline]] inline bool both_small(const Value& a, const Value& b) {
  return a.is(Kind::Int) && b.is(Kind::Int);
}

[[gnu::always_inline]] inline bool truth(const Value& value) {
  return value.is(Kind::Bool) ? value.bits() != 0 : value.truth();
}

[[noreturn]] void fail_unbound(const Value& name) {
  fail({"'", text_of(name), "' is used before it is assigned"});
}

[[gnu::always_inline]] inline void check_bound(const Value& value, const Value& name) {
  if (value.is(Kind::Unbound)) fail_unbound(name);
}

// The general case of every arithmetic instruction.
void operate(Heap& heap, const Instruction& at, Value* r) {
  const Value& left = r[at.b];
  const Value& right = r[at.c];
  if (left.is(Kind::Float) && right.is(Kind::Float) && at.op <= Operator::Multiply) {
    const double a = left.number();
    const double b = right.number();
    r[at.a] = Value::real(at.op == Operator::Add ? a + b : at.op == Operator::Subtract ? a - b : a * b);
  } else if (at.op != Operator::Add || at.a != at.b || !append_in_place(heap, r[at.a], right)) {
    r[at.a] = at.flag ? augment(heap, at.op, left, right) : binary(heap, at.op, left, right);
  }
}

Value take_list(Heap& heap, std::span<Value> registers) {
  Values items(heap);
  items.expect(registers.size());
  for (Value& item : registers) items.push(std::move(item));
  return make_list(std::move(items));
}

Value take_tuple(Heap& heap, std::span<Value> registers) {
  Value tuple = make_blank_tuple(heap, registers.size());
  std::move(registers.begin(), registers.end(), tuple.get<Tuple>().items().begin());
  return tuple;
}

void insert(Heap& heap, Table& dict, const Value& key, const Value& value, bool must_be_new) {
  const size_t size = dict.size();
  dict.set(key, value);
  if (must_be_new && dict.size() == size) fail({"the key ", brief(heap, key), " is given twice"});
}

Value import_global(const Value& module, const Value& name) {
  if (const Entry* global = module.get<Table>().find(name)) return global->value;
  fail({"the loaded file does not define '", text_of(name), "'"},
       suggestion(text_of(name), attribute_names(module)));
}

base::Span span_of(const Code& code) {
  return code.positions[code.current - code.instructions.data()].in(code.module->file);
}

}  // namespace

Machine::Machine(Interpreter& interpreter, Options options)
    : owned_heap_(new Heap(options.limits)),
      heap(*owned_heap_),
      interpreter(interpreter),
      options(std::move(options)),
      universe(heap) {}

base::Span Machine::span() const { return innermost_ != nullptr ? span_of(*innermost_) : base::Span{}; }

std::vector<base::Span> Machine::stack() const {
  std::vector<base::Span> spans;
  for (const Code* code = innermost_; code != nullptr; code = code->caller) spans.push_back(span_of(*code));
  return spans;
}

std::string Machine::stack_note(std::string_view subject, std::string_view verb, const Code& caller) {
  const base::Span from = span_of(caller);
  return concatenate({"in ", subject, ", ", verb, " from ", from.file, ":", from.line, ":", from.column});
}

void Machine::add_stack(base::Diagnostic& diagnostic) const {
  for (const Code* code = innermost_; code != nullptr && code->caller != nullptr; code = code->caller) {
    diagnostic.notes.push_back(code->name.empty() ? stack_note(code->module->file, "loaded", *code->caller)
                                                  : stack_note(code->name, "called", *code->caller));
  }
}

Value Machine::make_function(Code& code, Value* registers, Value* defaults) {
  Values all_defaults(heap);
  for (const bool has_default : code.has_default) {
    all_defaults.push(has_default ? std::move(*defaults++) : Value::unbound());
  }
  Values cells(heap);
  for (const Code::Capture& capture : code.captures) cells.push(registers[capture.outer]);
  return heap.make<Function>(Kind::Function, 0, code, std::move(all_defaults), std::move(cells));
}

Value Machine::run(Code& code) try {
  Value* const r = code.registers.data();
  Value* const globals = code.module->globals.data();
  const Instruction* const first = code.instructions.data();
  // Instructions are counted here, and charged at the end of a loop's round and of the call. Between those
  // the code only goes forward.
  size_t executed = 0;

  for (const Instruction* next = first;;) {
    const Instruction& at = *next++;
    code.current = &at;
    ++executed;
    int64_t result = 0;
    switch (at.code) {
      case Opcode::Copy:
        r[at.a] = r[at.b];
        break;
      case Opcode::Move:
        r[at.a] = std::move(r[at.b]);
        break;
      case Opcode::Unbind:
        r[at.a] = Value::unbound();
        break;
      case Opcode::CheckBound:
        check_bound(r[at.a], r[at.c]);
        break;
      case Opcode::GetGlobal:
        check_bound(r[at.a] = globals[at.b], r[at.c]);
        break;
      case Opcode::SetGlobal:
        globals[at.a] = r[at.b];
        break;
      case Opcode::MakeCell:
        r[at.a] = heap.make<Cell>(Kind::Cell, 0, heap, r[at.a]);
        break;
      case Opcode::GetCell:
        check_bound(r[at.a] = r[at.b].get<Cell>().value, r[at.c]);
        break;
      case Opcode::SetCell:
        r[at.a].get<Cell>().value = r[at.b];
        break;

      case Opcode::Add:
        if (both_small(r[at.b], r[at.c]) &&
            !__builtin_add_overflow(r[at.b].bits(), r[at.c].bits(), &result)) {
          r[at.a] = Value::integer(result);
        } else {
          operate(heap, at, r);
        }
        break;
      case Opcode::Subtract:
        if (both_small(r[at.b], r[at.c]) &&
            !__builtin_sub_overflow(r[at.b].bits(), r[at.c].bits(), &result)) {
          r[at.a] = Value::integer(result);
        } else {
          operate(heap, at, r);
        }
        break;
      case Opcode::Multiply:
        if (both_small(r[at.b], r[at.c]) &&
            !__builtin_mul_overflow(r[at.b].bits(), r[at.c].bits(), &result)) {
          r[at.a] = Value::integer(result);
        } else {
          operate(heap, at, r);
        }
        break;
      case Opcode::FloorDivide:
      case Opcode::Remainder:
        if (both_small(r[at.b], r[at.c]) && r[at.b].bits() >= 0 && r[at.c].bits() > 0) {
          const uint64_t dividend = r[at.b].bits();
          const uint64_t divisor = r[at.c].bits();
          r[at.a] = Value::integer(at.code == Opcode::Remainder ? dividend % divisor : dividend / divisor);
        } else {
          operate(heap, at, r);
        }
        break;
      case Opcode::BitAnd:
        if (both_small(r[at.b], r[at.c])) {
          r[at.a] = Value::integer(r[at.b].bits() & r[at.c].bits());
          break;
        }
        [[fallthrough]];
      case Opcode::Binary:
        operate(heap, at, r);
        break;
      case Opcode::Unary:
        r[at.a] = unary(heap, at.op, r[at.b]);
        break;
      case Opcode::Not:
        r[at.a] = Value::boolean(!truth(r[at.b]));
        break;

      case Opcode::Jump:
        next = first + at.c;
        break;
      case Opcode::JumpIf:
        if (truth(r[at.a]) == at.flag) next = first + at.c;
        break;
      case Opcode::JumpIfEqual:
        if (equal(heap, r[at.a], r[at.b]) == at.flag) next = first + at.c;
        break;
      case Opcode::JumpIfOrdered: {
        const bool small = both_small(r[at.a], r[at.b]);
        const int64_t left = small ? r[at.a].bits() : compare(heap, r[at.a], r[at.b]);
        const int64_t right = small ? r[at.b].bits() : 0;
        if ((at.op == Operator::Less ? left < right : left > right) == at.flag) next = first + at.c;
        break;
      }
      case Opcode::JumpIfIn:
        if (contains(heap, r[at.b], r[at.a]) == at.flag) next = first + at.c;
        break;
      case Opcode::Next:
        heap.charge(std::exchange(executed, 0));
        if (r[at.b].get<Loop>().iterator.next(r[at.a])) next = first + at.c;
        break;

      case Opcode::StartLoop:
        check_iterable(r[at.b]);
        r[at.a] = heap.make<Loop>(Kind::Loop, 0, heap, r[at.b]);
        break;
      case Opcode::Unpack:
        unpack_items(heap, r[at.b], std::span(r + at.a, at.c));
        break;
      case Opcode::Index:
        if (const Value* item = plain_list_item(r[at.b], r[at.c])) {
          r[at.a] = *item;
        } else {
          r[at.a] = get_index(heap, r[at.b], r[at.c]);
        }
        break;
      case Opcode::SetIndex:
        set_index(heap, r[at.a], r[at.b], r[at.c]);
        break;
      case Opcode::Slice:
        r[at.a] = slice(heap, r[at.b], r[at.c], r[at.c + 1], r[at.c + 2]);
        break;
      case Opcode::GetField:
        r[at.a] = get_attribute(heap, r[at.b], code.attributes[at.c]);
        break;
      case Opcode::SetField:
        fail({"cannot assign to the field '", text_of(r[at.c]), "' of ", r[at.a].type_name()});
      case Opcode::MakeList:
        r[at.a] = take_list(heap, std::span(r + at.b, at.c));
        break;
      case Opcode::MakeTuple:
        r[at.a] = take_tuple(heap, std::span(r + at.b, at.c));
        break;
      case Opcode::MakeDict:
        r[at.a] = make_dict(heap);
        break;
      case Opcode::Append:
        r[at.a].get<List>().items.push(r[at.b]);
        break;
      case Opcode::Insert:
        insert(heap, r[at.a].get<Table>(), r[at.b], r[at.c], at.flag);
        break;

      case Opcode::MakeFunction:
        r[at.a] = make_function(*code.functions[at.c], r, r + at.b);
        break;
      case Opcode::Call:
        r[at.a] = call_at(code.call_sites[at.c], r, r[at.b], nullptr);
        break;
      case Opcode::CallMethod: {
        const CallSite& site = code.call_sites[at.c];
        if (const Builtin* method = site.method.method_for(r[at.b])) {
          r[at.a] = call_at(site, r, r[at.b], method);
        } else {
          r[at.a] = call_at(site, r, get_attribute(heap, r[at.b], site.method), nullptr);
        }
        break;
      }
      case Opcode::Return:
        heap.charge(executed);
        return r[at.a];
      case Opcode::Load:
        r[at.a] = load(*code.module, text_of(r[at.b]));
        break;
      case Opcode::Import:
        r[at.a] = import_global(r[at.b], r[at.c]);
        break;
    }
  }
} catch (const base::Error& error) {
  if (error.diagnostic().span) throw;
  base::Diagnostic diagnostic = error.diagnostic();
  diagnostic.span = span();
  add_stack(diagnostic);
  throw base::Error(std::move(diagnostic));
}

}  // namespace starlark
