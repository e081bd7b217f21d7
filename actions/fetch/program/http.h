// HTTP and HTTPS through libcurl, for downloads and for git alike. It reads the variables for proxies and
// certificates as `curl` does, and always verifies the server. It sends no login but that of the request.
//
// Redirects are followed here, not by libcurl, so that a login or a secret header goes only to the
// origin that it was given for, and HTTPS never gives way to HTTP.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/fetch/program/settings.h"
#include "actions/fetch/program/url.h"
#include "base/diagnostic.h"

namespace actions {

// Each that is set takes the place of what the environment says.
struct HttpOptions {
  std::optional<std::string> ca_file;
  std::optional<std::string> ca_folder;
  std::optional<std::string> client_certificate;
  std::optional<std::string> client_key;
  std::optional<std::string> proxy;
};

struct HttpRequest {
  Url url;
  Url shown;  // the one that the user knows, which messages name
  std::vector<std::string> headers;
  std::vector<std::string> secret_headers;
  std::optional<std::string> body;  // makes it a POST
};

struct HttpAnswer {
  Url url;  // after redirects
  std::string content_type;
  uint64_t size = 0;  // 0 if the server does not say
};

// Status 401.
class LoginNeeded : public base::Error {
 public:
  LoginNeeded(const base::Error& error, Url url) : base::Error(error), url_(std::move(url)) {}

  // Who asks, which after a redirect is not who was asked.
  const Url& url() const { return url_; }

 private:
  Url url_;
};

// Keeps its connection between requests.
class HttpClient {
 public:
  using Consumer = std::function<void(const HttpAnswer&, std::string_view chunk)>;

  HttpClient(const FetchSettings& settings, HttpOptions options);

  // Returns once the whole body of a 200 went to `consume`. Otherwise throws, TransientError if it may pass.
  HttpAnswer send(const HttpRequest& request, const Consumer& consume);
  // Of the last answer, also when `send` threw. 0 if none came.
  long last_status() const { return last_status_; }

 private:
  void configure();

  const FetchSettings& settings_;
  HttpOptions options_;
  std::unique_ptr<void, void (*)(void*)> curl_;
  long last_status_ = 0;
};

}  // namespace actions
