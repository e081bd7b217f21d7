// The one way that Tenon reports a fault: an exception that carries a diagnostic with a stable code.
// It is caught in cli/ and at an action's edge.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace base {

enum class Severity : uint8_t { Error, Warning, Note };

// A place in a file. Lines and columns count from 1, columns and the width in code points.
// One without a file stands for the command line, and is not shown.
struct Span {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t width = 1;
};

struct Diagnostic {
  std::string code;
  std::string message;
  std::string help;
  std::optional<Span> span;
  std::vector<std::string> notes;
  Severity severity = Severity::Error;
};

class Error : public std::exception {
 public:
  explicit Error(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}
  Error(std::string code, std::string message, std::string help = {}, std::optional<Span> span = {})
      : diagnostic_{std::move(code), std::move(message), std::move(help), std::move(span)} {}

  const Diagnostic& diagnostic() const { return diagnostic_; }
  const char* what() const noexcept override { return diagnostic_.message.c_str(); }

 private:
  Diagnostic diagnostic_;
};

// Reports a failed system call from `errno`, as in "cannot write 'x': No space left on device".
[[noreturn]] void throw_system_error(std::string_view verb, std::string_view path);

struct Code {
  std::string_view name;
  int exit_status;
  std::string_view title;
  std::string_view explanation;
};

std::span<const Code> codes();
const Code* find_code(std::string_view name);

}  // namespace base
