// Where one server is, and the credentials that are meant for it and for no other.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "net/http.h"
#include "remote/client.h"

namespace remote {

struct Endpoint {
  std::string shown;  // the URL without credentials
  std::string flaw;   // why it cannot be used, or empty
  bool is_grpc = false;
  bool is_secure = false;
  std::string authority;  // host:port, where the port may be absent for HTTP
  std::string path;       // without a last slash
  std::string query;      // with its `?`
  std::string instance;
  // Names are in lower case. A login is here too, as `authorization`.
  std::vector<std::pair<std::string, std::string>> headers;
  net::TlsFiles tls;
  std::vector<std::string> secrets;  // to be taken out of whatever the server says
};

Endpoint cache_endpoint(const RemoteSettings& settings);
Endpoint executor_endpoint(const RemoteSettings& settings);

}  // namespace remote
