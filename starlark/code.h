// Compiled functions: instructions for a register machine.
//
// Starlark forbids recursion, so a function is active at most once, and its frame can be part of its code:
// a call allocates nothing. The constants lie just below the registers, so an operand is one signed index
// whichever it is. The registers are the locals, then the temporaries.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "starlark/builtin.h"
#include "starlark/error.h"
#include "starlark/operator.h"
#include "starlark/value.h"

namespace starlark {

// Below, a, b and c stand for the registers or constants that they index, unless they are called numbers.
enum class Opcode : uint8_t {
  Copy,        // a = b
  Move,        // a = b, which is a temporary and is emptied
  Unbind,      // a = unbound
  CheckBound,  // fails if a is unbound; c is its name
  GetGlobal,   // a = the global numbered b; c is its name
  SetGlobal,   // the global numbered a = b
  MakeCell,    // a = a new cell that holds a
  GetCell,     // a = what the cell b holds; c is its name
  SetCell,     // the cell a holds b

  // a = b `op` c. With `flag`, as an augmented assignment. All but the last have a short way for ints.
  Add,
  Subtract,
  Multiply,
  FloorDivide,
  Remainder,
  BitAnd,
  Binary,

  Unary,  // a = `op` b
  Not,    // a = not b

  // These go on at the instruction numbered c.
  Jump,
  JumpIf,         // if the truth of a is `flag`
  JumpIfEqual,    // if (a == b) is `flag`
  JumpIfOrdered,  // if (a `op` b) is `flag`, for < and >; the other two are their opposites
  JumpIfIn,       // if (a in b) is `flag`
  Next,           // if the loop b has another item, which goes to a

  StartLoop,  // a = a loop over b
  Unpack,     // as many registers as the number c, from a on = the items of b
  Index,      // a = b[c]
  SetIndex,   // a[b] = c
  Slice,      // a = b[start:stop:step], which are in three registers from c on
  GetField,   // a = b.name, for the attribute numbered c
  SetField,   // fails, since no value has fields that can be set; a is the object and c the name
  MakeList,   // a = as many registers as the number c, from b on
  MakeTuple,  // likewise
  MakeDict,   // a = {}
  Append,     // a.append(b)
  Insert,     // a[b] = c for a new dict; with `flag`, the key must be new

  MakeFunction,  // a = the inner function numbered c, with its defaults from b on
  Call,          // a = b(...), for the call site numbered c
  CallMethod,    // a = b.name(...), likewise
  Return,        // a
  Load,          // a = the module that b names
  Import,        // a = the global of the module b that c names
};

struct Instruction {
  Opcode code;
  Operator op = Operator::Add;
  bool flag = false;
  int32_t a = 0;
  int32_t b = 0;
  int32_t c = 0;
};

// The arguments lie in consecutive registers: positional, named, *args, **kwargs.
struct CallSite {
  int32_t first = 0;
  uint32_t positional = 0;
  uint32_t registers = 0;
  bool has_args = false;
  bool has_kwargs = false;
  std::vector<Value> names;
  Attribute method;
};

struct Module;

struct Code {
  // A cell's register in the enclosing function, and in this one.
  struct Capture {
    int32_t outer;
    int32_t inner;
  };

  Module* module = nullptr;
  std::string name;  // empty for the top level
  Position at;

  std::vector<Value> parameters;  // the names, without *args and **kwargs
  std::vector<bool> has_default;
  size_t positional = 0;
  bool has_args = false;
  bool has_kwargs = false;
  std::vector<Capture> captures;

  std::vector<Instruction> instructions;
  std::vector<Position> positions;  // of each instruction
  std::vector<CallSite> call_sites;
  std::vector<Attribute> attributes;
  std::vector<std::unique_ptr<Code>> functions;

  std::vector<Value> slots;    // the constants, last first, and then the registers
  std::span<Value> registers;  // all unbound while the function is not active

  bool active = false;
  // While it is active.
  const Instruction* current = nullptr;
  Code* caller = nullptr;
};

struct Module {
  std::string identity;
  std::string file;
  std::vector<Value> globals;
  std::unique_ptr<Code> top_level;
};

}  // namespace starlark
