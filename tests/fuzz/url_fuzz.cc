// A repository's URL, as a manifest or a .gitmodules gives it.
#include "actions/fetch/program/url.h"
#include "base/diagnostic.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

Samples samples() {
  return {"https://ann:pw@example.org:8443/a/lib.git?token=1", "ssh://git@[::1]:22/~ann/lib",
          "git@example.org:a/lib", "file:///srv/a%20b/lib"};
}

bool read(std::string_view bytes) try {
  const actions::Url url = actions::Url::of_repository(bytes);
  require(!url.shown().starts_with('-') && !url.host.starts_with('-'), "no part passes for an option");
  require(url.shown().find_first_of("\x1b\r\n") == std::string::npos, "a URL cannot steer the terminal");
  return true;
} catch (const base::Error&) {
  return false;
}

const bool added = add_target("url", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
