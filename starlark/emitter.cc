#include "starlark/emitter.h"

#include "starlark/objects.h"

namespace starlark {

Emitter::Branch::~Branch() {
  for (auto& order = emitter_.bound_in_order_; order.size() > mark_; order.pop_back()) {
    emitter_.bound_[order.back()] = false;
  }
}

Emitter::Emitter(Heap& heap, size_t locals)
    : heap_(heap),
      code_(std::make_unique<Code>()),
      bound_(locals),
      next_register_(static_cast<Operand>(locals)),
      register_count_(next_register_) {}

size_t Emitter::emit(Position at, Instruction instruction) {
  code_->instructions.push_back(instruction);
  code_->positions.push_back(at);
  return code_->instructions.size() - 1;
}

void Emitter::land(const Jumps& jumps) {
  for (const size_t jump : jumps) code_->instructions[jump].c = next_instruction();
}

Operand Emitter::constant(Value value) {
  constants_.push_back(std::move(value));
  return -static_cast<Operand>(constants_.size());
}

Operand Emitter::constant(std::string_view text) { return constant(make_string(heap_, text)); }

Operand Emitter::temporary(size_t count) {
  const Operand first = next_register_;
  next_register_ += static_cast<Operand>(count);
  register_count_ = std::max(register_count_, next_register_);
  return first;
}

bool Emitter::mark_bound(Operand local) {
  if (bound_[local]) return true;
  bound_[local] = true;
  bound_in_order_.push_back(local);
  return false;
}

std::unique_ptr<Code> Emitter::finish() {
  Code& code = *code_;
  code.slots.assign(constants_.rbegin(), constants_.rend());
  code.slots.resize(constants_.size() + register_count_, Value::unbound());
  code.registers = std::span(code.slots).subspan(constants_.size());
  // Code lasts as long as the interpreter, so this is never given back.
  heap_.reserve(sizeof(Code) + code.slots.size() * sizeof(Value) + code.call_sites.size() * sizeof(CallSite) +
                code.attributes.size() * sizeof(Attribute) +
                code.instructions.size() * (sizeof(Instruction) + sizeof(Position)));
  return std::move(code_);
}

}  // namespace starlark
