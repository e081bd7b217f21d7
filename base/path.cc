#include "base/path.h"

#include <algorithm>

namespace base {

std::string join(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + name.size() + 1);
  path += folder;
  if (!folder.empty() && !name.empty() && !folder.ends_with('/')) path += '/';
  path += name;
  return path;
}

std::string_view parent(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return path.substr(0, std::max<size_t>(slash, 1));
}

std::string_view basename(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view extension(std::string_view path) {
  const std::string_view name = basename(path);
  return name.substr(std::min(name.rfind('.'), name.size()));
}

std::optional<std::string_view> below(std::string_view folder, std::string_view path) {
  if (!path.starts_with(folder)) return std::nullopt;
  const std::string_view rest = path.substr(folder.size());
  if (rest.empty() || folder.empty() || folder.ends_with('/')) return rest;
  if (rest.front() != '/') return std::nullopt;
  return rest.substr(1);
}

std::string_view pop_name(std::string_view& path) {
  path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
  const std::string_view name = path.substr(0, path.find('/'));
  path.remove_prefix(name.size());
  return name;
}

std::optional<RelativePath> RelativePath::parse(std::string_view text) {
  if (text.starts_with('/') || text.find('\0') != std::string_view::npos) return std::nullopt;
  std::string clean;
  for (std::string_view name = pop_name(text); !name.empty(); name = pop_name(text)) {
    if (name == "..") {
      if (clean.empty()) return std::nullopt;
      clean.resize(parent(clean).size());
    } else if (name != ".") {
      if (!clean.empty()) clean += '/';
      clean += name;
    }
  }
  return RelativePath(std::move(clean));
}

}  // namespace base
