#include "actions/generate/program/fill.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "actions/generate/program/syntax.h"
#include "actions/generate/style.h"
#include "base/diagnostic.h"
#include "base/file.h"
#include "base/text.h"

namespace actions {
namespace {

using Tool = Dialect::Tool;
using Undefs = Dialect::Undefs;

constexpr const char* at_only_help = "write style = \"cmake-at-only\" to fill only @NAME@";

// CMake takes these words in any case, and NOTFOUND only in capitals.
bool is_true(const Variable* variable) {
  constexpr std::string_view false_words[] = {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE"};
  return variable != nullptr && variable->raw != "NOTFOUND" && !variable->raw.ends_with("-NOTFOUND") &&
         std::ranges::find(false_words, base::upper_case(variable->raw)) == std::end(false_words);
}

class LineFiller {
 public:
  LineFiller(const Template& source, const Dialect& dialect, const TemplateLine& line)
      : source_(source), dialect_(dialect), line_(line) {}

  // Both tools end the last line, and CMake ends each with a line feed alone.
  std::string filled() const {
    if (dialect_.tool == Tool::CMake) return substituted(with_cmake_directive()) + "\n";
    std::optional<std::string> text = autoconf_directive();
    if (!text) text = substituted(line_.text);
    return *text + (line_.ending.starts_with('\r') ? "\r\n" : "\n");
  }

 private:
  const Variable* find(std::string_view name) const {
    const auto found = source_.variables.find(name);
    return found == source_.variables.end() ? nullptr : &found->second;
  }

  std::string with_cmake_directive() const {
    const auto as_define = [&](const Directive& directive) {
      const std::string_view opening = directive.before.substr(directive.before.rfind('#'));
      return base::replace_all(line_.text, fmt::format("{}{}", opening, directive.word),
                               fmt::format("{}define", opening));
    };
    if (const std::optional<Directive> directive = find_directive(line_.text, "cmakedefine")) {
      return is_true(find(directive->name)) ? as_define(*directive)
                                            : fmt::format("/* #undef {} */", directive->name);
    }
    if (const std::optional<Directive> directive = find_directive(line_.text, "cmakedefine01"))
      return as_define(*directive) + (is_true(find(directive->name)) ? " 1" : " 0");
    return std::string(line_.text);
  }

  std::optional<std::string> autoconf_directive() const {
    const std::optional<Directive> directive = leading_directive(line_.text);
    if (dialect_.undefs == Undefs::None || !directive || directive->name.empty() ||
        directive->rest.find_first_not_of(" \t(/") == 0)
      return std::nullopt;
    const Variable* variable = find(directive->name);
    const bool rewrites_all = dialect_.undefs == Undefs::All;
    const bool is_undef = directive->word == "undef";
    if (variable != nullptr && !variable->in_c.empty() &&
        (is_undef || (rewrites_all && directive->word == "define" && !base::contains(directive->rest, "@"))))
      return fmt::format("{}define {} {}", directive->before, directive->name, variable->in_c);
    if (is_undef && (variable != nullptr || rewrites_all))
      return fmt::format("/* {}undef {} */", directive->before, directive->name);
    return std::nullopt;
  }

  std::string value_of(std::string_view name, bool in_braces) const {
    if (const Variable* variable = find(name)) return variable->raw;
    const std::string reference = in_braces ? fmt::format("${{{}}}", name) : fmt::format("@{}@", name);
    if (dialect_.keeps_unknown_names) return reference;
    source_.refuse(line_.number, "needs " + reference,
                   fmt::format("give `vars` a value for {}; \"\" leaves it empty. If it is no variable, {}",
                               name, in_braces ? at_only_help : "give it the value \"" + reference + "\""));
  }

  // If `text` opens with @NAME@, removes that and returns its value.
  std::optional<std::string> pop_at_reference(std::string_view& text) const {
    if (!text.starts_with('@')) return std::nullopt;
    std::string_view rest = text.substr(1);
    const std::string_view name = dialect_.tool == Tool::CMake ? pop_cmake_name(rest) : pop_identifier(rest);
    if (name.empty() || !rest.starts_with('@')) return std::nullopt;
    text = rest.substr(1);
    return value_of(name, false);
  }

  // The same for ${NAME}, whose name may hold further references.
  std::optional<std::string> pop_brace_reference(std::string_view& text, int depth) const {
    constexpr int deepest = 100;
    if (!dialect_.fills_braces || !text.starts_with('$')) return std::nullopt;
    std::string_view rest = text.substr(1);
    const std::string_view scope = pop_cmake_name(rest);
    if (!rest.starts_with('{')) return std::nullopt;
    if (!scope.empty()) {
      source_.refuse(line_.number, fmt::format("has ${}{{...}}, and only `vars` fills a template", scope),
                     fmt::format("use a name of `vars` there, or {}", at_only_help));
    }
    rest.remove_prefix(1);
    std::string name(pop_cmake_name(rest));
    while (!rest.starts_with('}')) {
      const std::optional<std::string> inner =
          depth < deepest ? pop_reference(rest, depth + 1) : std::nullopt;
      if (!inner) {
        source_.refuse(line_.number, "has a `${` that no name and `}` follow",
                       fmt::format("CMake refuses it too; mend the line, or {}", at_only_help));
      }
      name += *inner;
      name += pop_cmake_name(rest);
    }
    text = rest.substr(1);
    return name.empty() ? "" : value_of(name, true);
  }

  std::optional<std::string> pop_reference(std::string_view& text, int depth) const {
    return text.starts_with('@') ? pop_at_reference(text) : pop_brace_reference(text, depth);
  }

  // A value is not searched for further references.
  std::string substituted(std::string_view text) const {
    std::string result;
    while (!text.empty()) {
      const std::optional<std::string> value = pop_reference(text, 0);
      const std::string_view plain = text.substr(0, value ? 0 : text.find_first_of("@$", 1));
      result += value ? *value : plain;
      text.remove_prefix(plain.size());
    }
    return result;
  }

  const Template& source_;
  const Dialect& dialect_;
  const TemplateLine& line_;
};

}  // namespace

Dialect dialect_of(std::string_view style) {
  if (style == template_style::cmake) return {.tool = Tool::CMake, .fills_braces = true};
  if (style == template_style::cmake_at_only) return {.tool = Tool::CMake};
  if (style == template_style::autoconf) return {.tool = Tool::Autoconf};
  if (style == template_style::autoheader)
    return {.tool = Tool::Autoconf, .keeps_unknown_names = true, .undefs = Undefs::All};
  return {};
}

void fill(const Template& source, const Dialect& dialect, const std::string& output) {
  const base::Fd file = base::create_file(output, 0666);
  if (dialect.tool == Tool::None)
    return base::copy_data(base::open_file(source.path, O_RDONLY).get(), file.get(), output);
  constexpr size_t block = 1 << 16;
  std::string pending;
  const bool is_text = source.read_lines([&](const TemplateLine& line) {
    pending += line.bom;
    if (!line.text.empty() || !line.ending.empty()) pending += LineFiller(source, dialect, line).filled();
    if (pending.size() < block) return;
    base::write_all(file.get(), pending, output);
    pending.clear();
  });
  if (!is_text) {
    throw base::Error(
        "BLD0009",
        fmt::format("'{}' is no text: it has a NUL byte, or a line of more than 16 MiB", source.name),
        "save it as UTF-8; or, to copy it as it is, leave out `vars` and `style`");
  }
  base::write_all(file.get(), pending, output);
}

}  // namespace actions
