#include "remote/program/endpoint.h"

#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/file.h"
#include "base/netrc.h"
#include "base/text.h"
#include "base/url.h"

namespace remote {
namespace {

constexpr size_t none = std::string::npos;

bool has_only(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != none;
  });
}

// Returns the host's name, and sets `login` if the URL holds one.
std::string read_url(const std::string& url, Endpoint& endpoint, std::optional<base::Login>& login) {
  const std::string scheme = base::scheme_of(url);
  endpoint.is_grpc = scheme == "grpc" || scheme == "grpcs";
  endpoint.is_secure = scheme == "https" || scheme == "grpcs";
  if (!endpoint.is_grpc && scheme != "http" && scheme != "https") {
    endpoint.flaw = "its URL starts with none of http://, https://, grpc:// and grpcs://";
    return {};
  }
  const size_t start = scheme.size() + 3;
  const std::string plain = base::without_login(url);
  if (plain.size() < url.size()) {
    const std::string text = url.substr(start, url.size() - plain.size() - 1);
    const size_t colon = text.find(':');
    login = {base::percent_decoded(text.substr(0, colon)),
             colon == none ? "" : base::percent_decoded(text.substr(colon + 1))};
  }
  const size_t query = std::min(plain.find('?'), plain.size());
  const size_t path = std::min(plain.find('/', start), query);
  endpoint.authority = plain.substr(start, path - start);
  endpoint.path = plain.substr(path, query - path);
  endpoint.query = plain.substr(query);
  endpoint.shown = plain.substr(0, query);
  while (endpoint.path.ends_with('/')) endpoint.path.pop_back();
  if (query < plain.size()) endpoint.secrets.push_back(plain.substr(query + 1));

  const size_t colon = endpoint.authority.ends_with(']') ? none : endpoint.authority.rfind(':');
  std::string host = base::lower_case(endpoint.authority.substr(0, colon));
  if (host.empty() || !has_only(endpoint.authority, "-._:[]")) endpoint.flaw = "its URL names no valid host";
  if (endpoint.is_grpc && path < plain.size() && plain.substr(path) != "/")
    endpoint.flaw = "a gRPC URL ends with its port; the instance is a setting of its own";
  if (endpoint.is_grpc && colon == none) endpoint.authority += endpoint.is_secure ? ":443" : ":80";
  return host;
}

void add_header(Endpoint& endpoint, const std::string& name, const std::string& value) {
  // The name is not quoted either: a mistyped `NAME=value` can put the secret there.
  if (name.empty() || !has_only(name, "-_.") ||
      std::ranges::any_of(value, [](char c) { return c < ' ' || c > '~'; }))
    endpoint.flaw = "one of its headers holds a character that a header cannot";
  endpoint.headers.emplace_back(base::lower_case(name), value);
  // The token of "Bearer TOKEN" may be quoted alone. Hiding a word as short as "1" would only garble
  // messages.
  for (const std::string& part : {value, value.substr(value.rfind(' ') + 1)}) {
    if (part.size() > 3) endpoint.secrets.push_back(part);
  }
}

Endpoint endpoint_of(const RemoteSettings& settings, const std::string& url,
                     const std::vector<std::pair<std::string, std::string>>& headers,
                     bool may_use_certificate) {
  Endpoint endpoint{.shown = base::without_credentials(url), .instance = settings.instance};
  std::optional<base::Login> login;
  const std::string host = read_url(url, endpoint, login);
  for (const auto& [name, value] : headers) add_header(endpoint, name, value);
  if (!login || login->password.empty()) {
    if (const auto kept = base::netrc_login(host, login ? login->user : "")) login = kept;
  }
  const auto is_login = [](const auto& header) { return header.first == "authorization"; };
  if (login && std::ranges::none_of(endpoint.headers, is_login)) {
    add_header(endpoint, "authorization", "Basic " + base::base64(login->user + ":" + login->password));
    endpoint.secrets.push_back(login->password.empty() ? login->user : login->password);
  }

  if (!endpoint.is_secure) return endpoint;
  endpoint.ca_file = settings.ca_file;
  if (endpoint.ca_file.empty()) endpoint.ca_file = base::environment_variable("SSL_CERT_FILE").value_or("");
  if (may_use_certificate && !settings.certificate_file.empty()) {
    endpoint.certificate_file = settings.certificate_file;
    endpoint.key_file = settings.key_file.empty() ? settings.certificate_file : settings.key_file;
  }
  for (const std::string& file : {endpoint.ca_file, endpoint.certificate_file, endpoint.key_file}) {
    if (!file.empty() && !base::try_open(file, O_RDONLY)) endpoint.flaw = "cannot read '" + file + "'";
  }
  return endpoint;
}

}  // namespace

Endpoint cache_endpoint(const RemoteSettings& settings) {
  return endpoint_of(settings, settings.cache_url, settings.cache_headers,
                     settings.cache_may_use_certificate);
}

Endpoint executor_endpoint(const RemoteSettings& settings) {
  Endpoint endpoint = endpoint_of(settings, settings.executor_url, settings.executor_headers, true);
  if (!endpoint.is_grpc) endpoint.flaw = "an executor's URL starts with grpc:// or grpcs://";
  return endpoint;
}

}  // namespace remote
