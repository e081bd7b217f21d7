// URLs, taken apart by libcurl's parser, so that what Tenon checks is what libcurl connects to.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace net {

struct Login {
  std::string user;
  std::string password;
};

// The parts keep their percent escapes.
struct Url {
  std::string scheme;  // in lower case
  std::string login;   // "user" or "user:password"
  std::string host;    // in lower case; an IPv6 address has its brackets
  std::string port;    // empty if none is written
  std::string path;
  std::string query;  // with its "?"
};

// Takes SCHEME://... with any scheme. Nullopt if it is malformed, or if its host holds more than letters,
// digits and ".-_", or begins with a dash: ssh would take that for an option, or hand it to a shell.
std::optional<Url> parse_url(std::string_view text);
// Where `reference`, such as a Location header, leads from `base`.
std::optional<std::string> resolve_url(const std::string& base, const std::string& reference);

std::string percent_decoded(std::string_view text);
// To and from the `login` of a Url.
std::string encode_login(const Login& login);
Login decode_login(std::string_view text);

}  // namespace net
