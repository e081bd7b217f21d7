#include "cli/remote.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "base/path.h"
#include "base/text.h"
#include "base/url.h"
#include "remote/header.h"
#include "rules/manifest/document.h"
#include "rules/manifest/parse.h"

namespace cli {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

Pairs read_pairs(const rules::Value* value) {
  Pairs pairs;
  if (value == nullptr) return pairs;
  const rules::Table table = value->table();
  for (const rules::Value& item : table.values()) pairs.emplace_back(item.key().value, item.text().value);
  return pairs;
}

void read_remote(rules::Table table, const std::string& folder, remote::Config& config) {
  remote::RemoteSettings& remote = config.servers;
  for (const auto& [key, into] :
       {std::pair("cache", &remote.cache_url), std::pair("exec", &remote.executor_url),
        std::pair("instance", &remote.instance)}) {
    if (const rules::Value* value = table.find(key)) *into = value->text().value;
  }
  for (const auto& [key, into] :
       {std::pair("ca", &remote.ca_file), std::pair("certificate", &remote.certificate_file),
        std::pair("key", &remote.key_file)}) {
    const rules::Value* value = table.find(key);
    if (value == nullptr) continue;
    const std::string path = value->text().value;
    *into = path.starts_with('/')    ? path
            : path.starts_with("~/") ? base::environment_variable("HOME").value_or("") + path.substr(1)
                                     : base::join(folder, path);
    if (!base::read_file(*into))
      value->refuse(fmt::format("names '{}', which cannot be read", *into),
                    "a relative path starts at this file's folder");
  }
  if (const rules::Value* value = table.find("upload")) config.uploads = value->flag();
  if (const rules::Value* value = table.find("jobs")) {
    if (value->integer() < 1 || value->integer() > 1024)
      value->refuse("must be from 1 to 1024", "it counts steps on the executor at once");
    config.jobs = value->integer();
  }
  remote.cache_headers = remote.executor_headers = read_pairs(table.find("headers"));
  for (const auto& [name, value] : remote.cache_headers) {
    if (!remote::is_valid_header(name, value))
      table.find("headers")->refuse("has one that HTTP cannot carry", "use printable ASCII, on one line");
  }
  remote.platform = read_pairs(table.find("platform"));
  table.finish();
}

std::string config_path() {
  const std::optional<std::string> own = base::environment_variable("XDG_CONFIG_HOME");
  return own.value_or(base::environment_variable("HOME").value_or("") + "/.config") + "/tenon/config.toml";
}

remote::Config read_config() {
  const std::string path = config_path();
  const std::string folder(base::parent(path));
  remote::Config config;
  const std::optional<std::string> text = base::read_file(path);
  if (!text) return config;
  try {
    rules::Table top = rules::parse_document(*text, path);
    if (const rules::Value* remote = top.find("remote")) read_remote(remote->table(), folder, config);
    top.finish();
  } catch (const base::Error& error) {
    // Its lines may hold secrets, so none is quoted.
    base::Diagnostic fault = error.diagnostic();
    fault.message = fmt::format("{}:{}: {}", path, fault.span.value_or(base::Span()).line, fault.message);
    fault.span.reset();
    throw base::Error(fault);
  }
  return config;
}

// Its scheme, host and port.
std::string server_of(const std::string& url) {
  const std::string plain = base::without_credentials(url);
  return plain.substr(0, plain.find('/', plain.find("://") + 3));
}

void check_url(const std::string& url, bool for_execution) {
  if (url.empty() || rules::is_remote_url(url, for_execution)) return;
  throw base::Error(
      "CLI0001",
      fmt::format("the remote {} has no URL that Tenon knows", for_execution ? "executor" : "cache"),
      for_execution ? "start it with grpc:// or grpcs://"
                    : "start it with http://, https://, grpc:// or grpcs://");
}

std::chrono::milliseconds patience() {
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

base::Diagnostic unused_cache_warning(const rules::Manifest& manifest) {
  return {.code = "ENV0007",
          .message = fmt::format("the remote cache {} is not used, since only the manifest names it",
                                 manifest.remote_cache),
          .help = fmt::format(
              "whoever writes to a cache chooses your outputs; to agree, pass `--remote-cache {}`, "
              "or give that URL in TENON_REMOTE_CACHE or as `cache` under [remote] in {}",
              base::shell_line({manifest.remote_cache}), config_path()),
          .severity = base::Severity::Warning};
}

void mention_unused_cache(const rules::Manifest& manifest, const std::string& records, Report& report) {
  const std::string mentioned = base::join(records, "unused-cache");
  if (manifest.remote_cache.empty() || base::read_file(mentioned) == manifest.remote_cache) return;
  report.notice(unused_cache_warning(manifest));
  base::write_file(mentioned, manifest.remote_cache);
}

std::optional<remote::Config> sharing_for(const RemoteOptions& given, const rules::Manifest& manifest) {
  remote::Config sharing = read_config();
  remote::RemoteSettings& remote = sharing.servers;
  const std::vector<std::string> configured{server_of(remote.cache_url), server_of(remote.executor_url)};
  const auto choose = [](std::string& setting, const std::string& other) {
    if (!other.empty()) setting = other;
  };
  choose(remote.cache_url, base::environment_variable("TENON_REMOTE_CACHE").value_or(""));
  choose(remote.cache_url, given.cache);
  choose(remote.executor_url, given.executor);
  choose(remote.instance, given.instance);
  if (remote.cache_url.empty()) remote.cache_url = remote.executor_url;
  if (remote.cache_url.empty()) {
    if (!given.uploads && !given.replaces && given.headers.empty()) return std::nullopt;
    if (manifest.remote_cache.empty())
      throw base::Error("CLI0001", "there is no remote cache", "name one with --remote-cache URL");
    const base::Diagnostic unused = unused_cache_warning(manifest);
    throw base::Error("CLI0001", unused.message, unused.help);
  }
  if (remote.instance.empty() && server_of(remote.cache_url) == server_of(manifest.remote_cache))
    remote.instance = manifest.remote_instance;
  sharing.replaces = given.replaces;
  sharing.uploads = sharing.uploads || given.uploads || given.replaces;
  if (given.jobs > 0) sharing.jobs = given.jobs;
  check_url(remote.executor_url, true);
  check_url(remote.cache_url, false);
  remote.patience = patience();

  // The file's headers and certificate are for the file's servers; if it names none, for those the user does.
  const auto is_configured = [&](const std::string& url) {
    return std::ranges::count(configured, server_of(url)) > 0 || std::ranges::count(configured, "") == 2;
  };
  if (!is_configured(remote.cache_url)) remote.cache_headers.clear();
  if (!is_configured(remote.executor_url)) remote.executor_headers.clear();
  if (!remote.executor_url.empty() && !is_configured(remote.executor_url))
    remote.certificate_file = remote.key_file = "";
  remote.cache_may_use_certificate = is_configured(remote.cache_url);
  for (const std::string& header : given.headers) {
    const size_t equals = header.find('=');
    if (equals == std::string::npos ||
        !remote::is_valid_header(header.substr(0, equals), header.substr(equals + 1))) {
      throw base::Error("CLI0001", "a --remote-header is not NAME=VALUE in printable ASCII",
                        "write it as in --remote-header 'Authorization=Bearer TOKEN'");
    }
    for (Pairs* headers : {&remote.cache_headers, &remote.executor_headers})
      headers->emplace_back(header.substr(0, equals), header.substr(equals + 1));
  }
  return sharing;
}

}  // namespace cli
