#include "starlark/error.h"

#include "base/text.h"

namespace starlark {

std::string concatenate(Message message) {
  std::string text;
  for (const Piece& piece : message) {
    if (piece.is_number) {
      text += std::to_string(piece.number);
    } else {
      text += piece.text;
    }
  }
  return text;
}

void fail(Message message, std::string_view help) {
  throw base::Error(std::string(error_code), concatenate(message), std::string(help));
}

void fail_at(std::string_view file, Position at, Message message, std::string_view help) {
  throw base::Error(std::string(error_code), concatenate(message), std::string(help), at.in(file));
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  // The search takes time in proportion to the product of the lengths, and no step limit watches it.
  constexpr size_t longest_word = 64;
  if (word.size() > longest_word) return {};
  std::vector<std::string> candidates;
  for (const std::string& name : known) {
    if (name.size() <= longest_word && candidates.size() < 10'000) candidates.push_back(name);
  }
  const auto nearest = base::nearest(word, candidates);
  return nearest ? concatenate({"did you mean '", *nearest, "'?"}) : "";
}

}  // namespace starlark
