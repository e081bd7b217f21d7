// The address of a source, taken apart. `shown` is the only form that may reach a message, a file or a
// command line: the others can hold a password or a token.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace actions {

enum class Scheme : uint8_t { Https, Http, Ssh, File };

struct Url {
  Scheme scheme = Scheme::File;
  std::string login;     // "user" or "user:password", as written
  std::string host;      // in lower case; an IPv6 address has its brackets
  std::string port;      // empty for the scheme's own
  std::string path;      // as written
  std::string query;     // with its "?"
  bool is_bare = false;  // written without a scheme, as user@host:path or /path

  // These throw PKG0002. The first takes https, http and file; the second also ssh and the bare forms.
  static Url of_archive(std::string_view text);
  static Url of_repository(std::string_view text);

  bool is_http() const { return scheme == Scheme::Https || scheme == Scheme::Http; }
  std::string user() const { return login.substr(0, login.find(':')); }
  bool has_password() const { return login.find(':') != std::string::npos; }
  // Whether a login for this URL may go to `next`: the same origin, or the same host by a step up to https.
  bool shares_login_with(const Url& next) const;
  std::string_view scheme_name() const;
  // "https://host:port", without the login.
  std::string origin() const;
  std::string decoded_path() const;
  std::string whole() const;
  std::string shown() const;
};

}  // namespace actions
