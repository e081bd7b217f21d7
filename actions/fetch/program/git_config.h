// The user's git settings, as `git clone` would see them: the system's, the user's and the environment's,
// but none of a repository that we happen to run in. It works without git, less its credential helpers.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "actions/fetch/program/http.h"
#include "actions/fetch/program/url.h"

namespace actions {

class GitConfig {
 public:
  explicit GitConfig(std::chrono::seconds patience);

  // `key` is in lower case.
  std::optional<std::string> value(std::string_view key) const;
  // Applies the longest url.*.insteadOf that fits.
  std::string rewritten(const std::string& url) const;
  HttpOptions http_options(const Url& url) const;
  std::vector<std::string> extra_headers(const Url& url) const;
  // "user:password" from the credential helpers, escaped for a URL. It never prompts.
  std::optional<std::string> login_for(const Url& url) const;

 private:
  // Of http.NAME and each http.URL.NAME that fits, the closest fit last.
  std::vector<std::string> http_values(const Url& url, std::string_view name) const;

  std::vector<std::pair<std::string, std::string>> entries_;
  std::chrono::seconds patience_;
};

}  // namespace actions
