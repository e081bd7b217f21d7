#include "actions/fetch/program/git_config.h"

#include <git2.h>

#include <map>

#include "actions/fetch/program/child.h"
#include "base/path.h"
#include "base/text.h"

namespace actions {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

constexpr const char* no_repository = "GIT_DIR=/dev/null";

// libgit2 knows neither GIT_CONFIG_GLOBAL nor GIT_CONFIG_COUNT, which CI systems use, so git comes first.
Entries read_entries(std::chrono::seconds patience) {
  Entries entries;
  if (const auto listing = output_of({"git", "config", "--list", "--null"}, {no_repository}, "", patience)) {
    for (const std::string& entry : base::split(*listing, {"\0", 1})) {
      const size_t end = entry.find('\n');
      if (end != std::string::npos) entries.emplace_back(entry.substr(0, end), entry.substr(end + 1));
    }
    return entries;
  }
  git_config* config = nullptr;
  if (git_config_open_default(&config) != 0) return entries;
  const auto add = [](const git_config_entry* entry, void* list) {
    if (entry->value != nullptr) static_cast<Entries*>(list)->emplace_back(entry->name, entry->value);
    return 0;
  };
  git_config_foreach(config, add, &entries);
  git_config_free(config);
  return entries;
}

// The MIDDLE of "section.MIDDLE.name".
std::optional<std::string_view> subsection(std::string_view key, std::string_view section,
                                           std::string_view name) {
  if (key.size() <= section.size() + name.size() + 2 || !key.starts_with(std::string(section) + ".") ||
      !key.ends_with("." + std::string(name))) {
    return std::nullopt;
  }
  return key.substr(section.size() + 1, key.size() - section.size() - name.size() - 2);
}

bool covers(std::string_view pattern, const Url& url) {
  std::string text(pattern);
  // A star stands for one label of the host's name.
  if (const size_t star = text.find("://*."); star != std::string::npos)
    text.replace(star + 3, 1, url.host.substr(0, url.host.find('.')));
  try {
    const Url scope = Url::of_archive(text);
    return scope.origin() == url.origin() && (scope.login.empty() || scope.user() == url.user()) &&
           base::below(scope.path, url.path + "/").has_value();
  } catch (const base::Error&) {
    return false;
  }
}

}  // namespace

GitConfig::GitConfig(std::chrono::seconds patience) : entries_(read_entries(patience)), patience_(patience) {}

std::optional<std::string> GitConfig::value(std::string_view key) const {
  std::optional<std::string> last;
  for (const auto& [name, text] : entries_) {
    if (name == key) last = text;
  }
  return last;
}

std::string GitConfig::rewritten(const std::string& url) const {
  std::string result = url;
  size_t longest = 0;
  for (const auto& [key, prefix] : entries_) {
    const auto replacement = subsection(key, "url", "insteadof");
    if (!replacement || prefix.size() <= longest || !url.starts_with(prefix)) continue;
    longest = prefix.size();
    result = std::string(*replacement) + url.substr(longest);
  }
  return result;
}

std::vector<std::string> GitConfig::http_values(const Url& url, std::string_view name) const {
  std::multimap<size_t, std::string> by_length;
  for (const auto& [key, text] : entries_) {
    const auto pattern = subsection(key, "http", name);
    if (pattern ? covers(*pattern, url) : key == "http." + std::string(name))
      by_length.emplace(key.size(), text);
  }
  std::vector<std::string> values;
  values.reserve(by_length.size());
  for (const auto& [length, text] : by_length) values.push_back(text);
  return values;
}

HttpOptions GitConfig::http_options(const Url& url) const {
  const auto setting = [&](std::string_view name) {
    const std::vector<std::string> values = http_values(url, name);
    return values.empty() ? std::nullopt : std::optional(values.back());
  };
  const auto path = [&](const char* variable, std::string_view name) {
    std::optional<std::string> found = base::environment_variable(variable);
    if (!found) found = setting(name);
    if (found && found->starts_with("~/"))
      found->replace(0, 1, base::environment_variable("HOME").value_or(""));
    return found;
  };
  return {.ca_file = path("GIT_SSL_CAINFO", "sslcainfo"),
          .ca_folder = path("GIT_SSL_CAPATH", "sslcapath"),
          .client_certificate = path("GIT_SSL_CERT", "sslcert"),
          .client_key = path("GIT_SSL_KEY", "sslkey"),
          .proxy = setting("proxy")};
}

std::vector<std::string> GitConfig::extra_headers(const Url& url) const {
  std::vector<std::string> headers;
  for (const std::string& header : http_values(url, "extraheader")) {
    headers.push_back(header);
    if (header.empty()) headers.clear();  // git's way to take back the earlier ones
  }
  return headers;
}

std::optional<std::string> GitConfig::login_for(const Url& url) const {
  Url asked = url;
  asked.login = url.user();
  asked.query.clear();
  const auto answer =
      output_of({"git", "credential", "fill"},
                {no_repository, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never"},
                "url=" + asked.whole() + "\n\n", patience_);
  if (!answer) return std::nullopt;
  std::string user;
  std::string password;
  for (const std::string& line : base::split(*answer, "\n")) {
    const std::string text = line.substr(line.find('=') + 1);
    if (line.starts_with("username=")) user = text;
    if (line.starts_with("password=")) password = text;
  }
  return login_in_url(user, password);
}

}  // namespace actions
