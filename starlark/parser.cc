#include "starlark/parser.h"

#include "starlark/expression_parser.h"
#include "starlark/objects.h"

namespace starlark {
namespace {

// The operator of "+=" and its like.
std::optional<Operator> augmenting_operator(const Token& token) {
  if (token.kind != TokenKind::Symbol || !token.text.ends_with('=')) return std::nullopt;
  for (size_t i = 0; i < static_cast<size_t>(Operator::Invert); ++i) {
    if (token.text.substr(0, token.text.size() - 1) == operator_spellings[i]) return static_cast<Operator>(i);
  }
  return std::nullopt;
}

class Parser : public ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  FileSyntax file() {
    FileSyntax syntax;
    advance();
    while (token_.kind != TokenKind::End) statement(syntax.top_level.body);
    return syntax;
  }

 private:
  void statement(Block& block) {
    if (token_.is("def")) {
      block.push_back(definition());
    } else if (token_.is("if")) {
      block.push_back(conditional());
    } else if (token_.is("for")) {
      block.push_back(loop());
    } else {
      simple_statements(block);
    }
  }

  Block suite() {
    const Nesting nesting(*this);
    expect(":");
    Block block;
    if (token_.kind != TokenKind::Newline) {
      simple_statements(block);
      return block;
    }
    advance();
    if (token_.kind != TokenKind::Indent) unexpected("an indented block");
    advance();
    while (token_.kind != TokenKind::Outdent) statement(block);
    advance();
    return block;
  }

  Stmt definition() {
    Stmt stmt{StmtKind::Assign, advance()};
    stmt.exprs.push_back(name());
    expect("(");
    stmt.exprs.push_back(function(stmt.exprs[0].name, stmt.exprs[0].at, ")"));
    stmt.exprs[1].function->body = suite();
    return stmt;
  }

  Stmt conditional() {
    Stmt stmt{StmtKind::If, advance()};
    do {
      stmt.exprs.push_back(expression());
      stmt.blocks.push_back(suite());
    } while (accept("elif"));
    if (accept("else")) stmt.blocks.push_back(suite());
    return stmt;
  }

  Stmt loop() {
    Stmt stmt{StmtKind::For, advance()};
    stmt.exprs.push_back(loop_variables());
    expect("in");
    stmt.exprs.push_back(expressions());
    stmt.blocks.push_back(suite());
    return stmt;
  }

  void simple_statements(Block& block) {
    do {
      block.push_back(small_statement());
    } while (accept(";") && token_.kind != TokenKind::Newline);
    if (token_.kind != TokenKind::Newline) unexpected("the end of the line");
    advance();
  }

  Stmt small_statement() {
    Stmt stmt{StmtKind::Pass, token_.at};
    if (accept("break")) {
      stmt.kind = StmtKind::Break;
    } else if (accept("continue")) {
      stmt.kind = StmtKind::Continue;
    } else if (accept("return")) {
      stmt.kind = StmtKind::Return;
      stmt.exprs.push_back(token_.kind == TokenKind::Newline || token_.is(";") ? Expr{} : expressions());
    } else if (accept("load")) {
      load(stmt);
    } else if (!accept("pass")) {
      assignment_or_expression(stmt);
    }
    return stmt;
  }

  void assignment_or_expression(Stmt& stmt) {
    stmt.kind = StmtKind::Expression;
    const Expr& target = stmt.exprs.emplace_back(expressions());
    const std::optional<Operator> op = augmenting_operator(token_);
    if (!op && !token_.is("=")) return;
    check_target(target);
    if (op && target.is_compound()) fail_at(file_, token_.at, {"'", token_.text, "' takes only one target"});
    stmt.kind = op ? StmtKind::Augment : StmtKind::Assign;
    stmt.op = op.value_or(Operator::Add);
    stmt.at = advance();
    stmt.exprs.push_back(expressions());
  }

  Expr string_literal() {
    if (!token_.value.is(Kind::String)) unexpected("a string");
    return literal();
  }

  void load(Stmt& stmt) {
    stmt.kind = StmtKind::Load;
    expect("(");
    stmt.exprs.push_back(string_literal());
    while (accept(",") && !token_.is(")")) {
      std::string_view alias;
      if (token_.kind == TokenKind::Name) {
        alias = name().name;
        expect("=");
      }
      Expr& symbol = stmt.exprs.emplace_back(string_literal());
      const std::string_view original = text_of(symbol.value);
      if (!is_identifier(original)) fail_at(file_, symbol.at, {"load needs a name here"});
      if (original.starts_with('_')) {
        fail_at(file_, symbol.at, {"cannot load '", original, "'"},
                "a name that starts with _ is private to its file");
      }
      symbol.kind = ExprKind::Name;
      symbol.name = alias.empty() ? original : alias;
    }
    expect(")");
    if (stmt.exprs.size() == 1) fail_at(file_, stmt.at, {"load needs at least one name after the file"});
  }
};

}  // namespace

FileSyntax parse(Heap& heap, std::string_view file, std::string_view source) {
  Parser parser(heap, file, source);
  try {
    return parser.file();
  } catch (const base::Error& error) {
    // A literal can pass a limit, and those errors have no place.
    if (error.diagnostic().span) throw;
    fail_at(file, parser.position(), {error.diagnostic().message}, error.diagnostic().help);
  }
}

}  // namespace starlark
