// Compiles one function. compiler.cc has its statements, and compiler_expressions.cc its expressions.
//
// No expression assigns to a local of the block around it. So an instruction can read a local where it
// lies, however much is evaluated between the local's mention and its use.
#pragma once

#include "starlark/emitter.h"
#include "starlark/syntax.h"

namespace starlark {

class FunctionCompiler {
 public:
  FunctionCompiler(Heap& heap, Module& module, const FunctionSyntax& function)
      : heap_(heap), module_(module), function_(function), out_(heap, function.locals.size()) {}

  std::unique_ptr<Code> run();

 private:
  // The test of a loop follows its body, which saves a jump in each round.
  struct OpenLoop {
    Position at;
    Operand state = 0;
    Operand item = 0;
    int32_t body = 0;
    Jumps continues;
    Jumps breaks;
  };

  static Opcode opcode_of(Operator op);
  static bool is_in_register(const Expr& expr);

  void signature();
  void block(const Block& body);
  void statement(const Stmt& stmt);
  void load(const Stmt& stmt);
  void if_statement(const Stmt& stmt);
  void open_loop(const Expr& target, Operand source, Position at);
  void close_loop();
  void assignment(const Expr& target, const Expr& value);
  void augmented_assignment(const Stmt& stmt);
  void store(const Expr& target, Operand value);

  // Adds to `jumps` those that are taken if the truth of `condition` is `when`.
  void jump_if(const Expr& condition, bool when, Jumps& jumps);
  // Where the value lies already, if there is nothing to compute.
  std::optional<Operand> resting_place(const Expr& expr);
  Operand operand(const Expr& expr);
  void evaluate(const Expr& expr, Operand to);
  // Into consecutive temporaries; returns the first.
  Operand evaluate_all(std::span<const Expr> exprs);
  // The first operand of an instruction can wait where the result will go, unless that is a local. So
  // a + b + c needs one temporary, and can add to a string in place.
  Operand first_operand(const Expr& expr, Operand to);
  void compute(const Expr& expr, Operand to);
  void short_circuit(const Expr& expr, Operand to);
  void conditional(const Expr& expr, Operand to);
  void insert(Operand dict, const Expr& key, const Expr& value, bool must_be_new);
  // Each evaluation of a comprehension has variables of its own.
  void renew(const Expr& target);
  void comprehension(const Expr& expr, Operand to);
  void call(const Expr& expr, Operand to);

  Heap& heap_;
  Module& module_;
  const FunctionSyntax& function_;
  Emitter out_;
  std::vector<OpenLoop> loops_;
};

}  // namespace starlark
