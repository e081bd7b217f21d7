#include "starlark/resolver.h"

#include <unordered_map>

#include "starlark/universe.h"

namespace starlark {
namespace {

// The bindings of a function, a comprehension or the file.
struct Scope {
  Scope* parent = nullptr;
  FunctionSyntax* function = nullptr;
  std::unordered_map<std::string_view, Binding*> names;
};

Binding* add_binding(std::vector<std::unique_ptr<Binding>>& all, Binding binding) {
  binding.index = static_cast<int32_t>(all.size());
  return all.emplace_back(std::make_unique<Binding>(std::move(binding))).get();
}

Binding* add_local(Scope& scope, std::string_view name, Position at) {
  return scope.names[name] = add_binding(scope.function->locals, {Binding::Scope::Local, name, at});
}

class Resolver {
 public:
  Resolver(Heap& heap, std::string_view file, Universe& universe, FileSyntax& syntax)
      : heap_(heap), file_(file), universe_(universe), syntax_(syntax), top_{nullptr, &syntax.top_level} {}

  void file() {
    bind_block(syntax_.top_level.body, false);
    block(syntax_.top_level.body);
  }

 private:
  bool at_top_level() const { return scope_ == &top_; }

  void bind_name(const Expr& name, bool loaded = false) {
    const auto found = scope_->names.find(name.name);
    if (!at_top_level()) {
      if (found == scope_->names.end()) add_local(*scope_, name.name, name.at);
      return;
    }
    if (found != top_.names.end()) {
      fail_at(file_, name.at, {"'", name.name, "' is already bound on line ", found->second->at.line},
              "a global is bound once; a variable inside a function may change");
    }
    top_.names[name.name] =
        add_binding(syntax_.globals,
                    {.scope = Binding::Scope::Global, .name = name.name, .at = name.at, .loaded = loaded});
  }

  void bind_target(const Expr& target) {
    if (target.is(ExprKind::Name)) bind_name(target);
    if (!target.is_compound()) return;
    for (const Expr& part : target.children) bind_target(part);
  }

  // A binding holds for its whole block, so all are found before any use is looked at.
  void bind_block(const Block& body, bool in_loop) {
    for (const Stmt& stmt : body) {
      check_place(stmt, in_loop);
      if (stmt.kind == StmtKind::Assign || stmt.kind == StmtKind::Augment || stmt.kind == StmtKind::For) {
        bind_target(stmt.exprs[0]);
      } else if (stmt.kind == StmtKind::Load) {
        for (const Expr& name : std::span(stmt.exprs).subspan(1)) bind_name(name, true);
      }
      for (const Block& inner : stmt.blocks) bind_block(inner, in_loop || stmt.kind == StmtKind::For);
    }
  }

  void check_place(const Stmt& stmt, bool in_loop) const {
    const auto only_in_function = [&](std::string_view word, std::string_view help) {
      if (at_top_level()) fail_at(file_, stmt.at, {"'", word, "' is allowed only inside a function"}, help);
    };
    switch (stmt.kind) {
      case StmtKind::If:
        only_in_function("if", "move it into one, or write: a if condition else b");
        break;
      case StmtKind::For:
        only_in_function("for", "move it into one, or write a comprehension");
        break;
      case StmtKind::Return:
        only_in_function("return", "");
        break;
      case StmtKind::Augment:
        if (stmt.exprs[0].is(ExprKind::Name)) {
          only_in_function(concatenate({spelling(stmt.op), "="}), "a global is bound once");
        }
        break;
      case StmtKind::Break:
      case StmtKind::Continue:
        if (in_loop) break;
        fail_at(file_, stmt.at,
                {stmt.kind == StmtKind::Break ? "'break'" : "'continue'", " is allowed only inside a loop"});
      case StmtKind::Load:
        if (!at_top_level()) fail_at(file_, stmt.at, {"'load' is not allowed inside a function"});
        break;
      default:
        break;
    }
  }

