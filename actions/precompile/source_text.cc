#include "actions/precompile/source_text.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/text.h"

namespace actions::precompile {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_in_name(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || is_digit(byte) || byte == '_' ||
         byte == '$' || static_cast<unsigned char>(byte) >= 0x80;
}
bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

// Joins the lines that end in a backslash.
void splice(std::string& text) {
  size_t kept = text.find('\\');
  if (kept == npos) return;
  for (size_t at = kept; at < text.size(); ++at) {
    const size_t end = text[at] == '\\' ? text.find_first_not_of(" \t", at + 1) : npos;
    if (end == npos || !is_line_end(text[end])) {
      text[kept++] = text[at];
    } else {
      at = text.compare(end, 2, "\r\n") == 0 ? end + 1 : end;
    }
  }
  text.resize(kept);
}

size_t end_of(std::string_view text, std::string_view ending, size_t from) {
  const size_t at = text.find(ending, from);
  return at == npos ? text.size() : at + ending.size();
}

// A quote that is not closed, as in the text of an #error, ends with its line.
size_t quoted_size(std::string_view text, char closing) {
  size_t at = 1;
  for (; at < text.size() && !is_line_end(text[at]); ++at) {
    if (text[at] == closing) return at + 1;
    if (text[at] == '\\' && closing != '>') ++at;
  }
  return std::min(at, text.size());
}

size_t number_size(std::string_view text) {
  size_t at = 1;
  for (; at < text.size(); ++at) {
    const bool is_sign =
        (text[at] == '+' || text[at] == '-') && base::contains("eEpP", text.substr(at - 1, 1));
    const bool is_separator = text[at] == '\'' && at + 1 < text.size() && is_in_name(text[at + 1]);
    if (!is_in_name(text[at]) && text[at] != '.' && !is_sign && !is_separator) break;
  }
  return at;
}

Token name_or_raw_string(std::string_view text) {
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_in_name));
  const std::string_view rest = text.substr(name.size());
  const bool is_raw =
      rest.starts_with('"') && (name == "R" || name == "LR" || name == "uR" || name == "UR" || name == "u8R");
  constexpr size_t longest_delimiter = 16;
  const size_t open = is_raw ? rest.substr(0, longest_delimiter + 2).find('(') : npos;
  if (open == npos) return {name, Token::Kind::Name};
  const std::string ending = ")" + std::string(rest.substr(1, open - 1)) + "\"";
  return {text.substr(0, name.size() + end_of(rest, ending, open)), Token::Kind::Quoted};
}

Token first_token(std::string_view text, bool takes_header) {
  const char first = text.front();
  const char second = text.size() > 1 ? text[1] : '\0';
  if (is_digit(first) || (first == '.' && is_digit(second)))
    return {text.substr(0, number_size(text)), Token::Kind::Number};
  if (is_in_name(first)) return name_or_raw_string(text);
  if (first == '"' || first == '\'' || (first == '<' && takes_header))
    return {text.substr(0, quoted_size(text, first == '<' ? '>' : first)), Token::Kind::Quoted};
  if (first == '.' && text.starts_with("...")) return {text.substr(0, 3)};
  const bool is_pair = (first == second && base::contains("#:&|<>=", text.substr(0, 1))) ||
                       (second == '=' && (first == '!' || first == '<' || first == '>')) ||
                       (first == '-' && second == '>');
  return {text.substr(0, is_pair ? 2 : 1)};
}

// The kind of a directive, and whether it goes on with a conditional that is open.
std::pair<Line::Kind, bool> directive_named(const Token& name) {
  using Kind = Line::Kind;
  constexpr std::tuple<std::string_view, Kind, bool> directives[] = {
      {"define", Kind::Define, false},    {"if", Kind::If, false},
      {"endif", Kind::EndIf, true},       {"include", Kind::Include, false},
      {"ifdef", Kind::IfDefined, false},  {"ifndef", Kind::IfNotDefined, false},
      {"else", Kind::Else, true},         {"elif", Kind::If, true},
      {"elifdef", Kind::IfDefined, true}, {"elifndef", Kind::IfNotDefined, true},
      {"undef", Kind::Undef, false},      {"pragma", Kind::Pragma, false},
      {"error", Kind::Message, false},    {"warning", Kind::Message, false},
      {"line", Kind::Marker, false}};
  for (const auto& [text, kind, continues] : directives) {
    if (name == text) return {kind, continues};
  }
  return {name.kind == Token::Kind::Number ? Kind::Marker : Kind::Other, false};
}

