// libclang evaluates no macro. So the header is parsed again with a probe after it for each macro: a
// variable that the macro initialises.
#include "actions/bind/program/macros.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace actions {
namespace {

constexpr std::string_view not_a_value = "the macro is neither one number nor one string";

// These would describe the probe, or differ from build to build.
constexpr std::string_view changing_words[] = {
    "__BASE_FILE__",       "__COUNTER__",        "__DATE__",       "__FILE__", "__FILE_NAME__",
    "__FUNCTION__",        "__INCLUDE_LEVEL__",  "__LINE__",       "__TIME__", "__TIMESTAMP__",
    "__builtin_COLUMN",    "__builtin_FILE",     "__builtin_LINE", "__func__", "__builtin_FUNCTION",
    "__builtin_FILE_NAME", "__PRETTY_FUNCTION__"};

// What these warn of is undefined, so the compiler's answer here need not be a program's.
constexpr std::string_view fatal_warnings[] = {"integer-overflow", "shift-count-negative",
                                               "shift-count-overflow"};

class Definitions {
 public:
  explicit Definitions(const Unit& unit) : unit_(unit) {
    for (const CXCursor cursor : unit.top_level()) {
      if (cursor.kind != CXCursor_MacroDefinition) continue;
      last_[name_of(cursor)] = cursors_.size();
      cursors_.push_back(cursor);
    }
  }

  Declarations own_macros() const {
    Declarations macros;
    for (size_t i = 0; i < cursors_.size(); ++i) {
      const CXCursor cursor = cursors_[i];
      if (!is_own(cursor)) continue;
      const std::string name = name_of(cursor);
      const std::vector<std::string> words = body(i);
      if (last_.at(name) != i || words.empty() || words == std::vector{name}) continue;
      macros.push_back({.name = name,
                        .place = place_of(cursor),
                        .obstacle = libclang.Cursor_isMacroFunctionLike(cursor) != 0
                                        ? "a function-like macro is no declaration"
                                        : std::string(obstacle_in(i))});
    }
    return macros;
  }

 private:
  std::vector<std::string> body(size_t index) const {
    std::vector<std::string> words = unit_.tokens_of(cursors_[index]);
    if (!words.empty()) words.erase(words.begin());
    return words;
  }

  // Looks through all that the macro may expand to. A stray bracket must not reach a probe, where the
  // parser would skip the following probes with it.
  std::string_view obstacle_in(size_t first) const {
    std::set<size_t> seen{first};
    for (std::vector<size_t> waiting{first}; !waiting.empty();) {
      const std::vector<std::string> words = body(waiting.back());
      waiting.pop_back();
      int depth = 0;
      for (const std::string& word : words) {
        if (word == "(" || word == "[") ++depth;
        if (word == ")" || word == "]") --depth;
        if (depth < 0 || word == "{" || word == "}" || word == ";" || word == "_Pragma") return not_a_value;
        if (std::ranges::count(changing_words, word) != 0)
          return "its value depends on where or when it is used";
        const auto macro = last_.find(word);
        if (macro != last_.end() && seen.insert(macro->second).second) waiting.push_back(macro->second);
      }
      if (depth != 0) return not_a_value;
    }
    return {};
  }

