// The compiler's bookkeeping for one function: instructions, jumps, constants, temporaries, and which
// locals are sure to be bound, so that reading those needs no check.
#pragma once

#include <memory>
#include <vector>

#include "starlark/code.h"
#include "starlark/heap.h"

namespace starlark {

using Operand = int32_t;
// The numbers of instructions that wait for one target.
using Jumps = std::vector<size_t>;

class Emitter {
 public:
  // The temporaries that are taken during its life are free again after it.
  class Temporaries {
   public:
    explicit Temporaries(Emitter& emitter) : emitter_(emitter), mark_(emitter.next_register_) {}
    Temporaries(const Temporaries&) = delete;
    Temporaries& operator=(const Temporaries&) = delete;
    ~Temporaries() { emitter_.next_register_ = mark_; }

   private:
    Emitter& emitter_;
    Operand mark_;
  };

  // For code that may not run: what it binds does not count as bound after it.
  class Branch {
   public:
    explicit Branch(Emitter& emitter) : emitter_(emitter), mark_(emitter.bound_in_order_.size()) {}
    Branch(const Branch&) = delete;
    Branch& operator=(const Branch&) = delete;
    ~Branch();

   private:
    Emitter& emitter_;
    size_t mark_;
  };

  Emitter(Heap& heap, size_t locals);

  Code& code() { return *code_; }
  // Returns the instruction's number.
  size_t emit(Position at, Instruction instruction);
  size_t emit(Position at, Opcode code, Operand a = 0, Operand b = 0, Operand c = 0) {
    return emit(at, {.code = code, .a = a, .b = b, .c = c});
  }
  int32_t next_instruction() const { return static_cast<int32_t>(code_->instructions.size()); }
  // Makes the jumps lead to the next instruction.
  void land(const Jumps& jumps);

  Operand constant(Value value);
  Operand constant(std::string_view text);
  // The first of `count` consecutive ones.
  Operand temporary(size_t count = 1);
  bool is_temporary(Operand operand) const { return operand >= static_cast<Operand>(bound_.size()); }

  // Says whether the local was known to be bound already.
  bool mark_bound(Operand local);

  std::unique_ptr<Code> finish();

 private:
  Heap& heap_;
  std::unique_ptr<Code> code_;
  std::vector<Value> constants_;
  std::vector<bool> bound_;
  std::vector<Operand> bound_in_order_;
  Operand next_register_;
  Operand register_count_;
};

}  // namespace starlark
