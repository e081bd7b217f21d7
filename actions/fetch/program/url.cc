#include "actions/fetch/program/url.h"

#include <algorithm>
#include <cctype>

#include "actions/fetch/program/one_line.h"
#include "base/diagnostic.h"
#include "base/text.h"
#include "net/url.h"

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

// Where a password ends is unknown in a URL that cannot be parsed, so only what follows every `@` is shown.
[[noreturn]] void refuse(std::string_view text, const std::string& fault, const std::string& help) {
  const size_t at = text.rfind('@');
  const bool at_in_query = at != npos && text.find('?') < at;
  std::string_view safe = at_in_query ? "" : text.substr(at + 1);
  safe = safe.substr(0, safe.find('?'));
  throw base::Error(
      "PKG0002", std::string("the URL '") + (at == npos ? "" : "...@") + one_line(safe) + "' " + fault, help);
}

// `standard` is `text` in the form SCHEME://...
Url parse(std::string standard, std::string_view text, const SchemeRow& row) {
  Url url{.scheme = row.scheme};
  // Only HTTP has queries and fragments. Elsewhere those marks are part of a file's name.
  if (!url.is_http()) standard = base::replace_all(base::replace_all(standard, "?", "%3F"), "#", "%23");
  const std::optional<net::Url> parts = net::parse_url(standard);
  if (!parts && url.scheme == Scheme::File)
    refuse(text, "names no absolute path", "write it as file:///PATH, with three slashes");
  if (!parts) {
    refuse(text, "has no valid host and port",
           "write it as SCHEME://HOST[:PORT]/PATH; in a password, write / as %2F, ? as %3F and # as %23");
  }
  url.login = url.is_http() ? parts->login : base::replace_all(parts->login, "%40", "@");
  url.host = parts->host;
  url.port = parts->port == row.port ? "" : parts->port;
  url.path = url.is_http() ? base::replace_all(parts->path, " ", "%20") : parts->path;
  url.query = parts->query;
  // ssh would take a leading dash for an option, and hands the user to the shell of a ProxyCommand.
  const std::string user = net::percent_decoded(url.user());
  if (url.scheme == Scheme::Ssh && (user.starts_with('-') || !is_made_of(user, ".-_+@")))
    refuse(text, "has no valid user name", "a user name holds letters, digits and . - _ + @");
  return url;
}

const SchemeRow& row_of(Scheme scheme) { return *std::ranges::find(schemes, scheme, &SchemeRow::scheme); }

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
  return parse(std::string(text), text, *row);
}

Url Url::of_repository(std::string_view text) {
  const SchemeRow* row = scheme_of(text);
  if (row == nullptr && text.starts_with('/')) return {.path = std::string(text), .is_bare = true};
  Url url;
  if (row != nullptr) {
    url = parse(std::string(text), text, *row);
  } else {
    const size_t bracket = text.find("]:");
    const size_t colon = text.find(':', bracket == npos ? 0 : bracket);
    const std::string_view path = text.substr(colon + 1);
    // A second colon comes from user:password@host:path, or from git's helper::address.
    if (colon == npos || text.find('/') < colon || path.starts_with("//") || base::contains(path, ":")) {
      refuse(text, "is of a kind that Tenon does not fetch",
             "use https://, http://, ssh://, USER@HOST:PATH or file://");
    }
    url = parse("ssh://" + std::string(text.substr(0, colon)), text, row_of(Scheme::Ssh));
    url.path = path;
    url.is_bare = true;
  }
  if (url.scheme == Scheme::Ssh && (url.path.empty() || url.path.starts_with('-')))
    refuse(text, "has no valid path", "name the repository after the host; a path cannot begin with a dash");
  return url;
}

bool Url::shares_login_with(const Url& next) const {
  return next.origin() == origin() ||
         (next.scheme == Scheme::Https && next.host == host && next.port.empty() && port.empty());
}

std::string_view Url::scheme_name() const { return row_of(scheme).name; }

std::string Url::origin() const {
  return std::string(scheme_name()) + "://" + host + (port.empty() ? "" : ":" + port);
}

std::string Url::decoded_path() const { return is_bare ? path : net::percent_decoded(path); }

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

}  // namespace actions
