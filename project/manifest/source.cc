#include "project/manifest/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/path.h"
#include "base/url.h"
#include "project/manifest/fields.h"
#include "project/manifest/native_table.h"

namespace project {
namespace {

using Form = NativeKey::Form;
using Kind = Source::Kind;

[[noreturn]] void refuse(const Text& text, std::string_view problem, const std::string& help) {
  throw base::Error("PKG0002", fmt::format("'{}' {}", text.value, problem), help, text.span);
}

// Of these keys, the one that the table has.
std::pair<size_t, const Value*> one_of(Table& table, std::span<const Field> keys) {
  std::pair<size_t, const Value*> found{0, nullptr};
  for (size_t i = 0; i < keys.size(); ++i) {
    const Value* value = table.find(keys[i].name);
    if (value == nullptr) continue;
    if (found.second != nullptr)
      value->refuse(fmt::format("cannot stand beside `{}`", keys[found.first].name), "keep one of them");
    found = {i, value};
  }
  return found;
}

void check_url(const Text& url, Kind kind) {
  if (std::ranges::any_of(url.value, [](unsigned char c) { return c < 0x20; }) ||
      url.value.starts_with(' ') || url.value.ends_with(' ')) {
    refuse(url, "has a control character, or a space at one end", "remove it");
  }
  const std::string scheme = base::scheme_of(url.value);
  if (scheme == "https" || scheme == "http" || scheme == "file") return;
  if (kind == Kind::Url)
    refuse(url, "is no https, http or file URL", "write the whole URL; a local archive goes in `path`");
  const size_t colon = url.value.find(':');
  const bool like_scp =
      scheme.empty() && colon != std::string::npos && colon > 0 && colon < url.value.find('/');
  if ((scheme != "ssh" && !like_scp) || url.value.starts_with('-')) {
    refuse(url, "is no git URL that Tenon fetches",
           "write https://..., ssh://..., USER@HOST:PATH or file:///...");
  }
}

void check_revision(const Text& revision, std::string_view key) {
  const std::string& text = revision.value;
  if (key == "rev") {
    if (text.size() >= 7 && text.size() <= 64 &&
        text.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos)
      return;
    refuse(revision, "is no commit id", "write 7 to 64 hex digits, or use `tag` or `branch`");
  }
  const auto is_barred = [](unsigned char c) {
    return c <= ' ' || base::contains("~^:?*[\\", std::string(1, static_cast<char>(c)));
  };
  if (text.empty() || std::ranges::any_of(text, is_barred)) {
    refuse(revision, fmt::format("cannot be the name of a {}", key),
           "write one exact name; there are no ranges");
  }
}

}  // namespace

std::optional<std::vector<std::string>> read_submodules(const Value& value) {
  if (value.is_text())
    value.refuse("must be true, false or a list", "write submodules = [...], even for one");
  if (!value.is_list()) return value.flag() ? std::nullopt : std::optional(std::vector<std::string>());
  std::set<std::string> paths;
  for (const Value& item : value.list()) {
    const std::optional<base::RelativePath> path = base::RelativePath::parse(item.text().value);
    if (!path || path->str().empty())
      item.refuse("has no path of a submodule here",
                  "write it from the top of the repository, as .gitmodules does");
    paths.insert(path->str());
  }
  return std::vector(paths.begin(), paths.end());
}

std::string spell_submodules(const std::vector<std::string>& paths) {
  std::vector<std::string> quoted;
  quoted.reserve(paths.size());
  for (const std::string& path : paths) quoted.push_back(toml_string(path));
  return paths.empty() ? "false" : "[" + base::join_words(quoted, ", ") + "]";
}

ComponentKeys read_component(Table& table) {
  const auto [version, license, purl, cpe, supplier, license_files] = find_fields(table, fields::component);
  const auto text_of = [](const Value* value) { return value != nullptr ? value->text().value : ""; };
  ComponentKeys keys{text_of(version), text_of(license), text_of(purl), text_of(cpe), text_of(supplier)};
  if (license_files != nullptr) keys.license_files = read_texts(*license_files, Form::Path);
  const auto is_word = [](const std::string& text) {
    return std::ranges::all_of(text, [](char c) { return c > ' '; });
  };
  if (purl != nullptr && (!keys.purl.starts_with("pkg:") ||
                          base::split(keys.purl.substr(4), "/").size() < 2 || !is_word(keys.purl)))
    purl->refuse("is no package URL", R"(write it as in "pkg:github/madler/zlib"; Tenon adds the version)");
  const bool is_uri = keys.cpe.starts_with("cpe:/");
  if (cpe != nullptr && ((!is_uri && !keys.cpe.starts_with("cpe:2.3:")) ||
                         base::split(keys.cpe, ":").size() < (is_uri ? 4 : 5) || !is_word(keys.cpe)))
    cpe->refuse("is no CPE", R"(write it as in "cpe:2.3:a:zlib:zlib"; Tenon adds the version)");
  return keys;
}

Source read_source(const Value& entry, Table& table) {
  const auto [kind, location] = one_of(table, fields::locations);
  const auto [pin, revision] = one_of(table, fields::pins);
  const auto [hash, submodules, patches, subdir] = find_fields(table, fields::source);
  ComponentKeys component = read_component(table);
  table.finish();
  if (location == nullptr) {
    throw base::Error("PKG0002", fmt::format("`{}` has no `path`, `git` or `url`", entry.path()),
                      fmt::format("say where it is, as in path = \"../{}\"", entry.key().value),
                      entry.key().span);
  }
  Source source{.kind = static_cast<Kind>(kind), .component = std::move(component)};
  source.locations =
      source.kind == Kind::Url && !location->is_text() ? location->texts() : Texts{location->text()};
  if (source.locations.empty()) location->refuse("is an empty list", "name at least one URL");
  for (const Text& text : source.locations)
    source.kind == Kind::Path ? check_form(text, Form::Path) : check_url(text, source.kind);
  if (revision != nullptr) {
    if (source.kind != Kind::Git) revision->refuse("is for a `git` source", "remove it");
    check_revision(revision->text(), fields::pins[pin].name);
    source.pin = fields::pins[pin].name;
    source.revision = revision->text().value;
  }
  if (hash != nullptr) {
    if (source.kind == Kind::Git)
      hash->refuse("is for an archive", "remove it; tenon.lock holds the hash of a git source");
    source.hash = hash->text();
    if (!parse_hash(source.hash->value)) {
      refuse(*source.hash, "is no hash", "write \"sha256:\" and the 64 hex digits that `sha256sum` prints");
    }
  }
  if (submodules != nullptr) {
    if (source.kind != Kind::Git) submodules->refuse("is for a `git` source", "remove it");
    source.submodules = read_submodules(*submodules);
  }
  if (patches != nullptr) source.patches = read_texts(*patches, Form::Path);
  if (subdir != nullptr) {
    const std::optional<base::RelativePath> inner = base::RelativePath::parse(subdir->text().value);
    if (!inner) subdir->refuse("leaves its source", "write it from the top, as in subdir = \"libs/net\"");
    if (!inner->str().empty()) source.subdir = {inner->str(), subdir->span()};
  }
  return source;
}

std::string spell_source(const Source& source) {
  std::vector<std::string> locations;
  for (const Text& location : source.locations) locations.push_back(toml_string(location.value));
  const std::string listed = base::join_words(locations, ", ");
  std::string text = fmt::format("{{ {} = {}", fields::locations[static_cast<size_t>(source.kind)].name,
                                 locations.size() == 1 ? listed : "[" + listed + "]");
  if (source.pin != "head") text += fmt::format(", {} = {}", source.pin, toml_string(source.revision));
  if (source.hash) text += ", hash = " + toml_string(source.hash->value);
  if (source.submodules) text += ", submodules = " + spell_submodules(*source.submodules);
  if (source.subdir) text += ", subdir = " + toml_string(source.subdir->value);
  return text + " }";
}

bool is_local_url(std::string_view url) { return base::scheme_of(url) == "file"; }

}  // namespace project
