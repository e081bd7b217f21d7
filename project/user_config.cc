#include "project/user_config.h"

#include <fmt/core.h>

#include "base/file.h"
#include "base/path.h"
#include "project/manifest/document.h"
#include "remote/header.h"

namespace project {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

Pairs read_pairs(const Value* value) {
  Pairs pairs;
  if (value == nullptr) return pairs;
  const Table table = value->table();
  for (const Value& item : table.values()) pairs.emplace_back(item.key().value, item.text().value);
  return pairs;
}

void read_remote(Table table, const std::string& folder, remote::Config& config) {
  remote::RemoteSettings& remote = config.servers;
  for (const auto& [key, into] :
       {std::pair("cache", &remote.cache_url), std::pair("exec", &remote.executor_url),
        std::pair("instance", &remote.instance)}) {
    if (const Value* value = table.find(key)) *into = value->text().value;
  }
  for (const auto& [key, into] :
       {std::pair("ca", &remote.ca_file), std::pair("certificate", &remote.certificate_file),
        std::pair("key", &remote.key_file)}) {
    const Value* value = table.find(key);
    if (value == nullptr) continue;
    const std::string path = value->text().value;
    *into = path.starts_with('/')    ? path
            : path.starts_with("~/") ? base::environment_variable("HOME").value_or("") + path.substr(1)
                                     : base::join(folder, path);
    if (!base::read_file(*into))
      value->refuse(fmt::format("names '{}', which cannot be read", *into),
                    "a relative path starts at this file's folder");
  }
  if (const Value* value = table.find("upload")) config.uploads = value->flag();
  if (const Value* value = table.find("jobs")) {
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

remote::Config read_config() {
  const std::string path = remote::config_path();
  const std::string folder(base::parent(path));
  remote::Config config;
  const std::optional<std::string> text = base::read_file(path);
  if (!text) return config;
  try {
    Table top = parse_document(*text, path);
    if (const Value* remote = top.find("remote")) read_remote(remote->table(), folder, config);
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

}  // namespace

std::optional<remote::Config> remote_config_for(const remote::Options& given, const Manifest& manifest) {
  return remote::choose_servers(given, read_config(), suggestion_in(manifest));
}

}  // namespace project
