// Paths as byte strings with `/` between names. Nothing here touches the disk.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace base {

// An empty side adds nothing.
std::string join(std::string_view folder, std::string_view name);
// "a" of "a/b", "/" of "/a", and "" of "a".
std::string_view parent(std::string_view path);
std::string_view basename(std::string_view path);
// ".c" of "a.c", or nothing.
std::string_view extension(std::string_view path);

// What is left of `path` below `folder`: empty for the folder itself, nullopt if it lies elsewhere.
std::optional<std::string_view> below(std::string_view folder, std::string_view path);

// Removes the first name from `path` and returns it. It is empty only when no name is left.
std::string_view pop_name(std::string_view& path);

// The way from the folder `from` to `path`; both are absolute, or both relative to one root.
std::string relative_to(std::string_view from, std::string_view path);

// A path without `.`, `..` or doubled slashes that cannot leave its root. The root itself is empty.
class RelativePath {
 public:
  RelativePath() = default;
  static std::optional<RelativePath> parse(std::string_view text);

  const std::string& str() const { return text_; }

 private:
  explicit RelativePath(std::string text) : text_(std::move(text)) {}
  std::string text_;
};

}  // namespace base
