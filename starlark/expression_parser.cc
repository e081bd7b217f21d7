#include "starlark/expression_parser.h"

#include <algorithm>

#include "starlark/number.h"

namespace starlark {
namespace {

constexpr int or_level = 1;
constexpr int not_level = 3;
constexpr int test_level = 4;

struct Infix {
  std::string_view symbol;
  int level;
  Operator op = Operator::Add;
  ExprKind kind = ExprKind::Binary;
};

constexpr Infix infixes[] = {
    {"or", or_level, {}, ExprKind::Or},
    {"and", 2, {}, ExprKind::And},
    {"==", test_level, Operator::Equal},
    {"!=", test_level, Operator::NotEqual},
    {"<", test_level, Operator::Less},
    {"<=", test_level, Operator::LessEqual},
    {">", test_level, Operator::Greater},
    {">=", test_level, Operator::GreaterEqual},
    {"in", test_level, Operator::In},
    {"not", test_level, Operator::NotIn},
    {"|", 5, Operator::BitOr},
    {"^", 6, Operator::BitXor},
    {"&", 7, Operator::BitAnd},
    {"<<", 8, Operator::ShiftLeft},
    {">>", 8, Operator::ShiftRight},
    {"+", 9, Operator::Add},
    {"-", 9, Operator::Subtract},
    {"*", 10, Operator::Multiply},
    {"/", 10, Operator::Divide},
    {"//", 10, Operator::FloorDivide},
    {"%", 10, Operator::Remainder},
};

const Infix* infix_of(const Token& token) {
  for (const Infix& infix : infixes) {
    if (token.is(infix.symbol)) return &infix;
  }
  return nullptr;
}

std::string describe(const Token& token) {
  switch (token.kind) {
    case TokenKind::End:
      return "the end of the file";
    case TokenKind::Newline:
      return "the end of the line";
    case TokenKind::Indent:
      return "an indented line";
    case TokenKind::Outdent:
      return "the end of the block";
    case TokenKind::Literal:
      return concatenate({"a literal of type ", token.value.type_name()});
    default:
      return concatenate({"'", token.text, "'"});
  }
}

Expr node(ExprKind kind, Position at) { return {.kind = kind, .at = at}; }

}  // namespace

Position ExpressionParser::advance() {
  const Position at = token_.at;
  token_ = scanner_.next();
  return at;
}

bool ExpressionParser::accept(std::string_view symbol) {
  if (!token_.is(symbol)) return false;
  advance();
  return true;
}

Position ExpressionParser::expect(std::string_view symbol) {
  if (!token_.is(symbol)) unexpected(concatenate({"'", symbol, "'"}));
  return advance();
}

void ExpressionParser::unexpected(std::string_view wanted) const {
  std::string_view help;
  if (token_.is("**")) help = "Starlark has no power operator; 1 << n gives a power of two";
  if (token_.value.is(Kind::String)) help = "is a comma missing? Strings are joined only by +";
  fail_at(file_, token_.at, {"expected ", wanted, ", found ", describe(token_)}, help);
}

void ExpressionParser::check_depth(size_t depth, Position at) const {
  if (depth <= heap_.limits.syntax_depth) return;
  fail_at(file_, at, {"the syntax passed the limit of ", heap_.limits.syntax_depth, " levels of nesting"},
          "give some of its parts names of their own");
}

// A chain such as a + b + c is read by a loop, but makes a tall tree all the same.
void ExpressionParser::add(Expr& parent, Expr&& child) const {
  parent.height = std::max(parent.height, child.height + 1);
  check_depth(parent.height, parent.at);
  parent.children.push_back(std::move(child));
}

void ExpressionParser::wrap(Expr& expr, ExprKind kind, Position at) const {
  Expr parent = node(kind, at);
  add(parent, std::move(expr));
  expr = std::move(parent);
}

Expr ExpressionParser::name() {
  if (token_.kind != TokenKind::Name) unexpected("a name");
  Expr expr = node(ExprKind::Name, token_.at);
  expr.name = token_.text;
  advance();
  return expr;
}

Expr ExpressionParser::literal() {
  if (token_.kind != TokenKind::Literal) unexpected("an expression");
  Expr expr = node(ExprKind::Literal, token_.at);
  expr.value = token_.value;
  advance();
  return expr;
}

Expr ExpressionParser::expressions() {
  Expr expr = expression();
  if (token_.is(",")) wrap(expr, ExprKind::Tuple, expr.at);
  while (accept(",")) add(expr, expression());
  return expr;
}

Expr ExpressionParser::loop_variables() {
  Expr expr = primary();
  if (token_.is(",")) wrap(expr, ExprKind::Tuple, expr.at);
  while (accept(",")) add(expr, primary());
  check_target(expr);
  return expr;
}

void ExpressionParser::check_target(const Expr& target) const {
  if (target.is_compound()) {
    for (const Expr& part : target.children) check_target(part);
  } else if (!target.is(ExprKind::Name) && !target.is(ExprKind::Index) && !target.is(ExprKind::Dot)) {
    fail_at(file_, target.at, {"cannot assign to this expression"});
  }
}

Expr ExpressionParser::expression() {
  Expr expr = token_.is("lambda") ? lambda(true) : binary(or_level);
  if (token_.is("if")) {
    const Nesting nesting(*this);
    wrap(expr, ExprKind::Conditional, advance());
    add(expr, binary(or_level));
    std::swap(expr.children[0], expr.children[1]);
    expect("else");
    add(expr, expression());
  }
  return expr;
}

Expr ExpressionParser::function(std::string_view function_name, Position at, std::string_view closer) {
  Expr expr = node(ExprKind::Function, at);
  expr.function = std::make_unique<FunctionSyntax>();
  FunctionSyntax& syntax = *expr.function;
  syntax.name = function_name;
  syntax.at = at;
  const auto parameter = [&] {
    const Expr word = name();
    return ParameterSyntax{word.name, word.at};
  };

  std::optional<Position> star;
  while (!token_.is(closer)) {
    if (syntax.kwargs) fail_at(file_, token_.at, {"no parameter may follow **", syntax.kwargs->name});
    if (accept("**")) {
      syntax.kwargs = parameter();
    } else if (token_.is("*")) {
      if (star) fail_at(file_, token_.at, {"a function may have only one * parameter"});
      star = advance();
      if (token_.kind == TokenKind::Name) syntax.args = parameter();
    } else {
      ParameterSyntax& next = syntax.parameters.emplace_back(parameter());
      next.has_default = accept("=");
      if (next.has_default) {
        add(expr, expression());
      } else if (!star && !expr.children.empty()) {
        fail_at(file_, next.at, {"a required parameter cannot follow an optional one"});
      }
      if (!star) ++syntax.positional;
    }
    if (!accept(",")) break;
  }
  if (star && !syntax.args && syntax.positional == syntax.parameters.size()) {
    fail_at(file_, *star, {"a bare * must be followed by a named parameter"});
  }
  expect(closer);
  return expr;
}

Expr ExpressionParser::lambda(bool may_be_conditional) {
  const Nesting nesting(*this);
  Expr expr = function("lambda", advance(), ":");
  Stmt& result = expr.function->body.emplace_back(Stmt{StmtKind::Return, expr.at});
  result.exprs.push_back(may_be_conditional ? expression() : binary(or_level));
  expr.height = std::max(expr.height, result.exprs[0].height + 1);
  return expr;
}

Expr ExpressionParser::binary(int lowest) {
  const Nesting nesting(*this);
  const bool negated = lowest <= not_level && token_.is("not");
  Expr expr = negated ? node(ExprKind::Not, advance()) : unary();
  if (negated) add(expr, binary(not_level));

  bool after_test = false;
  while (const Infix* infix = infix_of(token_)) {
    if (infix->level < lowest) break;
    if (infix->level == test_level && std::exchange(after_test, true)) {
      fail_at(file_, token_.at, {"comparisons cannot be chained"}, "write a < b and b < c");
    }
    wrap(expr, infix->kind, advance());
    expr.op = infix->op;
    if (infix->op == Operator::NotIn) expect("in");
    add(expr, binary(infix->level + 1));
  }
  return expr;
}

Expr ExpressionParser::unary() {
  if (!token_.is("-") && !token_.is("+") && !token_.is("~")) return primary();
  const Nesting nesting(*this);
  const Operator op = token_.is("-") ? Operator::Subtract : token_.is("+") ? Operator::Add : Operator::Invert;
  const Position at = advance();
  Expr expr = unary();
  if (op == Operator::Subtract && expr.is(ExprKind::Literal) && is_number(expr.value)) {
    expr.value = negate(heap_, expr.value);
  } else {
    wrap(expr, ExprKind::Unary, at);
    expr.op = op;
  }
  return expr;
}

Expr ExpressionParser::primary() {
  Expr expr = operand();
  while (true) {
    if (accept(".")) {
      if (token_.kind != TokenKind::Name) unexpected("a name");
      wrap(expr, ExprKind::Dot, token_.at);
      expr.name = token_.text;
      advance();
    } else if (token_.is("[")) {
      subscript(expr);
    } else if (token_.is("(")) {
      arguments(expr);
    } else {
      return expr;
    }
  }
}

Expr ExpressionParser::operand() {
  if (token_.kind == TokenKind::Name) return name();
  if (token_.is("(")) return parenthesised();
  if (token_.is("[")) return list();
  if (token_.is("{")) return dict();
  return literal();
}

Expr ExpressionParser::parenthesised() {
  const Position at = advance();
  Expr expr = token_.is(")") ? node(ExprKind::Tuple, at) : expression();
  if (token_.is(",")) wrap(expr, ExprKind::Tuple, at);
  while (accept(",") && !token_.is(")")) add(expr, expression());
  expect(")");
  return expr;
}

Expr ExpressionParser::list() {
  Expr expr = node(ExprKind::List, advance());
  while (!token_.is("]")) {
    add(expr, expression());
    if (expr.children.size() == 1 && token_.is("for")) {
      expr.kind = ExprKind::ListComprehension;
      clauses(expr);
      break;
    }
    if (!accept(",")) break;
  }
  expect("]");
  return expr;
}

Expr ExpressionParser::dict() {
  Expr expr = node(ExprKind::Dict, advance());
  while (!token_.is("}")) {
    add(expr, expression());
    expect(":");
    add(expr, expression());
    if (expr.children.size() == 2 && token_.is("for")) {
      expr.kind = ExprKind::DictComprehension;
      clauses(expr);
      break;
    }
    if (!accept(",")) break;
  }
  expect("}");
  return expr;
}

// An `if` here starts the next clause, so no operand may be a conditional expression.
void ExpressionParser::clauses(Expr& comprehension) {
  const Nesting nesting(*this);
  while (token_.is("for") || token_.is("if")) {
    const ExprKind kind = token_.is("for") ? ExprKind::ForClause : ExprKind::IfClause;
    Expr clause = node(kind, advance());
    if (kind == ExprKind::ForClause) {
      add(clause, loop_variables());
      expect("in");
    }
    add(clause, kind == ExprKind::IfClause && token_.is("lambda") ? lambda(false) : binary(or_level));
    add(comprehension, std::move(clause));
  }
}

void ExpressionParser::subscript(Expr& object) {
  wrap(object, ExprKind::Index, advance());
  add(object, token_.is(":") ? Expr{} : expressions());
  if (token_.is(":")) {
    object.kind = ExprKind::Slice;
    for (int part = 0; part < 2; ++part) {
      add(object, accept(":") && !token_.is(":") && !token_.is("]") ? expression() : Expr{});
    }
  }
  expect("]");
}

void ExpressionParser::arguments(Expr& callee) {
  const Position parenthesis = advance();
  wrap(callee, ExprKind::Call,
       callee.is(ExprKind::Name) || callee.is(ExprKind::Dot) ? callee.at : parenthesis);
  Expr& call = callee;
  while (!token_.is(")")) {
    const Position at = token_.at;
    const bool starts_with_name = token_.kind == TokenKind::Name;
    const int stars = accept("*") ? 1 : accept("**") ? 2 : 0;
    Expr argument = expression();
    if (stars != 0) {
      wrap(argument, stars == 1 ? ExprKind::StarArgument : ExprKind::StarStarArgument, at);
    } else if (starts_with_name && argument.is(ExprKind::Name) && accept("=")) {
      argument.kind = ExprKind::NamedArgument;
      add(argument, expression());
    }
    add(call, std::move(argument));
    if (!accept(",")) break;
  }
  expect(")");
  check_arguments(call);
}

void ExpressionParser::check_arguments(const Expr& call) const {
  constexpr std::array<std::string_view, 4> titles = {"a positional argument", "a named argument", "*args",
                                                      "**kwargs"};
  size_t last = 0;
  std::vector<const Expr*> named;
  for (const Expr& argument : std::span(call.children).subspan(1)) {
    const size_t rank = argument.is(ExprKind::NamedArgument)      ? 1
                        : argument.is(ExprKind::StarArgument)     ? 2
                        : argument.is(ExprKind::StarStarArgument) ? 3
                                                                  : 0;
    if (rank < last || (rank == last && rank > 1)) {
      fail_at(file_, argument.at, {titles[rank], " cannot follow ", titles[last]});
    }
    last = rank;
    if (rank == 1) named.push_back(&argument);
  }
  std::sort(named.begin(), named.end(),
            [](const Expr* a, const Expr* b) { return a->name != b->name ? a->name < b->name : a < b; });
  for (size_t i = 1; i < named.size(); ++i) {
    if (named[i]->name == named[i - 1]->name) {
      fail_at(file_, named[i]->at, {"the argument '", named[i]->name, "' is given twice"});
    }
  }
}

}  // namespace starlark
