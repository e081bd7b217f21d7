// The Starlark interpreter, as its host sees it. With call.h and value.h, this is the whole interface.
//
// A script's failure is a base::Error of code BLD0002 with a span, and the call stack in its notes. A
// base::Error without a span from a native function or the loader gets both, and keeps its code. Any other
// exception passes through unchanged. After either, the interpreter is still usable, and a file that did not
// finish runs again when it is next asked for.
//
// Interpreters share nothing, so each thread may have its own.
#pragma once

#include <any>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "starlark/call.h"
#include "starlark/limits.h"
#include "starlark/value.h"

namespace starlark {

struct Source {
  std::string identity;  // two sources with one identity are one module
  std::string file;      // as diagnostics show it
  std::string text;
};

struct Options {
  // Gets each line without its ending. With no handler, the lines are dropped.
  std::function<void(std::string_view line)> print;
  // Gets the label as written and the identity of the module that loads it. With none, `load` fails.
  std::function<Source(std::string_view label, std::string_view from)> load;
  Limits limits;
};

using NativeFunction = std::function<Value(const Call&)>;
using Fields = std::vector<std::pair<std::string, Value>>;

class Interpreter {
 public:
  explicit Interpreter(Options options = {});
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  // Freezes the value, and gives it that name in every file that is evaluated from now on.
  void predeclare(std::string name, Value value);

  // Runs the file, unless its identity has run already, and freezes it. The fields of the result are the
  // file's own globals: `evaluate(source).field("build")`.
  Value evaluate(const Source& source);
  // A native function may call this too.
  Value call(const Value& function, std::vector<Value> positional = {}, const Fields& named = {});

  // None, bools and numbers need no interpreter; see Value.
  Value string(std::string_view text);
  Value bytes(std::string_view data);
  Value list(const std::vector<Value>& items);
  Value strings(const std::vector<std::string>& items);  // a list
  Value tuple(const std::vector<Value>& items);
  Value dict(const std::vector<std::pair<Value, Value>>& entries);
  Value string_dict(const StringPairs& entries);
  Value structure(const Fields& fields, std::string type_name = "struct");
  Value function(std::string name, NativeFunction body);
  // A value that scripts can only pass around. `Value::payload` gets the payload back.
  Value opaque(std::string type_name, std::any payload);

  std::string str(const Value& value);
  std::string repr(const Value& value);

 private:
  std::unique_ptr<Machine> machine_;
};

}  // namespace starlark
