// The tokens of Ninja's language, which build files and dyndep files share. All faults throw BLD0014.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "ninja/template.h"

namespace ninja {

class Scanner {
 public:
  struct Binding {
    std::string_view name;
    Template value;
  };

  // The text must outlive the scanner.
  Scanner(std::string_view text, std::string file) : text_(text), statement_{std::move(file), 1, 1} {}

  // Passes over empty lines and comments, and takes the first word of a statement. Nullopt at the end.
  std::optional<std::string_view> statement();
  // `what` says in an error what the name is of.
  std::string_view name(std::string_view what);
  // Takes ":", "|", "||" or "|@" if it comes next.
  bool take(std::string_view sign);
  void expect(std::string_view sign);
  void expect_line_end();

  // Empty if no path comes next.
  Template path();
  std::vector<Template> paths();
  // `=` and the rest of the line.
  Template assigned_value();
  // The next line, if it is indented.
  std::optional<Binding> binding();

  // These are about the last statement, or about the place that the scanner has come to.
  const base::Span& statement_span() const { return statement_; }
  [[noreturn]] void fail_statement(std::string message, std::string help) const;
  [[noreturn]] void fail(std::string message, std::string help) const;

 private:
  std::string_view rest() const { return text_.substr(at_); }
  bool take_line_end();
  bool take_continuation();
  void skip_spaces();
  void skip_comments();
  std::string_view take_name(bool with_dots);
  void add_escape(Template& text);
  Template text_until(std::string_view ends);

  std::string_view text_;
  base::Span statement_;
  size_t at_ = 0;
  size_t line_start_ = 0;
  uint32_t line_ = 1;
};

}  // namespace ninja
