#include "actions/fetch/program/submodules.h"

#include <algorithm>
#include <map>

#include "actions/fetch/program/one_line.h"
#include "base/diagnostic.h"
#include "base/path.h"
#include "base/text.h"

namespace actions {
namespace {

using Section = std::map<std::string, std::string>;

// Without quotes, escapes and a trailing comment.
std::string plain_value(std::string_view text) {
  std::string value;
  bool quoted = false;
  for (size_t at = 0; at < text.size() && (quoted || (text[at] != '#' && text[at] != ';')); ++at) {
    if (text[at] == '"') {
      quoted = !quoted;
    } else {
      value += text[at] == '\\' && at + 1 < text.size() ? text[++at] : text[at];
    }
  }
  return std::string(base::trimmed(value));
}

// libgit2's parser would follow an [include] to any file of this machine.
std::map<std::string, Section> parse_sections(std::string_view text) {
  std::map<std::string, Section> sections;
  Section* current = nullptr;
  for (text = base::without_bom(text); !text.empty();) {
    std::string_view line = base::trimmed(base::pop_line(text));
    if (line.starts_with('[')) {
      const size_t end = line.find("\"]");
      const bool is_submodule =
          base::lower_case(line).starts_with("[submodule") && end != std::string_view::npos;
      current = is_submodule ? &sections[std::string(line.substr(0, end))] : nullptr;
      line = is_submodule ? line.substr(end + 2) : "";
    }
    if (const size_t equals = line.find('='); current != nullptr && equals != std::string_view::npos)
      (*current)[base::lower_case(base::trimmed(line.substr(0, equals)))] =
          plain_value(line.substr(equals + 1));
  }
  return sections;
}

// It keeps the owner's host and login, and can change only the path.
std::string resolve_relative(std::string_view relative, Url url) {
  const bool is_absolute = url.path.starts_with('/');
  const std::optional<base::RelativePath> path =
      base::RelativePath::parse(base::join(url.path.substr(is_absolute ? 1 : 0), relative));
  if (!path) {
    throw base::Error("PKG0013",
                      "its URL '" + one_line(relative) + "' climbs above the root of " + url.shown(),
                      "the repository's .gitmodules needs mending; use another revision");
  }
  url.path = (is_absolute ? "/" : "") + path->str();
  return url.whole();
}

bool is_local(const std::string& url) {
  return base::lower_case(url).starts_with("file:") || !base::contains(url.substr(0, url.find('/')), ":");
}

}  // namespace

bool SubmoduleChoice::names(const std::string& path) const {
  return paths && std::ranges::any_of(
                      *paths, [&](const auto& listed) { return base::below(path, listed).has_value(); });
}

bool SubmoduleChoice::allows(const std::string& path) const {
  return !paths || names(path) || std::ranges::any_of(*paths, [&](const auto& listed) {
    return base::below(listed, path).has_value();
  });
}

void SubmoduleChoice::check(const std::vector<std::string>& found) const {
  for (const std::string& listed : paths.value_or(std::vector<std::string>())) {
    if (std::ranges::any_of(found, [&](const auto& path) { return base::below(listed, path).has_value(); }))
      continue;
    throw base::Error("PKG0002", "`submodules` names '" + listed + "', where the commit has no submodule",
                      found.empty() ? "it has none at all; remove the key"
                                    : "choose among: " + base::join_words(found, ", "));
  }
}

std::optional<std::string> submodule_url(std::string_view gitmodules, const std::string& path,
                                         const Url& owner, bool is_named) {
  for (auto& [name, section] : parse_sections(gitmodules)) {
    const std::string& url = section["url"];
    if (base::RelativePath::parse(section["path"]).value_or(base::RelativePath()).str() != path ||
        url.empty())
      continue;
    if (section["update"] == "none" && !is_named) return std::nullopt;
    if (url.starts_with("./") || url.starts_with("../")) return resolve_relative(url, owner);
    if (owner.scheme != Scheme::File && is_local(url)) {
      throw base::Error("PKG0013", "its URL '" + one_line(url) + "' names a folder of this machine",
                        "a remote repository's submodules must be remote too; use another revision");
    }
    return url;
  }
  if (!is_named) return std::nullopt;
  throw base::Error("PKG0006", ".gitmodules gives it no URL",
                    "the repository's .gitmodules needs mending; use another revision, or an archive");
}

}  // namespace actions
