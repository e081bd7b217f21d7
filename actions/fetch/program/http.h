// Downloads over HTTP and HTTPS. Transfers through git use the same rules for statuses and redirects.
//
// Redirects are followed here, not by libcurl, so that a login goes only to the origin that it was given
// for, and HTTPS never gives way to HTTP.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "actions/fetch/program/settings.h"
#include "actions/fetch/program/url.h"
#include "base/diagnostic.h"

namespace actions {

struct HttpAnswer {
  std::string content_type;
  uint64_t size = 0;  // 0 if the server does not say
};

// Status 401.
class LoginNeeded : public base::Error {
 public:
  LoginNeeded(const base::Error& error, Url url) : base::Error(error), url_(std::move(url)) {}

  // The URL that asks for a login. After a redirect, that is not the source's URL.
  const Url& url() const { return url_; }

 private:
  Url url_;
};

// In these, `source` is the URL that the user knows, and `address` the one that answered.
// Throws TransientError, LoginNeeded or a plain Error. `explanation` is the server's own, if any.
[[noreturn]] void throw_http_status(const Url& source, const Url& address, long status,
                                    std::chrono::seconds retry_after, const std::string& explanation = {});
// Parses the absolute URL `target`, and gives it the login of `address` if the two may share a login. Throws
// if the redirect must not be followed.
Url redirect_target(const Url& source, const Url& address, const std::string& target);

// Keeps its connection between requests.
class HttpClient {
 public:
  using Consumer = std::function<void(const HttpAnswer&, std::string_view chunk)>;

  explicit HttpClient(const FetchSettings& settings);

  // Returns once the whole body of a 200 went to `consume`. Otherwise throws, TransientError if it may pass.
  HttpAnswer send(const Url& source, Url address, const Consumer& consume);
  // Of the last answer, also when `send` threw. 0 if none came.
  long last_status() const { return last_status_; }

 private:
  const FetchSettings& settings_;
  std::unique_ptr<void, void (*)(void*)> curl_;
  long last_status_ = 0;
};

}  // namespace actions
