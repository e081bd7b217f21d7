#include "actions/fetch/program/logins.h"

#include "net/netrc.h"

namespace actions {
namespace {

// A chain of redirects could name new servers for ever, each of which wants a login.
constexpr size_t most_offers = 16;

}  // namespace

Url Logins::first() const {
  Url url = source_;
  if (!url.has_password()) url.login.clear();
  return url;
}

std::optional<Url> Logins::next(Url refusing) {
  const bool is_source = source_.shares_login_with(refusing);
  // A password that the user wrote into the URL is not followed by another.
  if ((is_source && source_.has_password()) || offered_.size() > most_offers) return std::nullopt;
  refusing.login = is_source ? source_.login : "";
  for (const Kind kind : {Kind::Netrc, Kind::UserAlone}) {
    if (!offered_.emplace(refusing.origin(), kind).second) continue;
    if (const std::optional<std::string> login = find(kind, refusing)) {
      refusing.login = *login;
      return refusing;
    }
  }
  return std::nullopt;
}

std::optional<std::string> Logins::find(Kind kind, const Url& url) const {
  if (kind == Kind::UserAlone) return url.login.empty() ? std::nullopt : std::optional(url.login);
  // .netrc knows no ports, so for another port of the source's host it would give the source's own login.
  if (url.host == source_.host && !source_.shares_login_with(url)) return std::nullopt;
  const std::optional<net::Login> login = net::netrc_login(url.host, net::percent_decoded(url.login));
  if (!login) return std::nullopt;
  return net::encode_login(*login);
}

}  // namespace actions