  const Unit& unit_;
  std::vector<CXCursor> cursors_;
  std::map<std::string, size_t> last_;
};

std::string value_probe(size_t index) { return fmt::format("__tenon_value_{}", index); }
std::string absence_probe(size_t index) { return fmt::format("__tenon_absent_{}", index); }

Source with_probes(Source source, const Declarations& macros) {
  source.flags.insert(source.flags.end(), {"-Wno-everything", "-Wno-fatal-errors", "-ferror-limit=0"});
  // A header may be included again by one that it includes.
  source.text += "\n\n#if __INCLUDE_LEVEL__ == 0\n#pragma clang diagnostic ignored \"-Weverything\"\n";
  for (const std::string_view warning : fatal_warnings) {
    source.text += fmt::format("#pragma clang diagnostic error \"-W{}\"\n", warning);
  }
  for (size_t i = 0; i < macros.size(); ++i) {
    source.text += fmt::format("#ifndef {}\nint {};\n", macros[i].name, absence_probe(i));
    if (macros[i].obstacle.empty()) {
      source.text += fmt::format("#else\nstatic __auto_type {} = {};\n", value_probe(i), macros[i].name);
    }
    source.text += "#endif\n";
  }
  source.text += "#endif\n";
  return source;
}

// clang spells a literal with its parts joined, and with only these escapes and three-digit octal ones.
// Its evaluator would stop at the first NUL.
std::string bytes_of_literal(std::string_view spelling) {
  constexpr std::string_view letters = "abfnrtv\\\"";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\\"";
  std::string bytes;
  for (size_t i = spelling.find('"') + 1; i + 1 < spelling.size(); ++i) {
    if (spelling[i] != '\\') {
      bytes += spelling[i];
    } else if (const size_t letter = letters.find(spelling[++i]); letter != std::string_view::npos) {
      bytes += meanings[letter];
    } else {
      bytes += static_cast<char>(std::stoi(std::string(spelling.substr(i, 3)), nullptr, 8));
      i += 2;
    }
  }
  return bytes;
}

void read_string(CXCursor probe, Declaration& macro) {
  CXCursor expression = libclang.Cursor_getVarDeclInitializer(probe);
  while (expression.kind == CXCursor_ParenExpr || expression.kind == CXCursor_UnexposedExpr) {
    const std::vector<CXCursor> inner = children_of(expression);
    if (inner.size() != 1) break;
    expression = inner.front();
  }
  if (expression.kind != CXCursor_StringLiteral) {
    macro.obstacle = not_a_value;
    return;
  }
  const std::string spelling = name_of(expression);
  if (!spelling.starts_with('"') && !spelling.starts_with("u8")) {
    macro.obstacle = "a wide string does not cross";
    return;
  }
  macro.type = pointer_to({.kind = TypeKind::Char, .size = 1, .is_const = true});
  macro.value = bytes_of_literal(spelling);
}

void read_number(CXCursor probe, Type type, Declaration& macro) {
  CXEvalResult result = libclang.Cursor_Evaluate(probe);
  const CXEvalResultKind kind = result == nullptr ? CXEval_UnExposed : libclang.EvalResult_getKind(result);
  if (kind == CXEval_Int) {
    if (type.kind != TypeKind::Long) type.kind = TypeKind::Integer;
    macro.value = type.is_signed ? Value(static_cast<int64_t>(libclang.EvalResult_getAsLongLong(result)))
                                 : Value(static_cast<uint64_t>(libclang.EvalResult_getAsUnsigned(result)));
  } else if (kind == CXEval_Float) {
    const double value = libclang.EvalResult_getAsDouble(result);
    if (!std::isfinite(value)) macro.obstacle = "its value is not finite";
    if (type.size > sizeof(double)) macro.obstacle = "a long double constant would lose digits";
    macro.value = value;
  } else {
    macro.obstacle = not_a_value;
  }
  if (result != nullptr) libclang.EvalResult_dispose(result);
  macro.type = std::move(type);
}

}  // namespace

Declarations read_macros(const Source& source, const Unit& unit) {
  Declarations macros = Definitions(unit).own_macros();
  if (macros.empty()) return macros;

  const Unit probed(with_probes(source, macros));
  std::set<unsigned> bad_lines;
  for (const CompilerError& error : probed.errors()) bad_lines.insert(error.line);
  std::map<std::string, CXCursor> variables;
  for (const CXCursor cursor : probed.top_level()) {
    if (cursor.kind == CXCursor_VarDecl) variables.emplace(name_of(cursor), cursor);
  }

  Declarations defined;
  for (size_t i = 0; i < macros.size(); ++i) {
    if (variables.contains(absence_probe(i))) continue;
    Declaration& macro = defined.emplace_back(std::move(macros[i]));
    if (!macro.obstacle.empty()) continue;
    const auto probe = variables.find(value_probe(i));
    if (probe == variables.end() || bad_lines.contains(place_of(probe->second).line)) {
      macro.obstacle = not_a_value;
    } else if (const std::optional<Type> number = number_type(libclang.getCursorType(probe->second))) {
      read_number(probe->second, *number, macro);
    } else {
      read_string(probe->second, macro);
    }
  }
  return defined;
}

}  // namespace actions
