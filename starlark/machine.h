// The state behind an Interpreter: its heap, its modules, and the functions that are active.
// machine.cc runs instructions, machine_calls.cc passes arguments, and machine_modules.cc loads files.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "starlark/code.h"
#include "starlark/interpreter.h"
#include "starlark/objects.h"
#include "starlark/universe.h"

namespace starlark {

struct Native final : Identity {
  Native(Heap& heap, std::string&& name, NativeFunction&& body) noexcept
      : Identity(heap), name(std::move(name)), body(std::move(body)) {}
  std::string name;
  NativeFunction body;
};

// The callee may move the values away.
struct Arguments {
  std::span<Value> positional;
  std::span<const Value> names;
  std::span<Value> named;
};

class Machine {
  // First, so that it goes last.
  std::unique_ptr<Heap, Heap::Close> owned_heap_;

 public:
  Machine(Interpreter& interpreter, Options options);

  Heap& heap;
  Interpreter& interpreter;
  const Options options;
  Universe universe;

  Value evaluate(const Source& source);
  Value call(const Value& callee, const Arguments& arguments);

  bool idle() const { return depth_ == 0; }
  base::Span span() const;
  std::vector<base::Span> stack() const;

 private:
  // One level of the call stack, within the limit. However it ends, the registers are emptied, which also
  // ends the function's loops. A native function has no code.
  class Activation {
   public:
    Activation(Machine& machine, Code* code);
    Activation(const Activation&) = delete;
    Activation& operator=(const Activation&) = delete;
    ~Activation();

   private:
    Machine& machine_;
    Code* code_;
  };

  Value run(Code& code);
  Value make_function(Code& code, Value* registers, Value* defaults);
  Value call_function(const Function& function, const Arguments& arguments);
  Value call_builtin(const Builtin& builtin, const Value* self, const Arguments& arguments);
  // With a `method`, `subject` is its receiver; otherwise it is the callee.
  Value call_at(const CallSite& site, Value* registers, const Value& subject, const Builtin* method);
  Value call_spread(const CallSite& site, const Arguments& fixed, const Value& subject,
                    const Builtin* method);

  Value load(const Module& from, std::string_view label);
  Value compile_and_run(const Source& source);
  void check_cycle(const Source& source) const;
  // Adds a note for each active function, from the innermost one out.
  void add_stack(base::Diagnostic& diagnostic) const;
  static std::string stack_note(std::string_view subject, std::string_view verb, const Code& caller);

  // Also those that failed, since the host may hold one of their functions.
  std::vector<std::unique_ptr<Module>> modules_;
  Value finished_;  // a dict from identities to what `evaluate` returned
  Code* innermost_ = nullptr;
  size_t depth_ = 0;
};

}  // namespace starlark
