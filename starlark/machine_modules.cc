// How a file becomes a module: once, and frozen.
#include "starlark/compiler.h"
#include "starlark/machine.h"
#include "starlark/parser.h"
#include "starlark/resolver.h"
#include "starlark/table.h"

namespace starlark {
namespace {

constexpr size_t steps_per_source_byte = 20;
constexpr size_t steps_per_load = 1000;

struct Export {
  Value name;
  int32_t global;
};

// The syntax tree is far larger than the code, and is gone before the file runs.
std::vector<Export> compile_module(Heap& heap, Universe& universe, std::string_view text, Module& module) {
  if (text.size() > heap.limits.source_bytes) {
    fail({"the file passed the limit of ", heap.limits.source_bytes, " bytes of source"});
  }
  heap.charge(text.size() * steps_per_source_byte);
  FileSyntax syntax = parse(heap, module.file, text);
  resolve(heap, module.file, universe, syntax);
  module.top_level = compile(heap, module, syntax.top_level);
  module.globals.resize(syntax.globals.size(), Value::unbound());

  std::vector<Export> exports;
  for (const auto& global : syntax.globals) {
    if (!global->loaded) exports.push_back({make_string(heap, global->name), global->index});
  }
  return exports;
}

Value freeze_module(Heap& heap, const Module& module, const std::vector<Export>& exports) {
  Values names(heap);
  Values values(heap);
  for (const Export& next : exports) {
    names.push(next.name);
    values.push(module.globals[next.global]);
  }
  Value result = make_struct(heap, "module", names, values);
  freeze(result);
  return result;
}

}  // namespace

Value Machine::load(const Module& from, std::string_view label) {
  if (!options.load) fail({"cannot load '", label, "': load is not available here"});
  const Source source = options.load(label, from.identity);
  heap.charge(steps_per_load + source.text.size() / 4);
  return evaluate(source);
}

void Machine::check_cycle(const Source& source) const {
  std::vector<const Module*> loaders;
  for (const Code* code = innermost_; code != nullptr; code = code->caller) {
    if (!code->name.empty()) continue;
    loaders.push_back(code->module);
    if (code->module->identity != source.identity) continue;
    std::string path;
    for (size_t i = loaders.size(); i-- > 0;) path += loaders[i]->file + " -> ";
    fail({"the loads form a cycle: ", path, source.file});
  }
}

Value Machine::evaluate(const Source& source) try {
  if (finished_.is_none()) finished_ = make_dict(heap);
  const Value identity = make_string(heap, source.identity);
  if (const Entry* done = finished_.get<Table>().find(identity)) return done->value;
  check_cycle(source);
  Value result = compile_and_run(source);
  finished_.get<Table>().set(identity, result);
  return result;
} catch (const base::Error& error) {
  if (error.diagnostic().span || !idle()) throw;
  // A limit was passed outside the file's code, and there is no `load` to show instead.
  fail_at(source.file, {}, {error.diagnostic().message}, error.diagnostic().help);
}

Value Machine::compile_and_run(const Source& source) {
  Module& module = *modules_.emplace_back(std::make_unique<Module>(Module{source.identity, source.file}));
  std::vector<Export> exports;
  try {
    exports = compile_module(heap, universe, source.text, module);
  } catch (const base::Error& error) {
    base::Diagnostic diagnostic = error.diagnostic();
    if (!diagnostic.span) diagnostic.span = Position().in(source.file);
    if (innermost_ != nullptr) diagnostic.notes.push_back(stack_note(source.file, "loaded", *innermost_));
    add_stack(diagnostic);
    throw base::Error(std::move(diagnostic));
  }
  {
    const Activation activation(*this, module.top_level.get());
    run(*module.top_level);
  }
  return freeze_module(heap, module, exports);
}

}  // namespace starlark
