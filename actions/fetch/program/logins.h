// The logins for one source over HTTP. A password in its URL needs no asking. Any other login waits until a
// server has refused a request without it, so that an expired token cannot spoil a public source.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "actions/fetch/program/url.h"

namespace actions {

class Logins {
 public:
  explicit Logins(Url source) : source_(std::move(source)) {}

  // The source's URL for the first request.
  Url first() const;
  // Returns `refusing` with a login that its server has not had yet: first the host's entry in .netrc, then
  // the URL's user name alone, which is often a token. A login that is meant for the source never goes to
  // another server that the source redirected to.
  std::optional<Url> next(Url refusing);

 private:
  enum class Kind : uint8_t { Netrc, UserAlone };

  std::optional<std::string> find(Kind kind, const Url& url) const;

  Url source_;
  std::set<std::pair<std::string, Kind>> offered_;  // by origin
};

}  // namespace actions
