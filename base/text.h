// Small operations on text that several folders need.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace base {

struct TextHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard library's name
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

// A hash table that is searched without making a string.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <class Item, class Range>
void append(std::vector<Item>& to, const Range& items) {
  to.insert(to.end(), items.begin(), items.end());
}

template <class Item, class Range>
void append_new(std::vector<Item>& to, const Range& items) {
  for (const auto& item : items) {
    if (std::ranges::find(to, item) == to.end()) to.push_back(item);
  }
}

// Removes the first line from `text` and returns it without its ending.
std::string_view pop_line(std::string_view& text);
// Removes the first UTF-8 sequence from `text` and returns it.
std::string_view pop_code_point(std::string_view& text);

// The parts between any of the `separators`, without the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string join_words(const std::vector<std::string>& words, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
// Of ASCII letters.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
// Without the spaces and tabs at its ends.
std::string_view trimmed(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string without_colour(std::string_view text);

std::string base64(std::string_view bytes);

// For exec: pointers into `words`, and a null one.
std::vector<char*> c_strings(const std::vector<std::string>& words);
// The words as a POSIX shell would take them.
std::string shell_line(const std::vector<std::string>& words);
// The reverse, for quotes and backslashes; nothing is expanded.
std::vector<std::string> shell_words(std::string_view line);
// "1 step", "2 steps".
std::string counted(size_t count, std::string_view noun);
// The known word that `word` is most likely a misspelling of.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& known);

// "1.5 MiB".
std::string size_text(uint64_t bytes);

// All of this process's, as NAME=value.
std::vector<std::string> environment_variables();
std::optional<std::string> environment_variable(const std::string& name);

}  // namespace base
