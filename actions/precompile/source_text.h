// A file of C or C++ as the preprocessor first sees it: tokens, grouped into directives and the code between.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace actions::precompile {

struct Token {
  enum class Kind : uint8_t {
    Name,
    Number,
    Quoted,  // a string, a character or a header's name, with its quotes
    Mark,
    // Only expansion makes these two.
    Unknown,  // stands for a value that only the compiler knows
    EndOfMacro,
  };

  std::string_view text;
  Kind kind = Kind::Mark;
  bool follows_space = false;

  bool is_name() const { return kind == Kind::Name; }
  bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

// With a space wherever the source had any.
std::string spelling(TokenSpan tokens);
inline std::string_view unquoted(std::string_view text) {
  return text.size() < 2 ? "" : text.substr(1, text.size() - 2);
}

// A directive, or all the code between two directives.
struct Line {
  enum class Kind : uint8_t {
    Code,
    Include,
    Define,
    Undef,
    Pragma,
    Marker,  // `# 12 "file"`, in the preprocessor's output
    Message,
    Other,
    If,
    IfDefined,
    IfNotDefined,
    Else,
    EndIf,
  };

  Kind kind = Kind::Code;
  TokenSpan tokens;  // after the directive's name
  size_t next = 0;   // of a branch of a conditional: the line of the next branch, or of the #endif

  bool is_branch() const { return kind >= Kind::If && kind != Kind::EndIf; }
};

// Its tokens point into it, so it stays where it is made. It takes any bytes.
class SourceText {
 public:
  explicit SourceText(std::string text);
  SourceText(const SourceText&) = delete;
  SourceText& operator=(const SourceText&) = delete;
  ~SourceText() = default;

  size_t size() const { return text_.size(); }
  bool holds(std::string_view part) const { return text_.find(part) != std::string::npos; }
  // In the text without its backslashes at the ends of lines.
  size_t offset_of(const Token& token) const { return static_cast<size_t>(token.text.data() - text_.data()); }
  const Tokens& tokens() const { return tokens_; }
  const std::vector<Line>& lines() const { return lines_; }
  // Whether each conditional ends. If not, `Line::next` means nothing.
  bool is_balanced() const { return is_balanced_; }
  // Whether an include guard or `#pragma once` makes a second #include do nothing.
  bool is_guarded() const;

 private:
  void link_branches(const std::vector<bool>& continues);

  std::string text_;
  Tokens tokens_;
  std::vector<Line> lines_;
  bool is_balanced_ = true;
};

}  // namespace actions::precompile
