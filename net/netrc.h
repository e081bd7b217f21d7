// The logins in the user's ~/.netrc, or in the file that $NETRC names.
// libcurl can read that file, but it always takes the `default` entry, and cannot hand a login to gRPC.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "net/url.h"

namespace net {

// From the first `machine` entry that names `host` and, unless `user` is empty, no other user. A `default`
// entry is never used, since any manifest could have it sent to a host of its choice.
// `host` is as in a URL, without the port. A file that cannot be read has no entries.
std::optional<Login> netrc_login(std::string_view host, std::string_view user = {});

}  // namespace net
