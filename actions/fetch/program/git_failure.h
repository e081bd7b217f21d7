// Turns a failed run of git into an error that names the cause and the fix, and that holds no secret.
#pragma once

#include <string>

#include "actions/fetch/program/git_command.h"
#include "base/diagnostic.h"

namespace actions {

// A failure that is neither transient nor of a known cause. Servers word it in many ways when they decline
// to send an object or to apply an option.
struct GitRefusal : base::Error {
  explicit GitRefusal(const base::Error& error) : base::Error(error) {}
};

// The last answer that git had from an HTTP server. Git reports neither its status nor its headers, except in
// the trace.
struct HttpHead {
  long status = 0;
  std::string location;
  std::string content_type;
  std::chrono::seconds retry_after{0};
};

HttpHead last_http_head(std::string_view trace);

// `address` is where git was sent, with the login that it was given.
[[noreturn]] void throw_git_failure(const Url& source, const Url& address, const GitResult& result);

}  // namespace actions