// The tokens of a directive, or of the code between two.
struct Range {
  size_t begin = 0;
  size_t end = 0;
  bool is_directive = false;
};

bool takes_header(TokenSpan directive) {
  const size_t size = directive.size();
  return (size == 2 && directive[1].text.starts_with("include")) ||
         (size > 2 && directive.back() == "(" && directive[size - 2].text.starts_with("__has_include"));
}

std::vector<Range> read_tokens(std::string_view text, Tokens& tokens) {
  std::vector<Range> ranges;
  bool starts_line = true;
  bool follows_space = false;
  while (!text.empty()) {
    const char first = text.front();
    size_t blank =
        is_line_end(first) || first == ' ' || first == '\t' || first == '\f' || first == '\v' ? 1 : 0;
    if (first == '/' && text.starts_with("/*")) blank = end_of(text, "*/", 2);
    if (first == '/' && text.starts_with("//"))
      blank = std::ranges::find_if(text, is_line_end) - text.begin();
    if (blank > 0) {
      starts_line |= is_line_end(first);
      follows_space = true;
      text.remove_prefix(blank);
      continue;
    }
    if (std::exchange(starts_line, false)) {
      const bool is_directive = first == '#' || text.starts_with("%:") || text.starts_with("?\?=");
      if (is_directive || ranges.empty() || ranges.back().is_directive)
        ranges.push_back({tokens.size(), tokens.size(), is_directive});
    }
    Range& range = ranges.back();
    Token token = first_token(
        text, first == '<' && range.is_directive && takes_header(TokenSpan(tokens).subspan(range.begin)));
    token.follows_space = std::exchange(follows_space, false);
    text.remove_prefix(token.text.size());
    tokens.push_back(token);
    ++range.end;
  }
  return ranges;
}

}  // namespace

std::string spelling(TokenSpan tokens) {
  std::string text;
  for (const Token& token : tokens)
    text.append(token.follows_space && !text.empty() ? " " : "").append(token.text);
  return text;
}

SourceText::SourceText(std::string text) : text_(std::move(text)) {
  splice(text_);
  std::vector<bool> continues;
  for (const Range& range : read_tokens(base::without_bom(text_), tokens_)) {
    const TokenSpan all = TokenSpan(tokens_).subspan(range.begin, range.end - range.begin);
    if (range.is_directive && all.size() == 1) continue;
    const auto [kind, goes_on] = !range.is_directive ? std::pair(Line::Kind::Code, false)
                                 : all[0] == "#"     ? directive_named(all[1])
                                                     : std::pair(Line::Kind::Other, false);
    lines_.push_back({kind, range.is_directive ? all.subspan(2) : all});
    continues.push_back(goes_on);
  }
  link_branches(continues);
}

void SourceText::link_branches(const std::vector<bool>& continues) {
  std::vector<size_t> open;
  for (size_t at = 0; at < lines_.size() && is_balanced_; ++at) {
    is_balanced_ = !continues[at] || !open.empty();
    if (is_balanced_ && continues[at]) {
      lines_[open.back()].next = at;
      open.pop_back();
    }
    if (lines_[at].is_branch()) open.push_back(at);
  }
  is_balanced_ = is_balanced_ && open.empty();
}

bool SourceText::is_guarded() const {
  if (!is_balanced_ || lines_.empty()) return false;
  const auto says_once = [](const Line& line) {
    return line.kind == Line::Kind::Pragma && line.tokens.size() == 1 && line.tokens[0] == "once";
  };
  const Line& first = lines_.front();
  if (says_once(first)) return true;
  return first.kind == Line::Kind::IfNotDefined && first.next == lines_.size() - 1 &&
         first.tokens.size() == 1 && lines_[1].kind == Line::Kind::Define && !lines_[1].tokens.empty() &&
         lines_[1].tokens[0] == first.tokens[0].text;
}

}  // namespace actions::precompile
