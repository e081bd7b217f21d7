// The logins in the user's ~/.netrc, or in the file that $NETRC names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace base {

struct Login {
  std::string user;
  std::string password;
};

// From the first `machine` entry that names `host` and, unless `user` is empty, no other user. A `default`
// entry is never used, since any manifest could have it sent to a host of its choice.
// `host` is as in a URL, without the port. A file that cannot be read has no entries.
std::optional<Login> netrc_login(std::string_view host, std::string_view user = {});

}  // namespace base
