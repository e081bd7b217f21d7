#include "actions/generate/program/guess.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/generate/program/syntax.h"
#include "actions/generate/style.h"
#include "base/path.h"
#include "base/text.h"

namespace actions {
namespace {

// Names, each with the first line that has it.
using Names = std::map<std::string, size_t, std::less<>>;

// What a template shows of its tool.
struct Survey {
  Names cmake_defines;
  Names at_references;
  Names brace_references;
  Names assignments;  // NAME=, as a shell, make and pkg-config set variables of their own
  Names undefs;       // of names that have a value
  Names filled_defines;
  bool is_from_autoheader = false;
};

void note(Names& names, std::string_view name, const TemplateLine& line) {
  constexpr size_t most_names = 100'000;
  if (!name.empty() && names.size() < most_names) names.emplace(name, line.number);
}

void note_references(Names& names, const TemplateLine& line, std::string_view opening, char closing) {
  std::string_view rest = line.text;
  for (size_t start = 0; (start = rest.find(opening)) != std::string_view::npos;) {
    rest.remove_prefix(start + opening.size());
    const std::string_view name = pop_cmake_name(rest);
    if (name.empty() || !rest.starts_with(closing)) continue;
    note(names, name, line);
    rest.remove_prefix(1);
  }
}

// The name that the line sets, as `prefix=`, `export prefix=` and `  prefix ?=` do; or nothing.
std::string_view assigned_name(std::string_view text) {
  constexpr std::string_view keywords[] = {"export", "local", "readonly", "override", "declare", "typeset"};
  constexpr std::string_view operators[] = {"=", ":=", "::=", "?=", "+=", "!="};
  text = base::trimmed(text);
  std::string_view name = pop_identifier(text);
  while (std::ranges::count(keywords, name) > 0 && !text.starts_with('=')) {
    text = base::trimmed(text);
    if (text.starts_with('-')) pop_cmake_name(text);  // as in `declare -x`
    text = base::trimmed(text);
    name = pop_identifier(text);
  }
  text = base::trimmed(text);
  if (std::ranges::none_of(operators, [&](std::string_view sign) { return text.starts_with(sign); }))
    return {};
  // `VERSION = "${VERSION}"` has no value unless the braces are filled.
  const bool needs_filling =
      base::contains(text, fmt::format("${{{}}}", name)) && !base::contains(text, fmt::format("@{}@", name));
  return needs_filling ? std::string_view() : name;
}

void survey_line(const TemplateLine& line, const Variables& variables, Survey& survey) {
  note_references(survey.at_references, line, "@", '@');
  note_references(survey.brace_references, line, "${", '}');
  if (line.number == 1) survey.is_from_autoheader = base::contains(line.text, " by autoheader");
  note(survey.assignments, assigned_name(line.text), line);

  const std::optional<Directive> directive = leading_directive(line.text);
  if (!directive) return;
  if (directive->word == "cmakedefine" || directive->word == "cmakedefine01")
    note(survey.cmake_defines, directive->name.empty() ? directive->rest : directive->name, line);
  if (directive->word == "undef" && variables.contains(directive->name))
    note(survey.undefs, directive->name, line);
  if (directive->word == "define" && base::contains(directive->rest, "@"))
    note(survey.filled_defines, directive->name, line);
}

template <class Predicate>
const Names::value_type* find_name(const Names& names, Predicate fits) {
  const auto found = std::ranges::find_if(names, [&](const auto& entry) { return fits(entry.first); });
  return found == names.end() ? nullptr : &*found;
}

Dialect as_cmake(const Template& source, const Survey& survey) {
  Dialect dialect = dialect_of(template_style::cmake);
  if (source.variables.empty()) {
    const Names& references = survey.at_references.empty() ? survey.brace_references : survey.at_references;
    if (!references.empty()) {
      const auto& [name, line] = *references.begin();
      source.warn(line, fmt::format("{} is not filled in, since there are no `vars`", name));
    }
    dialect.fills_braces = false;
    dialect.keeps_unknown_names = true;
  }
  const auto has_no_other_use = [&](const std::string& name) {
    return !survey.cmake_defines.contains(name) && !survey.at_references.contains(name) &&
           !survey.brace_references.contains(name);
  };
  if (const auto* undef = find_name(survey.undefs, has_no_other_use)) {
    source.warn(undef->second,
                fmt::format("`#undef {0}` stays in a CMake template, so nothing uses the value of {0}; write "
                            "`#define {0} @{0}@`, or take {0} out of `vars`",
                            undef->first));
  }
  return dialect;
}

Dialect as_autoconf(const Template& source, const Survey& survey) {
  if (const auto* open = find_name(survey.brace_references, [&](const std::string& name) {
        return !survey.assignments.contains(name);
      })) {
    source.warn(open->second,
                fmt::format("${{{}}} stays, since `vars` has no value for it; give it one, or write "
                            "style = \"autoconf\" or \"cmake-at-only\" if it is meant to stay",
                            open->first));
  }
  Dialect dialect = dialect_of(template_style::autoconf);
  // An `#undef` beside a filled `#define` of its name is meant for the compiler.
  if (base::contains(base::basename(source.name), ".cmake") ||
      find_name(survey.undefs, [&](const std::string& name) { return survey.filled_defines.contains(name); }))
    return dialect;
  if (const auto* both = find_name(
          survey.undefs, [&](const std::string& name) { return survey.at_references.contains(name); })) {
    source.warn(both->second, fmt::format("`#undef {}` is filled in; write style = \"autoheader\" if that is "
                                          "meant, or style = \"cmake\" or \"autoconf\" to keep the line",
                                          both->first));
  }
  dialect.undefs = Dialect::Undefs::Known;
  return dialect;
}

Dialect as_copy(const Template& source, const Survey& survey) {
  const auto is_identifier = [](std::string_view name) {
    return !pop_identifier(name).empty() && name.empty();
  };
  if (const auto* open = find_name(survey.at_references, is_identifier)) {
    source.warn(open->second,
                fmt::format("@{}@ is not filled in, since there are no `vars`; give it a value, or "
                            "write style = \"copy\" if it is meant to stay",
                            open->first));
  }
  return dialect_of(template_style::copy);
}

}  // namespace

Dialect guess_dialect(const Template& source) {
  Survey survey;
  const bool is_text =
      source.read_lines([&](const TemplateLine& line) { survey_line(line, source.variables, survey); });
  if (source.variables.empty() && !is_text) return dialect_of(template_style::copy);
  if (source.variables.empty() && survey.cmake_defines.empty()) return as_copy(source, survey);
  if (!is_text) return dialect_of(template_style::autoconf);  // which refuses it
  if (!survey.cmake_defines.empty()) return as_cmake(source, survey);
  if (survey.is_from_autoheader) return dialect_of(template_style::autoheader);

  // In `prefix=@prefix@` and `libdir=${prefix}/lib`, the braces are the output's own.
  const auto is_ours = [&](const std::string& name) {
    return source.variables.contains(name) &&
           !(survey.assignments.contains(name) && survey.at_references.contains(name));
  };
  const bool has_only_braces =
      !survey.brace_references.empty() && survey.at_references.empty() && survey.undefs.empty();
  const auto* ours = find_name(survey.brace_references, is_ours);
  if (ours == nullptr) return has_only_braces ? as_cmake(source, survey) : as_autoconf(source, survey);
  const auto is_only_in_braces = [&](const std::string& name) {
    return is_ours(name) && !survey.at_references.contains(name);
  };
  if (find_name(survey.brace_references, is_only_in_braces) == nullptr) {
    source.warn(ours->second,
                fmt::format("${{{0}}} is filled in, as @{0}@ is; write style = \"cmake\" if that is "
                            "meant, or style = \"autoconf\" to keep it",
                            ours->first));
  }
  return as_cmake(source, survey);
}

}  // namespace actions
