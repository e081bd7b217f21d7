// The half of FunctionCompiler that turns expressions into instructions.
#include <algorithm>

#include "starlark/compiler.h"
#include "starlark/function_compiler.h"
#include "starlark/objects.h"

namespace starlark {
namespace {

// The jump that is taken if the truth of `a op b` is `when`. The order is total, even for floats.
Instruction jump_on_test(Operator op, bool when, Operand a, Operand b) {
  switch (op) {
    case Operator::Equal:
      return {Opcode::JumpIfEqual, op, when, a, b};
    case Operator::NotEqual:
      return {Opcode::JumpIfEqual, op, !when, a, b};
    case Operator::In:
      return {Opcode::JumpIfIn, op, when, a, b};
    case Operator::NotIn:
      return {Opcode::JumpIfIn, op, !when, a, b};
    case Operator::LessEqual:
      return {Opcode::JumpIfOrdered, Operator::Greater, !when, a, b};
    case Operator::GreaterEqual:
      return {Opcode::JumpIfOrdered, Operator::Less, !when, a, b};
    default:
      return {Opcode::JumpIfOrdered, op, when, a, b};
  }
}

}  // namespace

Opcode FunctionCompiler::opcode_of(Operator op) {
  switch (op) {
    case Operator::Add:
      return Opcode::Add;
    case Operator::Subtract:
      return Opcode::Subtract;
    case Operator::Multiply:
      return Opcode::Multiply;
    case Operator::FloorDivide:
      return Opcode::FloorDivide;
    case Operator::Remainder:
      return Opcode::Remainder;
    case Operator::BitAnd:
      return Opcode::BitAnd;
    default:
      return Opcode::Binary;
  }
}

bool FunctionCompiler::is_in_register(const Expr& expr) {
  return expr.is(ExprKind::Name) && expr.binding->scope == Binding::Scope::Local && !expr.binding->in_cell;
}

void FunctionCompiler::jump_if(const Expr& condition, bool when, Jumps& jumps) {
  const Emitter::Temporaries temporaries(out_);
  if (condition.is(ExprKind::Not)) {
    jump_if(condition.children[0], !when, jumps);
  } else if (condition.is(ExprKind::And) || condition.is(ExprKind::Or)) {
    const bool deciding = condition.is(ExprKind::Or);
    Jumps decided;
    jump_if(condition.children[0], deciding, deciding == when ? jumps : decided);
    const Emitter::Branch branch(out_);
    jump_if(condition.children[1], when, jumps);
    out_.land(decided);
  } else if (condition.is(ExprKind::Binary) && is_test(condition.op)) {
    const Operand left = operand(condition.children[0]);
    const Operand right = operand(condition.children[1]);
    jumps.push_back(out_.emit(condition.at, jump_on_test(condition.op, when, left, right)));
  } else {
    jumps.push_back(out_.emit(condition.at, {.code = Opcode::JumpIf, .flag = when, .a = operand(condition)}));
  }
}

std::optional<Operand> FunctionCompiler::resting_place(const Expr& expr) {
  if (expr.is(ExprKind::Literal)) return out_.constant(expr.value);
  if (expr.is(ExprKind::Name) && expr.binding->scope == Binding::Scope::Predeclared) {
    return out_.constant(expr.binding->value);
  }
  if (is_in_register(expr)) {
    const Operand local = expr.binding->index;
    if (!out_.mark_bound(local)) out_.emit(expr.at, Opcode::CheckBound, local, 0, out_.constant(expr.name));
    return local;
  }
  const auto is_literal = [](const Expr& item) { return item.is(ExprKind::Literal); };
  if (expr.is(ExprKind::Tuple) && std::all_of(expr.children.begin(), expr.children.end(), is_literal)) {
    Values items(heap_);
    for (const Expr& item : expr.children) items.push(item.value);
    return out_.constant(tuple_of(heap_, items));
  }
  return std::nullopt;
}

Operand FunctionCompiler::operand(const Expr& expr) {
  if (const auto place = resting_place(expr)) return *place;
  const Operand to = out_.temporary();
  compute(expr, to);
  return to;
}

void FunctionCompiler::evaluate(const Expr& expr, Operand to) {
  if (const auto place = resting_place(expr)) {
    out_.emit(expr.at, Opcode::Copy, to, *place);
  } else {
    compute(expr, to);
  }
}

Operand FunctionCompiler::evaluate_all(std::span<const Expr> exprs) {
  const Operand first = out_.temporary(exprs.size());
  Operand next = first;
  for (const Expr& expr : exprs) evaluate(expr, next++);
  return first;
}

Operand FunctionCompiler::first_operand(const Expr& expr, Operand to) {
  if (!out_.is_temporary(to)) return operand(expr);
  if (const auto place = resting_place(expr)) return *place;
  compute(expr, to);
  return to;
}

void FunctionCompiler::compute(const Expr& expr, Operand to) {
  const Emitter::Temporaries temporaries(out_);
  const std::span<const Expr> parts = expr.children;
  switch (expr.kind) {
    case ExprKind::Name:
      out_.emit(expr.at, expr.binding->in_cell ? Opcode::GetCell : Opcode::GetGlobal, to, expr.binding->index,
                out_.constant(expr.name));
      break;
    case ExprKind::List:
    case ExprKind::Tuple:
      out_.emit(expr.at, expr.is(ExprKind::List) ? Opcode::MakeList : Opcode::MakeTuple, to,
                evaluate_all(parts), static_cast<int32_t>(parts.size()));
      break;
    case ExprKind::Dict:
      out_.emit(expr.at, Opcode::MakeDict, to);
      for (size_t i = 0; i < parts.size(); i += 2) insert(to, parts[i], parts[i + 1], true);
      break;
    case ExprKind::ListComprehension:
    case ExprKind::DictComprehension:
      comprehension(expr, to);
      break;
    case ExprKind::Unary:
      out_.emit(expr.at, {Opcode::Unary, expr.op, false, to, first_operand(parts[0], to)});
      break;
    case ExprKind::Not:
      out_.emit(expr.at, Opcode::Not, to, first_operand(parts[0], to));
      break;
    case ExprKind::Binary:
    case ExprKind::Index: {
      const Opcode code = expr.is(ExprKind::Index) ? Opcode::Index : opcode_of(expr.op);
      const Operand left = first_operand(parts[0], to);
      out_.emit(expr.at, {code, expr.op, false, to, left, operand(parts[1])});
      break;
    }
    case ExprKind::And:
    case ExprKind::Or:
      short_circuit(expr, to);
      break;
    case ExprKind::Conditional:
      conditional(expr, to);
      break;
    case ExprKind::Dot: {
      const Operand object = first_operand(parts[0], to);
      auto& attributes = out_.code().attributes;
      attributes.push_back(attribute_named(make_string(heap_, expr.name)));
      out_.emit(expr.at, Opcode::GetField, to, object, static_cast<int32_t>(attributes.size() - 1));
      break;
    }
    case ExprKind::Slice: {
      const Operand object = first_operand(parts[0], to);
      out_.emit(expr.at, Opcode::Slice, to, object, evaluate_all(parts.subspan(1)));
      break;
    }
    case ExprKind::Call:
      call(expr, to);
      break;
    case ExprKind::Function: {
      const Operand defaults = evaluate_all(parts);
      auto& functions = out_.code().functions;
      functions.push_back(compile(heap_, module_, *expr.function));
      out_.emit(expr.at, Opcode::MakeFunction, to, defaults, static_cast<int32_t>(functions.size() - 1));
      break;
    }
    // Only the three kinds of argument are left.
    default:
      evaluate(parts[0], to);
      break;
  }
}

void FunctionCompiler::short_circuit(const Expr& expr, Operand to) {
  evaluate(expr.children[0], to);
  const size_t decided = out_.emit(expr.at, {.code = Opcode::JumpIf, .flag = expr.is(ExprKind::Or), .a = to});
  const Emitter::Branch branch(out_);
  evaluate(expr.children[1], to);
  out_.land({decided});
}

void FunctionCompiler::conditional(const Expr& expr, Operand to) {
  const auto arm = [&](const Expr& value) {
    const Emitter::Branch branch(out_);
    evaluate(value, to);
  };
  Jumps otherwise;
  jump_if(expr.children[0], false, otherwise);
  arm(expr.children[1]);
  const size_t end = out_.emit(expr.at, Opcode::Jump);
  out_.land(otherwise);
  arm(expr.children[2]);
  out_.land({end});
}

void FunctionCompiler::insert(Operand dict, const Expr& key, const Expr& value, bool must_be_new) {
  const Emitter::Temporaries temporaries(out_);
  const Operand place = operand(key);
  out_.emit(key.at, {Opcode::Insert, {}, must_be_new, dict, place, operand(value)});
}

void FunctionCompiler::renew(const Expr& target) {
  if (target.is(ExprKind::Name)) {
    out_.emit(target.at, Opcode::Unbind, target.binding->index);
    if (target.binding->in_cell) out_.emit(target.at, Opcode::MakeCell, target.binding->index);
  } else if (target.is_compound()) {
    for (const Expr& part : target.children) renew(part);
  }
}

void FunctionCompiler::comprehension(const Expr& expr, Operand to) {
  const bool is_list = expr.is(ExprKind::ListComprehension);
  const std::span<const Expr> clauses = std::span(expr.children).subspan(expr.first_clause());
  out_.emit(expr.at, is_list ? Opcode::MakeList : Opcode::MakeDict, to);
  for (const Expr& clause : clauses) {
    if (clause.is(ExprKind::ForClause)) renew(clause.children[0]);
  }
  const Emitter::Branch branch(out_);
  const size_t outer_loops = loops_.size();
  for (const Expr& clause : clauses) {
    if (clause.is(ExprKind::ForClause)) {
      open_loop(clause.children[0], operand(clause.children[1]), clause.children[1].at);
    } else {
      // The condition may open loops of its own, and so move this one.
      Jumps skips;
      jump_if(clause.children[0], false, skips);
      for (const size_t skip : skips) loops_.back().continues.push_back(skip);
    }
  }
  if (is_list) {
    out_.emit(expr.at, Opcode::Append, to, operand(expr.children[0]));
  } else {
    insert(to, expr.children[0], expr.children[1], false);
  }
  while (loops_.size() > outer_loops) close_loop();
}

void FunctionCompiler::call(const Expr& expr, Operand to) {
  const Expr& callee = expr.children[0];
  const std::span<const Expr> arguments = std::span(expr.children).subspan(1);
  const bool is_method = callee.is(ExprKind::Dot);
  const Operand subject = first_operand(is_method ? callee.children[0] : callee, to);

  CallSite site{.first = evaluate_all(arguments), .registers = static_cast<uint32_t>(arguments.size())};
  if (is_method) site.method = attribute_named(make_string(heap_, callee.name));
  for (const Expr& argument : arguments) {
    switch (argument.kind) {
      case ExprKind::NamedArgument:
        site.names.push_back(make_string(heap_, argument.name));
        break;
      case ExprKind::StarArgument:
        site.has_args = true;
        break;
      case ExprKind::StarStarArgument:
        site.has_kwargs = true;
        break;
      default:
        ++site.positional;
        break;
    }
  }
  auto& sites = out_.code().call_sites;
  sites.push_back(std::move(site));
  out_.emit(expr.at, is_method ? Opcode::CallMethod : Opcode::Call, to, subject,
            static_cast<int32_t>(sites.size() - 1));
}

}  // namespace starlark
