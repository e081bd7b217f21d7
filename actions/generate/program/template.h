// A template and its variables. The file is read a line at a time, so it may have any size.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace actions {

struct Variable {
  std::string raw;
  std::string in_c;  // empty when it is undefined
};

using Variables = std::map<std::string, Variable, std::less<>>;

struct TemplateLine {
  size_t number = 0;
  std::string_view bom;  // of the first line
  std::string_view text;
  std::string_view ending;
};

struct Template {
  std::string path;
  std::string name;  // for messages
  Variables variables;

  // Stops at a NUL byte or at a line of more than 16 MiB, and then returns false: the file is no text.
  bool read_lines(const std::function<void(const TemplateLine&)>& use) const;

  // Throws BLD0009. `fault` follows the words "line 3 of 'a.in'".
  [[noreturn]] void refuse(size_t line, const std::string& fault, const std::string& help) const;
  // In a compiler's form, so that it is shown and counted as any tool's warning is.
  void warn(size_t line, const std::string& message) const;
};

}  // namespace actions
