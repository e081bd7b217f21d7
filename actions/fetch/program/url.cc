#include "actions/fetch/program/url.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/diagnostic.h"
#include "base/text.h"
#include "base/url.h"

namespace actions {
namespace {

constexpr size_t npos = std::string_view::npos;

struct SchemeRow {
  std::string_view name;
  Scheme scheme;
  std::string_view port;
};

// Port 22 is no default here, since ~/.ssh/config may give a host another.
constexpr SchemeRow schemes[] = {{"https", Scheme::Https, "443"}, {"http", Scheme::Http, "80"},
                                 {"ssh", Scheme::Ssh, ""},        {"git+ssh", Scheme::Ssh, ""},
                                 {"ssh+git", Scheme::Ssh, ""},    {"file", Scheme::File, ""}};

bool is_control(char c) { return std::iscntrl(static_cast<unsigned char>(c)) != 0; }

bool is_made_of(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != npos;
  });
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text)
    encoded += std::isalnum(c) != 0 ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  return encoded;
}

// Where a password ends is unknown in a URL that cannot be parsed, so only what follows every `@` is shown.
[[noreturn]] void refuse(std::string_view text, const std::string& fault, const std::string& help) {
  const size_t at = text.rfind('@');
  const bool at_in_query = at != npos && text.find('?') < at;
  std::string_view safe = at_in_query ? "" : text.substr(at + 1);
  safe = safe.substr(0, safe.find('?'));
  throw base::Error(
      "PKG0002", std::string("the URL '") + (at == npos ? "" : "...@") + one_line(safe) + "' " + fault, help);
}

void parse_authority(std::string_view authority, std::string_view text, Url& url) {
  if (const size_t at = authority.rfind('@'); at != npos) {
    url.login = base::replace_all(authority.substr(0, at), "@", url.is_http() ? "%40" : "@");
    authority.remove_prefix(at + 1);
  }
  const bool is_ipv6 = authority.starts_with('[') && base::contains(authority, "]");
  const size_t colon = authority.find(':', is_ipv6 ? authority.find(']') : 0);
  url.host = base::lower_case(authority.substr(0, colon));
  if (colon != npos) url.port = authority.substr(colon + 1);

  // ssh would take a leading dash for an option, and hands host and user to the shell of a ProxyCommand.
  const std::string_view host = url.host;
  const bool host_is_sound = is_ipv6
                                 ? host.ends_with(']') && is_made_of(host.substr(1, host.size() - 2), ":.")
                                 : !host.empty() && !host.starts_with('-') && is_made_of(host, ".-_");
  if (!host_is_sound || url.port.size() > 5 || url.port.find_first_not_of("0123456789") != npos) {
    refuse(text, "has no valid host and port",
           "write it as SCHEME://HOST[:PORT]/PATH; in a password, write / as %2F, ? as %3F and # as %23");
  }
  const std::string user = base::percent_decoded(url.user());
  if (url.scheme == Scheme::Ssh && (user.starts_with('-') || !is_made_of(user, ".-_+@")))
    refuse(text, "has no valid user name", "a user name holds letters, digits and . - _ + @");
}

Url parse_with_scheme(std::string_view text, const SchemeRow& row) {
  Url url{.scheme = row.scheme};
  std::string_view rest = text.substr(row.name.size() + 1);
  // To git, and to the check that keeps a fetched package from local files, file:/a is a path on a host.
  if (!rest.starts_with("//"))
    refuse(text, "lacks its slashes", "write it as file:///PATH, with three slashes");
  rest.remove_prefix(2);
  if (url.is_http()) rest = rest.substr(0, rest.find('#'));
  const std::string_view authority = rest.substr(0, rest.find_first_of(url.is_http() ? "/?" : "/"));
  rest.remove_prefix(authority.size());
  if (url.scheme != Scheme::File) {
    parse_authority(authority, text, url);
  } else if ((!authority.empty() && authority != "localhost") || rest.empty()) {
    refuse(text, "names no absolute path", "write it as file:///PATH, with three slashes");
  }
  if (url.port == row.port) url.port.clear();
  const size_t question = url.is_http() ? rest.find('?') : npos;
  url.path = url.is_http() ? base::replace_all(rest.substr(0, question), " ", "%20") : std::string(rest);
  if (question != npos) url.query = rest.substr(question);
  return url;
}

const SchemeRow* scheme_of(std::string_view text) {
  if (std::ranges::any_of(text, is_control) || base::contains(text, "%00"))
    refuse(text, "holds a control character", "remove it");
  const std::string lower = base::lower_case(text);
  const auto* row = std::ranges::find_if(schemes, [&](const SchemeRow& candidate) {
    return lower.starts_with(std::string(candidate.name) + (candidate.scheme == Scheme::File ? ":" : "://"));
  });
  return row == std::end(schemes) ? nullptr : row;
}

}  // namespace

Url Url::of_archive(std::string_view text) {
  const SchemeRow* row = scheme_of(text);
  if (row == nullptr || row->scheme == Scheme::Ssh)
    refuse(text, "is of a kind that Tenon does not download", "use https://, http:// or file://");
  return parse_with_scheme(text, *row);
}

Url Url::of_repository(std::string_view text) {
  const SchemeRow* row = scheme_of(text);
  if (row == nullptr && text.starts_with('/')) return {.path = std::string(text), .is_bare = true};
  Url url{.scheme = Scheme::Ssh, .is_bare = true};
  if (row != nullptr) {
    url = parse_with_scheme(text, *row);
  } else {
    const size_t bracket = text.find("]:");
    const size_t colon = text.find(':', bracket == npos ? 0 : bracket);
    url.path = text.substr(colon + 1);
    // A second colon comes from user:password@host:path, or from git's helper::address.
    if (colon == npos || text.find('/') < colon || url.path.starts_with("//") ||
        base::contains(url.path, ":")) {
      refuse(text, "is of a kind that Tenon does not fetch",
             "use https://, http://, ssh://, USER@HOST:PATH or file://");
    }
    parse_authority(text.substr(0, colon), text, url);
  }
  if (url.scheme == Scheme::Ssh && (url.path.empty() || url.path.starts_with('-')))
    refuse(text, "has no valid path", "name the repository after the host; a path cannot begin with a dash");
  return url;
}

bool Url::shares_login_with(const Url& next) const {
  return next.origin() == origin() ||
         (next.scheme == Scheme::Https && next.host == host && next.port.empty() && port.empty());
}

std::string Url::origin() const {
  return std::string(std::ranges::find(schemes, scheme, &SchemeRow::scheme)->name) + "://" + host +
         (port.empty() ? "" : ":" + port);
}

std::string Url::decoded_path() const { return is_bare ? path : base::percent_decoded(path); }

std::string Url::whole() const {
  const std::string prefix = login.empty() ? "" : login + "@";
  if (is_bare) return scheme == Scheme::File ? path : prefix + host + ":" + path;
  std::string text = origin();
  return text.insert(text.find("//") + 2, prefix) + path + query;
}

std::string Url::shown() const {
  Url safe = *this;
  // Over HTTP, the user name alone is often a token.
  safe.login = is_http() ? "" : user();
  if (!query.empty()) safe.query = "?...";
  return safe.whole();
}

std::string login_in_url(std::string_view user, std::string_view password) {
  return percent_encoded(user) + ":" + percent_encoded(password);
}

std::string one_line(std::string_view text) {
  constexpr size_t longest = 400;
  std::string line(text.substr(0, longest));
  std::ranges::replace_if(line, is_control, ' ');
  line.erase(line.find_last_not_of(' ') + 1);
  return text.size() > longest ? line + "..." : line;
}

}  // namespace actions
