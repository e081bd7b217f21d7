#include "remote/program/endpoint.h"

#include <fcntl.h>

#include <algorithm>
#include <optional>

#include "base/file.h"
#include "base/text.h"
#include "base/url.h"
#include "net/netrc.h"
#include "net/url.h"
#include "remote/header.h"

namespace remote {
namespace {

// Returns the host's name, and sets `login` if the URL holds one.
std::string read_url(const std::string& text, Endpoint& endpoint, std::optional<net::Login>& login) {
  const std::string scheme = base::scheme_of(text);
  endpoint.is_grpc = scheme == "grpc" || scheme == "grpcs";
  endpoint.is_secure = scheme == "https" || scheme == "grpcs";
  if (!endpoint.is_grpc && scheme != "http" && scheme != "https") {
    endpoint.flaw = "its URL starts with none of http://, https://, grpc:// and grpcs://";
    return {};
  }
  const std::optional<net::Url> url = net::parse_url(text);
  if (!url) {
    endpoint.flaw = "its URL names no valid host";
    return {};
  }
  if (!url->login.empty()) login = net::decode_login(url->login);
  endpoint.authority = url->port.empty() ? url->host : url->host + ":" + url->port;
  endpoint.path = url->path;
  endpoint.query = url->query;
  while (endpoint.path.ends_with('/')) endpoint.path.pop_back();
  if (!url->query.empty()) endpoint.secrets.push_back(url->query.substr(1));

  if (endpoint.is_grpc && (url->path != "/" || !url->query.empty()))
    endpoint.flaw = "a gRPC URL ends with its port; the instance is a setting of its own";
  if (endpoint.is_grpc && url->port.empty()) endpoint.authority += endpoint.is_secure ? ":443" : ":80";
  return url->host;
}

void add_header(Endpoint& endpoint, const std::string& name, const std::string& value) {
  // The name is not quoted either: a mistyped `NAME=value` can put the secret there.
  if (!is_valid_header(name, value))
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
  const std::string plain = base::without_login(url);
  Endpoint endpoint{.shown = plain.substr(0, plain.find('?')), .instance = settings.instance};
  std::optional<net::Login> login;
  const std::string host = read_url(url, endpoint, login);
  for (const auto& [name, value] : headers) add_header(endpoint, name, value);
  if (!login || login->password.empty()) {
    if (const auto kept = net::netrc_login(host, login ? login->user : "")) login = kept;
  }
  const auto is_login = [](const auto& header) { return header.first == "authorization"; };
  if (login && std::ranges::none_of(endpoint.headers, is_login)) {
    add_header(endpoint, "authorization", "Basic " + base::base64(login->user + ":" + login->password));
    endpoint.secrets.push_back(login->password.empty() ? login->user : login->password);
  }

  if (!endpoint.is_secure) return endpoint;
  endpoint.tls = net::TlsFiles::from_environment();
  if (!settings.ca_file.empty()) endpoint.tls = {.ca_file = settings.ca_file};
  if (may_use_certificate && !settings.certificate_file.empty()) {
    endpoint.tls.certificate = settings.certificate_file;
    endpoint.tls.key = settings.key_file.empty() ? settings.certificate_file : settings.key_file;
  }
  for (const std::string& file : {endpoint.tls.ca_file, endpoint.tls.certificate, endpoint.tls.key}) {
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
