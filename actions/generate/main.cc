// tenon-generate TEMPLATE VARIABLES OUTPUT: fills @NAME@, #cmakedefine and #undef lines.
#include <algorithm>
#include <cctype>
#include <map>

#include "base/bytes.h"
#include "base/file.h"
#include "base/helper_main.h"
#include "base/text.h"

namespace {

struct Variable {
  std::string raw;
  std::string in_c;  // empty when it is undefined
};

using Variables = std::map<std::string, Variable, std::less<>>;

std::string_view pop_identifier(std::string_view& text) {
  const auto* end = std::ranges::find_if_not(
      text, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; });
  const std::string_view name(text.begin(), end);
  text.remove_prefix(name.size());
  return name;
}

std::string_view pop_blanks(std::string_view& text) {
  const std::string_view blanks = text.substr(0, text.find_first_not_of(" \t"));
  text.remove_prefix(blanks.size());
  return blanks;
}

// As CMake's `if` decides.
bool is_true(const Variable& variable) {
  const std::string word = base::upper_case(variable.raw);
  constexpr std::string_view false_words[] = {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"};
  return std::ranges::find(false_words, word) == std::end(false_words) && !word.ends_with("-NOTFOUND");
}

class Filler {
 public:
  explicit Filler(Variables variables) : variables_(std::move(variables)) {}

  std::string fill(std::string_view text) {
    std::string filled(text.substr(0, text.size() - base::without_bom(text).size()));
    for (text = base::without_bom(text); !text.empty();) {
      const std::string_view before = text;
      const std::string_view line = base::pop_line(text);
      ++line_number_;
      filled += fill_line(line);
      filled += before.substr(line.size(), before.size() - text.size() - line.size());
    }
    return filled;
  }

 private:
  // With no variables the file is only being copied, and may be any file at all.
  std::string substitute(std::string_view text, bool with_braces) const {
    std::string result;
    while (!text.empty()) {
      const bool braced = with_braces && text.starts_with("${");
      const bool opens = !variables_.empty() && (braced || text.starts_with('@'));
      std::string_view rest = text.substr(braced ? 2 : 1);
      const std::string_view name = opens ? pop_identifier(rest) : "";
      if (name.empty() || !rest.starts_with(braced ? '}' : '@')) {
        result += text.front();
        text.remove_prefix(1);
        continue;
      }
      const auto found = variables_.find(name);
      if (found == variables_.end()) {
        throw base::Error(
            "BLD0009",
            "line " + std::to_string(line_number_) + " of the template needs @" + std::string(name) + "@",
            "give `vars` a value for " + std::string(name));
      }
      result += found->second.raw;
      text = rest.substr(1);
    }
    return result;
  }

  std::string fill_line(std::string_view line) const {
    std::string_view rest = line;
    pop_blanks(rest);
    if (!rest.starts_with('#')) return substitute(line, false);
    rest.remove_prefix(1);
    pop_blanks(rest);
    const std::string define = std::string(line.substr(0, line.size() - rest.size())) + "define ";
    const std::string_view directive = pop_identifier(rest);
    pop_blanks(rest);
    const std::string name(pop_identifier(rest));
    const auto found = variables_.find(name);
    const bool known = found != variables_.end();
    const std::string undefined = "/* #undef " + name + " */";
    if (directive == "cmakedefine01") return define + name + (known && is_true(found->second) ? " 1" : " 0");
    if (directive == "cmakedefine")
      return known && is_true(found->second) ? define + name + substitute(rest, true) : undefined;
    if (directive == "undef" && known)
      return found->second.in_c.empty() ? undefined : define + name + " " + found->second.in_c;
    return substitute(line, false);
  }

  Variables variables_;
  size_t line_number_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  return base::helper_main(argc, argv, [](const std::vector<std::string>& arguments) {
    const std::string table = base::read_file(arguments.at(1)).value();
    base::Reader reader(table);
    Variables variables;
    for (uint64_t left = reader.number(); left > 0; --left) {
      Variable& variable = variables[std::string(reader.text())];
      variable = {std::string(reader.text()), std::string(reader.text())};
    }
    base::write_file(arguments.at(2),
                     Filler(std::move(variables)).fill(base::read_file(arguments.at(0)).value()));
  });
}
