#include "actions/response_file.h"

#include "base/text.h"

namespace actions {

void add_arguments(engine::Action& action, const std::vector<std::string>& words, const std::string& path) {
  constexpr size_t most_bytes = 64 * 1024;  // half of what Linux grants with the smallest stack
  size_t bytes = 0;
  for (const std::string& word : words) bytes += word.size() + 1 + sizeof(char*);
  if (bytes <= most_bytes) {
    base::append(action.arguments, words);
    return;
  }
  std::string text;
  for (const std::string& word : words) {
    text += '"';
    for (const char c : word) {
      if (c == '"' || c == '\\' || c == '\'') text += '\\';
      text += c;
    }
    text += "\"\n";
  }
  action.arguments.push_back("@" + path);
  action.inputs.push_back({path, engine::Literal{std::move(text)}});
}

}  // namespace actions
