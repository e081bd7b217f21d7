#include "actions/modules/program/outline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "actions/compile/precompile.h"
#include "actions/precompile/source_text.h"
#include "base/filesystem.h"
#include "base/path.h"
#include "base/text.h"

namespace actions {
namespace {

using precompile::Line;
using precompile::SourceText;
using precompile::Token;

// A body may have used __COUNTER__, so what is left must not compile if it does. Until its type has been
// deduced, a function's name has `auto` in it.
constexpr std::string_view stub_definition =
    "#undef __COUNTER__\n#define __COUNTER__ @\n"
    "#define TENON_BODY_LEFT_OUT static_assert([](const char* tenon_s) { for (; *tenon_s; ++tenon_s) "
    "if (!__builtin_strncmp(tenon_s, \"auto\", 4) && __builtin_strchr(\" ()\", tenon_s[4])) return false; "
    "return true; }(__PRETTY_FUNCTION__)); int tenon_stub_\\u00e9; __builtin_trap();\n";

struct Replacement {
  size_t size = 0;
  std::string text;
};
using Replacements = std::map<size_t, Replacement>;  // by offset

bool is_any(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token.text) > 0;
}

// What a declaration has had before its brace.
struct Head {
  bool opens_scope = false;
  bool needs_body = false;
  bool has_parameters = false;
  bool has_initialisers = false;
  bool is_operator = false;
  bool is_deduced = false;

  void add(const Token& token, const Token& before) {
    opens_scope |= is_any(token, {"namespace", "class", "struct", "union"}) && !has_parameters;
    needs_body |= is_any(token, {"template", "inline", "constexpr", "consteval", "enum", "\"C++\""}) ||
                  (token == "=" && !is_operator);
    if (token == "namespace" && before == "inline") needs_body = false;
    has_initialisers |= token == ":" && has_parameters;
    is_operator |= token == "operator";
    if (token == "auto" || token == "->") is_deduced = token == "auto";
  }
};

class BodyFinder {
 public:
  explicit BodyFinder(const SourceText& text) : text_(text) {
    for (const Line& line : text.lines()) {
      if (line.kind != Line::Kind::Code) continue;
      for (const Token& token : line.tokens) code_.push_back({token, &line});
    }
  }

  // A namespace or a class is entered, and so its closing brace only ends a declaration.
  Replacements stubs() && {
    for (size_t at = 1; at < code_.size(); ++at) {
      const Token& token = code_[at].token;
      const Token& before = code_[at - 1].token;
      if (is_any(token, {";", "}"}) || (token == ":" && is_any(before, {"public", "protected", "private"}))) {
        head_ = {};
      } else if (is_any(token, {"(", "["})) {
        at = pass_brackets(at);
      } else if (token == "{") {
        at = pass_brace(at);
      } else {
        head_.add(token, before);
      }
    }
    return std::move(stubs_);
  }

 private:
  struct Placed {
    const Token& token;
    const Line* line;
  };

  // Past the end, if the bracket is never closed.
  size_t closing(size_t at) const {
    for (size_t depth = 0; at < code_.size(); ++at) {
      if (is_any(code_[at].token, {"(", "[", "{"})) ++depth;
      if (is_any(code_[at].token, {")", "]", "}"}) && --depth == 0) break;
    }
    return at;
  }

  size_t pass_brackets(size_t open) {
    const size_t close = closing(open);
    head_.has_parameters |= code_[open].token == "(";
    for (size_t at = open; at < close; ++at) head_.needs_body |= code_[at].token == "auto";
    return close;
  }

  size_t pass_brace(size_t open) {
    const Token& before = code_[open - 1].token;
    if (!head_.needs_body && (head_.opens_scope || is_any(before, {"export", "\"C\""}))) {
      head_ = {};
      return open;
    }
    const size_t close = closing(open);
    if (head_.has_initialisers && (before.is_name() || is_any(before, {">", ">>"}))) return close;
    // A directive or a pragma in a body may matter after it.
    const auto is_pragma = [](const Placed& placed) { return is_any(placed.token, {"_Pragma", "__pragma"}); };
    if (head_.has_parameters && !head_.needs_body && !head_.is_deduced && close < code_.size() &&
        code_[open].line == code_[close].line &&
        std::ranges::none_of(std::span(code_).subspan(open, close - open), is_pragma)) {
      const size_t start = text_.offset_of(code_[open].token);
      stubs_[start] = {text_.offset_of(code_[close].token) + 1 - start, "{TENON_BODY_LEFT_OUT}"};
    }
    head_ = {};
    return close;
  }

  const SourceText& text_;
  std::vector<Placed> code_;
  Head head_;
  Replacements stubs_;
};

// With blanks in place of each backslash and its line break, so that every token keeps its offset.
std::string without_splices(std::string text) {
  for (size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 1)) {
    size_t end = text.find_first_not_of(" \t", at + 1);
    if (end == std::string::npos || (text[end] != '\n' && text[end] != '\r')) continue;
    end += text.compare(end, 2, "\r\n") == 0 ? 2 : 1;
    text.replace(at, end - at, end - at, ' ');
  }
  return text;
}

// The outline lies in another folder, so it names the source's neighbours by their paths. False if it cannot.
bool name_neighbours(const SourceText& text, std::string_view folder, Replacements& replacements) {
  if (text.holds("__has_embed") || text.holds("__BASE_FILE__")) return false;
  const std::vector<Token>& tokens = text.tokens();
  const auto name = [&](const Token& header) {
    if (!header.text.starts_with('"')) return header.text.starts_with('<');
    const std::string_view inner = precompile::unquoted(header.text);
    const std::string path = base::join(folder, inner);
    if (!inner.starts_with('/') && base::type_of(path) != base::FileType::Absent)
      replacements[text.offset_of(header)] = {header.text.size(),
                                              fmt::format("\"{}/{}\"", precompiled_root, path)};
    return true;
  };
  for (size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at] == "#" && is_any(tokens[at + 1], {"embed", "include_next", "import"})) return false;
    const bool names_header = (tokens[at] == "#" && tokens[at + 1] == "include") ||
                              (tokens[at] == "__has_include" && tokens[at + 1] == "(");
    if (names_header && !name(tokens[at + 2])) return false;
  }
  // A macro may stand for __has_include.
  for (const Line& line : text.lines()) {
    for (const Token& token : line.kind == Line::Kind::Code ? precompile::TokenSpan() : line.tokens) {
      if (token.text.starts_with('"') && !replacements.contains(text.offset_of(token)) &&
          base::type_of(base::join(folder, precompile::unquoted(token.text))) == base::FileType::File)
        return false;
    }
  }
  return true;
}

}  // namespace

std::string outline_of(const std::string& path, std::string source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.erase(0, 3);
  const SourceText text(without_splices(source));
  Replacements replacements = BodyFinder(text).stubs();
  if (replacements.empty() || path.find_first_of("\"\\\r\n") != std::string::npos ||
      !name_neighbours(text, base::parent(path), replacements))
    return {};
  std::string outline = fmt::format("{}#line 1 \"{}\"\n", stub_definition, path);
  size_t done = 0;
  for (const auto& [start, replacement] : replacements) {
    outline.append(source, done, start - done).append(replacement.text);
    done = start + replacement.size;
    for (size_t at = start; at < done; ++at) {
      if (source[at] == '\n' || (source[at] == '\r' && source[at + 1] != '\n')) outline += '\n';
    }
  }
  outline.append(source, done);
  return std::string(base::trimmed(outline)) + '\n';
}

}  // namespace actions
