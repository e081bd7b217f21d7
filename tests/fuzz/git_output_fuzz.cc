// What git prints of a server's answer: its refs, its messages and the trace of its headers.
#include "actions/fetch/program/git_failure.h"
#include "actions/fetch/program/git_remote.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

Samples samples() {
  const std::string id(40, 'a');
  return {id + "\tHEAD\n" + id + "\trefs/tags/v1\n" + id + "\trefs/tags/v1^{}\n",
          id +
              "\tHEAD\n<= Recv header: HTTP/1.1 503 Busy\n<= Recv header: Retry-After: 2\n"
              "remote: no room for s3cret\nfatal: unable to access 'https://example.org/lib/': error: 503\n"};
}

bool read(std::string_view bytes) {
  const actions::Url url = actions::Url::of_repository("https://ann:s3cret@example.org/lib");
  try {
    actions::throw_git_failure(url, url,
                               {.status = 128, .errors = std::string(bytes), .trace = std::string(bytes)});
  } catch (const base::Error& error) {
    const std::string& message = error.diagnostic().message;
    require(message.find_first_of("\x1b\r\n") == std::string::npos, "a server cannot steer the terminal");
    require(message.find("s3cret") == std::string::npos, "a password is in no message");
  }
  try {
    const actions::Refs refs = actions::parse_refs(bytes, url);
    for (const auto& [name, ref] : refs) require(actions::is_object_id(ref.commit), "a ref leads to an id");
    return !refs.empty();
  } catch (const base::Error&) {
    return false;
  }
}

const bool added = add_target("git_output", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
