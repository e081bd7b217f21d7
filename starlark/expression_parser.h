// The half of the parser that reads expressions, by recursive descent and precedence climbing.
// parser.cc builds the statements on it.
#pragma once

#include "starlark/scanner.h"
#include "starlark/syntax.h"

namespace starlark {

class ExpressionParser {
 public:
  ExpressionParser(Heap& heap, std::string_view file, std::string_view source)
      : heap_(heap), file_(file), scanner_(heap, file, source) {}

  // How far it has read.
  Position position() const { return scanner_.here(); }

 protected:
  // One level of recursion, within the limit.
  class Nesting {
   public:
    explicit Nesting(ExpressionParser& parser) : parser_(parser) {
      parser.check_depth(++parser.depth_, parser.token_.at);
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --parser_.depth_; }

   private:
    ExpressionParser& parser_;
  };

  // Both return the place of the token that they passed.
  Position advance();
  Position expect(std::string_view symbol);
  bool accept(std::string_view symbol);
  [[noreturn]] void unexpected(std::string_view wanted) const;

  Expr name();
  Expr literal();
  Expr expression();
  // One expression, or a tuple without parentheses.
  Expr expressions();
  Expr loop_variables();
  void check_target(const Expr& target) const;
  // A Function with its parameters, which end at `closer`, and no body yet.
  Expr function(std::string_view function_name, Position at, std::string_view closer);

  Heap& heap_;
  std::string_view file_;
  Token token_;

 private:
  void check_depth(size_t depth, Position at) const;
  void add(Expr& parent, Expr&& child) const;
  // Makes `expr` the first child of a new node, which takes its place.
  void wrap(Expr& expr, ExprKind kind, Position at) const;
  Expr lambda(bool may_be_conditional);
  Expr binary(int lowest);
  Expr unary();
  Expr primary();
  Expr operand();
  Expr parenthesised();
  Expr list();
  Expr dict();
  void clauses(Expr& comprehension);
  void subscript(Expr& object);
  void arguments(Expr& callee);
  void check_arguments(const Expr& call) const;

  Scanner scanner_;
  size_t depth_ = 0;
};

}  // namespace starlark