  // Null if the file does not bind the name.
  Binding* look_up(Scope& scope, std::string_view name) {
    heap_.charge(10 + name.size() / 4);
    if (const auto found = scope.names.find(name); found != scope.names.end()) return found->second;
    if (scope.parent == nullptr) return nullptr;
    Binding* outer = look_up(*scope.parent, name);
    if (outer == nullptr || outer->scope != Binding::Scope::Local ||
        scope.parent->function == scope.function) {
      return outer;
    }
    // Each function on the way gets a local of its own, which holds the same cell. The price keeps many
    // names used through many levels from filling the memory.
    heap_.charge(500);
    Binding* inner = add_local(scope, name, outer->at);
    outer->in_cell = inner->in_cell = true;
    scope.function->captures.push_back({outer, inner});
    return inner;
  }

  void use(Expr& name) {
    name.binding = look_up(*scope_, name.name);
    if (name.binding != nullptr) return;
    std::optional<Value> value = universe_.find(name.name);
    if (!value)
      fail_at(file_, name.at, {"'", name.name, "' is not defined"}, suggestion(name.name, visible_names()));
    name.binding = top_.names[name.name] =
        add_binding(syntax_.predeclared, {.scope = Binding::Scope::Predeclared, .value = std::move(*value)});
  }

  std::vector<std::string> visible_names() const {
    std::vector<std::string> names;
    for (const Scope* scope = scope_; scope != nullptr; scope = scope->parent) {
      for (const auto& entry : scope->names) names.emplace_back(entry.first);
    }
    for (std::string& name : universe_.names()) names.push_back(std::move(name));
    return names;
  }

  void block(Block& body) {
    for (Stmt& stmt : body) {
      for (Expr& expr : stmt.exprs) expression(expr);
      for (Block& inner : stmt.blocks) block(inner);
    }
  }

  void expression(Expr& expr) {
    if (expr.is(ExprKind::Name)) {
      use(expr);
    } else if (expr.is(ExprKind::ListComprehension) || expr.is(ExprKind::DictComprehension)) {
      comprehension(expr);
    } else {
      for (Expr& child : expr.children) expression(child);
      if (expr.function) function(*expr.function);
    }
  }

  void comprehension(Expr& expr) {
    // The first iterable alone belongs to the enclosing block.
    Expr& first = expr.children[expr.first_clause()];
    expression(first.children[1]);
    Scope scope{scope_, scope_->function};
    scope_ = &scope;
    for (const Expr& clause : expr.children) {
      if (clause.is(ExprKind::ForClause)) bind_target(clause.children[0]);
    }
    for (Expr& child : expr.children) expression(&child == &first ? first.children[0] : child);
    scope_ = scope.parent;
  }

  void function(FunctionSyntax& syntax) {
    Scope scope{scope_, &syntax};
    scope_ = &scope;
    const auto bind_parameter = [&](const ParameterSyntax& parameter) {
      if (scope.names.contains(parameter.name)) {
        fail_at(file_, parameter.at, {"there are two parameters named '", parameter.name, "'"});
      }
      add_local(scope, parameter.name, parameter.at);
    };
    for (const ParameterSyntax& parameter : syntax.parameters) bind_parameter(parameter);
    if (syntax.args) bind_parameter(*syntax.args);
    if (syntax.kwargs) bind_parameter(*syntax.kwargs);
    bind_block(syntax.body, false);
    block(syntax.body);
    scope_ = scope.parent;
  }

  Heap& heap_;
  std::string_view file_;
  Universe& universe_;
  FileSyntax& syntax_;
  Scope top_;
  Scope* scope_ = &top_;
};

}  // namespace

void resolve(Heap& heap, std::string_view file, Universe& universe, FileSyntax& syntax) {
  Resolver(heap, file, universe, syntax).file();
}

}  // namespace starlark
