// The syntax tree of one file. The parser builds it, the resolver fills in the bindings, and the compiler
// reads it. `Limits::syntax_depth` bounds its height, so they may all recurse. Names point into the source.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "starlark/error.h"
#include "starlark/operator.h"
#include "starlark/value.h"

namespace starlark {

struct FunctionSyntax;

// What a name means.
struct Binding {
  enum class Scope : uint8_t { Local, Global, Predeclared };

  Scope scope = Scope::Local;
  std::string_view name;
  Position at;
  int32_t index = 0;     // among the function's locals, or the module's globals
  bool in_cell = false;  // a local that two functions share
  bool loaded = false;   // a global that `load` bound, which other files do not see
  Value value;           // of a predeclared name
};

// The comments list the children.
enum class ExprKind : uint8_t {
  Name,
  Literal,
  List,               // items
  Tuple,              // items
  Dict,               // key, value, key, value...
  ListComprehension,  // item, clauses
  DictComprehension,  // key, value, clauses
  ForClause,          // target, iterable
  IfClause,           // condition
  Unary,              // operand
  Not,                // operand
  Binary,             // left, right
  And,                // left, right
  Or,                 // left, right
  Conditional,        // condition, if true, if false
  Dot,                // object
  Index,              // object, index
  Slice,              // object, start, stop, step
  Call,               // callee, arguments
  NamedArgument,      // value
  StarArgument,       // value
  StarStarArgument,   // value
  Function,           // the defaults, in the order of their parameters
};

struct Expr {
  ExprKind kind = ExprKind::Literal;
  Operator op = Operator::Add;
  Position at;
  uint32_t height = 1;
  std::string_view name;  // of a Name, Dot or NamedArgument
  Value value;            // of a Literal; for a Name in a `load`, the name in the other file
  std::vector<Expr> children;
  Binding* binding = nullptr;
  std::unique_ptr<FunctionSyntax> function;

  bool is(ExprKind other) const { return kind == other; }
  // Whether, as the target of an assignment, it has parts.
  bool is_compound() const { return is(ExprKind::Tuple) || is(ExprKind::List); }
  size_t first_clause() const { return is(ExprKind::DictComprehension) ? 2 : 1; }
};

// The comments list the expressions. A `def` is an assignment of a function.
enum class StmtKind : uint8_t {
  Expression,  // value
  Assign,      // target, value
  Augment,     // target, value
  If,          // a condition for each block but that of `else`
  For,         // target, iterable
  Return,      // value
  Break,
  Continue,
  Pass,
  Load,  // label, names
};

struct Stmt;
using Block = std::vector<Stmt>;

struct Stmt {
  StmtKind kind = StmtKind::Pass;
  Position at;
  Operator op = Operator::Add;
  std::vector<Expr> exprs;
  std::vector<Block> blocks;
};

struct ParameterSyntax {
  std::string_view name;
  Position at;
  bool has_default = false;
};

// A `def`, a `lambda`, or the top level of a file.
struct FunctionSyntax {
  struct Capture {
    Binding* outer;
    Binding* inner;
  };

  std::string_view name;
  Position at;
  std::vector<ParameterSyntax> parameters;  // without *args and **kwargs
  size_t positional = 0;                    // how many of them may be given by position
  std::optional<ParameterSyntax> args;
  std::optional<ParameterSyntax> kwargs;
  Block body;

  // From the resolver. The first locals are the parameters, then *args, then **kwargs.
  std::vector<std::unique_ptr<Binding>> locals;
  std::vector<Capture> captures;
};

struct FileSyntax {
  FunctionSyntax top_level;
  // From the resolver.
  std::vector<std::unique_ptr<Binding>> globals;
  std::vector<std::unique_ptr<Binding>> predeclared;
};

}  // namespace starlark
