#include "starlark/compiler.h"

#include "starlark/function_compiler.h"
#include "starlark/objects.h"

namespace starlark {
namespace {

// Whether its code writes its destination before it has read all that it needs, as `x = y or x` would.
bool writes_early(const Expr& expr) {
  return expr.is(ExprKind::And) || expr.is(ExprKind::Or) || expr.is(ExprKind::Conditional) ||
         expr.is(ExprKind::Dict) || expr.is(ExprKind::ListComprehension) ||
         expr.is(ExprKind::DictComprehension);
}

}  // namespace

std::unique_ptr<Code> compile(Heap& heap, Module& module, const FunctionSyntax& function) {
  return FunctionCompiler(heap, module, function).run();
}

std::unique_ptr<Code> FunctionCompiler::run() {
  signature();
  block(function_.body);
  out_.emit(function_.at, Opcode::Return, out_.constant(Value()));
  return out_.finish();
}

void FunctionCompiler::signature() {
  Code& code = out_.code();
  code.module = &module_;
  code.name = function_.name;
  code.at = function_.at;
  code.positional = function_.positional;
  code.has_args = function_.args.has_value();
  code.has_kwargs = function_.kwargs.has_value();
  for (const ParameterSyntax& parameter : function_.parameters) {
    code.parameters.push_back(make_string(heap_, parameter.name));
    code.has_default.push_back(parameter.has_default);
  }
  const size_t given = code.parameters.size() + (code.has_args ? 1 : 0) + (code.has_kwargs ? 1 : 0);
  for (size_t i = 0; i < given; ++i) out_.mark_bound(static_cast<Operand>(i));

  std::vector<bool> captured(function_.locals.size());
  for (const auto& [outer, inner] : function_.captures) {
    code.captures.push_back({outer->index, inner->index});
    captured[inner->index] = true;
  }
  for (const auto& local : function_.locals) {
    if (local->in_cell && !captured[local->index]) out_.emit(local->at, Opcode::MakeCell, local->index);
  }
}

void FunctionCompiler::block(const Block& body) {
  for (const Stmt& stmt : body) statement(stmt);
}

void FunctionCompiler::statement(const Stmt& stmt) {
  const Emitter::Temporaries temporaries(out_);
  switch (stmt.kind) {
    case StmtKind::Expression:
      operand(stmt.exprs[0]);
      break;
    case StmtKind::Assign:
      assignment(stmt.exprs[0], stmt.exprs[1]);
      break;
    case StmtKind::Augment:
      augmented_assignment(stmt);
      break;
    case StmtKind::If:
      if_statement(stmt);
      break;
    case StmtKind::For: {
      const Operand source = operand(stmt.exprs[1]);
      const Emitter::Branch branch(out_);
      open_loop(stmt.exprs[0], source, stmt.exprs[1].at);
      block(stmt.blocks[0]);
      close_loop();
      break;
    }
    case StmtKind::Return:
      out_.emit(stmt.at, Opcode::Return, operand(stmt.exprs[0]));
      break;
    case StmtKind::Break:
      loops_.back().breaks.push_back(out_.emit(stmt.at, Opcode::Jump));
      break;
    case StmtKind::Continue:
      loops_.back().continues.push_back(out_.emit(stmt.at, Opcode::Jump));
      break;
    case StmtKind::Pass:
      break;
    case StmtKind::Load:
      load(stmt);
      break;
  }
}

void FunctionCompiler::load(const Stmt& stmt) {
  const Operand module = out_.temporary(2);
  out_.emit(stmt.exprs[0].at, Opcode::Load, module, out_.constant(stmt.exprs[0].value));
  for (const Expr& name : std::span(stmt.exprs).subspan(1)) {
    out_.emit(name.at, Opcode::Import, module + 1, module, out_.constant(name.value));
    store(name, module + 1);
  }
}

void FunctionCompiler::if_statement(const Stmt& stmt) {
  const Emitter::Branch later_conditions(out_);
  Jumps ends;
  for (size_t i = 0; i < stmt.blocks.size(); ++i) {
    Jumps skips;
    if (i < stmt.exprs.size()) jump_if(stmt.exprs[i], false, skips);
    const Emitter::Branch branch(out_);
    block(stmt.blocks[i]);
    if (i + 1 < stmt.blocks.size()) ends.push_back(out_.emit(stmt.at, Opcode::Jump));
    out_.land(skips);
  }
  out_.land(ends);
}

void FunctionCompiler::open_loop(const Expr& target, Operand source, Position at) {
  OpenLoop loop{at, out_.temporary()};
  loop.item = is_in_register(target) ? target.binding->index : out_.temporary();
  out_.emit(at, Opcode::StartLoop, loop.state, source);
  loop.continues.push_back(out_.emit(at, Opcode::Jump));
  loop.body = out_.next_instruction();
  store(target, loop.item);
  loops_.push_back(std::move(loop));
}

void FunctionCompiler::close_loop() {
  const OpenLoop& loop = loops_.back();
  out_.land(loop.continues);
  out_.emit(loop.at, Opcode::Next, loop.item, loop.state, loop.body);
  out_.land(loop.breaks);
  out_.emit(loop.at, Opcode::Unbind, loop.state);
  loops_.pop_back();
}

void FunctionCompiler::assignment(const Expr& target, const Expr& value) {
  if (is_in_register(target) && !writes_early(value)) {
    evaluate(value, target.binding->index);
    out_.mark_bound(target.binding->index);
  } else if (target.is_compound() && value.is_compound() && target.children.size() == value.children.size()) {
    Operand next = evaluate_all(value.children);
    for (const Expr& part : target.children) store(part, next++);
  } else {
    store(target, operand(value));
  }
}

void FunctionCompiler::augmented_assignment(const Stmt& stmt) {
  const Expr& target = stmt.exprs[0];
  const auto apply = [&](Operand to) {
    out_.emit(stmt.at, {opcode_of(stmt.op), stmt.op, true, to, to, operand(stmt.exprs[1])});
  };
  if (target.is(ExprKind::Index)) {
    const Operand object = operand(target.children[0]);
    const Operand index = operand(target.children[1]);
    const Operand item = out_.temporary();
    out_.emit(target.at, Opcode::Index, item, object, index);
    apply(item);
    out_.emit(target.at, Opcode::SetIndex, object, index, item);
  } else if (target.is(ExprKind::Dot)) {
    // This fails whatever the value, so none is computed.
    store(target, 0);
  } else {
    const Operand value = operand(target);
    apply(value);
    store(target, value);
  }
}

void FunctionCompiler::store(const Expr& target, Operand value) {
  const Emitter::Temporaries temporaries(out_);
  if (target.is_compound()) {
    Operand next = out_.temporary(target.children.size());
    out_.emit(target.at, Opcode::Unpack, next, value, static_cast<int32_t>(target.children.size()));
    for (const Expr& part : target.children) store(part, next++);
  } else if (target.is(ExprKind::Index)) {
    const Operand object = operand(target.children[0]);
    out_.emit(target.at, Opcode::SetIndex, object, operand(target.children[1]), value);
  } else if (target.is(ExprKind::Dot)) {
    out_.emit(target.at, Opcode::SetField, operand(target.children[0]), 0, out_.constant(target.name));
  } else if (is_in_register(target)) {
    const Operand local = target.binding->index;
    if (local != value)
      out_.emit(target.at, out_.is_temporary(value) ? Opcode::Move : Opcode::Copy, local, value);
    out_.mark_bound(local);
  } else {
    out_.emit(target.at, target.binding->in_cell ? Opcode::SetCell : Opcode::SetGlobal, target.binding->index,
              value);
  }
}

}  // namespace starlark
