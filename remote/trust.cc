#include "remote/trust.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/file.h"
#include "base/text.h"
#include "base/url.h"
#include "remote/header.h"

namespace remote {
namespace {

// Its scheme, host and port.
std::string server_of(const std::string& url) {
  const std::string plain = base::without_credentials(url);
  return plain.substr(0, plain.find('/', plain.find("://") + 3));
}

void check_url(const std::string& url, bool for_execution) {
  if (url.empty() || is_server_url(url, for_execution)) return;
  throw base::Error(
      "CLI0001",
      fmt::format("the remote {} has no URL that Tenon knows", for_execution ? "executor" : "cache"),
      for_execution ? "start it with grpc:// or grpcs://"
                    : "start it with http://, https://, grpc:// or grpcs://");
}

std::chrono::milliseconds timeout_from_environment() {
  const std::string text = base::environment_variable("TENON_REMOTE_TIMEOUT").value_or("10");
  double seconds = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), seconds).ptr != text.data() + text.size() ||
      std::isnan(seconds) || seconds <= 0 || seconds > 86400) {
    throw base::Error("CLI0001", fmt::format("TENON_REMOTE_TIMEOUT cannot be '{}'", text),
                      "write a number of seconds, at most 86400");
  }
  return std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000) + 1);
}

}  // namespace

base::Diagnostic unused_cache_warning(const Suggestion& manifest) {
  return {.code = "ENV0007",
          .message = fmt::format("the remote cache {} is not used, since only the manifest names it",
                                 manifest.cache),
          .help = fmt::format(
              "whoever writes to a cache chooses your outputs; to agree, pass `--remote-cache {}`, "
              "or give that URL in TENON_REMOTE_CACHE or as `cache` under [remote] in {}",
              base::shell_line({manifest.cache}), config_path()),
          .severity = base::Severity::Warning};
}

bool is_server_url(std::string_view url, bool for_execution) {
  const std::string scheme = base::scheme_of(url);
  return scheme == "grpc" || scheme == "grpcs" || (!for_execution && (scheme == "http" || scheme == "https"));
}

std::string config_path() {
  const std::optional<std::string> own = base::environment_variable("XDG_CONFIG_HOME");
  return own.value_or(base::environment_variable("HOME").value_or("") + "/.config") + "/tenon/config.toml";
}

std::optional<Config> choose_servers(const Options& given, Config config, const Suggestion& manifest) {
  RemoteSettings& servers = config.servers;
  const std::vector<std::string> configured{server_of(servers.cache_url), server_of(servers.executor_url)};
  const auto choose = [](std::string& setting, const std::string& other) {
    if (!other.empty()) setting = other;
  };
  choose(servers.cache_url, base::environment_variable("TENON_REMOTE_CACHE").value_or(""));
  choose(servers.cache_url, given.cache);
  choose(servers.executor_url, given.executor);
  choose(servers.instance, given.instance);
  if (servers.cache_url.empty()) servers.cache_url = servers.executor_url;
  if (servers.cache_url.empty()) {
    if (!given.uploads && !given.replaces && given.headers.empty()) return std::nullopt;
    if (manifest.cache.empty())
      throw base::Error("CLI0001", "there is no remote cache", "name one with --remote-cache URL");
    const base::Diagnostic unused = unused_cache_warning(manifest);
    throw base::Error("CLI0001", unused.message, unused.help);
  }
  if (servers.instance.empty() && server_of(servers.cache_url) == server_of(manifest.cache))
    servers.instance = manifest.instance;
  config.replaces = given.replaces;
  config.uploads = config.uploads || given.uploads || given.replaces;
  if (given.jobs > 0) config.jobs = given.jobs;
  check_url(servers.executor_url, true);
  check_url(servers.cache_url, false);
  servers.timeout = timeout_from_environment();

  // The file's headers and certificate are for the file's servers; if it names none, for those the user does.
  const auto is_configured = [&](const std::string& url) {
    return std::ranges::count(configured, server_of(url)) > 0 || std::ranges::count(configured, "") == 2;
  };
  if (!is_configured(servers.cache_url)) servers.cache_headers.clear();
  if (!is_configured(servers.executor_url)) servers.executor_headers.clear();
  if (!servers.executor_url.empty() && !is_configured(servers.executor_url))
    servers.certificate_file = servers.key_file = "";
  servers.cache_may_use_certificate = is_configured(servers.cache_url);
  for (const std::string& header : given.headers) {
    const size_t equals = header.find('=');
    if (equals == std::string::npos ||
        !is_valid_header(header.substr(0, equals), header.substr(equals + 1))) {
      throw base::Error("CLI0001", "a --remote-header is not NAME=VALUE in printable ASCII",
                        "write it as in --remote-header 'Authorization=Bearer TOKEN'");
    }
    for (auto* headers : {&servers.cache_headers, &servers.executor_headers})
      headers->emplace_back(header.substr(0, equals), header.substr(equals + 1));
  }
  return config;
}

}  // namespace remote
