// An interpreter for tests: it loads files from a map, keeps what is printed, and has `check(got, wanted)`.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "starlark/interpreter.h"

namespace starlark {

struct Host {
  explicit Host(const Limits& limits = {});

  // Evaluates `text` as a new module, shown as main.star.
  Value run(const std::string& text);
  // The diagnostic that `run` ends with. If it succeeds, the message is "no error".
  base::Diagnostic failure(const std::string& text);

  std::map<std::string, std::string> files;
  std::string printed;
  int runs = 0;
  Interpreter star;
};

base::Diagnostic failure_of(const std::function<void()>& action);
// "file:line:column"
std::string place(const std::optional<base::Span>& span);

}  // namespace starlark
