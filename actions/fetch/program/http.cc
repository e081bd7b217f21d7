#include "actions/fetch/program/http.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>

#include "actions/fetch/program/attempts.h"
#include "base/text.h"

namespace actions {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int most_redirects = 10;

template <class Value>
Value info(CURL* curl, CURLINFO what) {
  Value value{};
  curl_easy_getinfo(curl, what, &value);
  return value;
}

// One request and its answer.
class Exchange {
 public:
  Exchange(CURL* curl, const FetchSettings& settings, const HttpRequest& request,
           const HttpClient::Consumer& consume)
      : curl_(curl),
        settings_(settings),
        source_(request.shown),
        consume_(consume),
        answer_{.url = request.url} {
    for (const auto* group : {&request.headers, &request.secret_headers}) {
      for (const std::string& header : *group)
        headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
    }
    curl_easy_setopt(curl, CURLOPT_URL, request.url.whole().c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
    if (request.body) {
      curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
      curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body->data());
    }
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason_.data());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_tick);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, this);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { curl_easy_reset(curl_); }

  // Returns where a redirect leads, or nothing once the body is consumed. Sets `status` even if it throws.
  std::optional<std::string> perform(long& status) {
    const CURLcode code = curl_easy_perform(curl_);
    status = info<long>(curl_, CURLINFO_RESPONSE_CODE);
    if (thrown_) std::rethrow_exception(thrown_);
    if (const char* target = info<char*>(curl_, CURLINFO_REDIRECT_URL); target != nullptr && status != 200)
      return target;
    if (status > 200) fail_with_status(status);
    if (code != CURLE_OK) fail_with_code(code);
    return std::nullopt;
  }

  const HttpAnswer& answer() const { return answer_; }

 private:
  static size_t on_data(char* data, size_t /*one*/, size_t size, void* pointer) {
    auto& self = *static_cast<Exchange*>(pointer);
    try {
      return self.take({data, size}) ? size : 0;
    } catch (...) {
      self.thrown_ = std::current_exception();  // it cannot pass through libcurl's frames
      return 0;
    }
  }

  // libcurl's own limit averages over several seconds, and so notices a stall late.
  static int on_tick(void* pointer, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*to_send*/,
                     curl_off_t /*sent*/) {
    const auto& self = *static_cast<Exchange*>(pointer);
    return Clock::now() - self.last_data_ > self.settings_.timeout ? 1 : 0;
  }

  bool take(std::string_view chunk) {
    constexpr uint64_t most_ignored_bytes = 1 << 16;
    const bool is_first = received_ == 0;
    received_ += chunk.size();
    if (info<long>(curl_, CURLINFO_RESPONSE_CODE) != 200) return received_ < most_ignored_bytes;
    if (is_first) {
      const char* type = info<char*>(curl_, CURLINFO_CONTENT_TYPE);
      answer_.content_type = base::lower_case(type != nullptr ? type : "");
      answer_.size = std::max<curl_off_t>(0, info<curl_off_t>(curl_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T));
    }
    if (received_ > most_transfer_bytes) throw too_large(source_);
    consume_(answer_, chunk);
    last_data_ = Clock::now();
    return true;
  }

  [[noreturn]] void fail_with_status(long status) const {
    const std::string origin = answer_.url.origin();
    const std::string cause =
        fmt::format("{} answered with status {}", origin == source_.origin() ? "the server" : origin, status);
    if (status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505))
      throw TransientError(source_, cause,
                           std::chrono::seconds(info<curl_off_t>(curl_, CURLINFO_RETRY_AFTER)));
    const bool is_other_port = answer_.url.host == source_.host && !source_.shares_login_with(answer_.url);
    const std::string login_help =
        is_other_port ? "no login follows a redirect to another port, so name the source at " + origin
                      : "put a valid login in ~/.netrc, under `machine " + answer_.url.host +
                            "`, or, for git, in a credential helper";
    if (status == 401)
      throw LoginNeeded(unreachable(source_, cause + " (a valid login is needed)", login_help), answer_.url);
    if (status == 403) throw unreachable(source_, cause + " (forbidden)", login_help);
    if (status == 407)
      throw unreachable(source_, "the proxy needs a valid login", "put it in the proxy's URL, in http_proxy");
    throw unreachable(source_, cause + (status == 404 ? " (not found)" : ""),
                      "check the URL; some servers also answer so when a private source lacks its login");
  }

  [[noreturn]] void fail_with_code(CURLcode code) const {
    // libcurl quotes a malformed proxy's URL whole, with its password.
    const bool is_fit = reason_[0] != '\0' && !base::contains(reason_.data(), "@");
    const std::string cause = one_line(is_fit ? reason_.data() : curl_easy_strerror(code));
    switch (code) {
      case CURLE_ABORTED_BY_CALLBACK:
      case CURLE_OPERATION_TIMEDOUT:
        throw stalled(source_, settings_);
      case CURLE_FILESIZE_EXCEEDED:
        throw too_large(source_);
      case CURLE_PARTIAL_FILE:
      case CURLE_GOT_NOTHING:
      case CURLE_RECV_ERROR:
      case CURLE_SEND_ERROR:
      case CURLE_HTTP2:
      case CURLE_HTTP2_STREAM:
        if (info<long>(curl_, CURLINFO_HTTP_CONNECTCODE) / 100 == 4) break;  // a proxy's refusal
        throw TransientError(source_, "the transfer was cut short: " + cause);
      case CURLE_SSL_CONNECT_ERROR:  // a busy server may reset the connection at this stage too
        throw TransientError(source_, "the TLS handshake failed: " + cause);
      case CURLE_PEER_FAILED_VERIFICATION:
      case CURLE_SSL_CACERT_BADFILE:
        throw unreachable(source_, "its certificate cannot be verified: " + cause,
                          "if the server has a private CA, name that CA's certificate in SSL_CERT_FILE");
      default:
        break;
    }
    throw unreachable(
        source_, cause,
        "check the URL, the network and the proxy variables; `--offline` builds from the cache");
  }

  CURL* curl_;
  const FetchSettings& settings_;
  const Url& source_;
  const HttpClient::Consumer& consume_;
  HttpAnswer answer_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> reason_{};
  uint64_t received_ = 0;
  Clock::time_point last_data_ = Clock::now();
  std::exception_ptr thrown_;
};

void redirect(HttpRequest& request, const std::string& target) {
  const Url& source = request.shown;
  const std::string lower = base::lower_case(target);
  if (!lower.starts_with("https://") && !lower.starts_with("http://"))
    throw unreachable(source, "it redirects to a URL that is neither https nor http", "check the URL");
  Url next = Url::of_archive(target);
  const Url& last = request.url;
  if (last.scheme == Scheme::Https && next.scheme != Scheme::Https) {
    throw unreachable(source, "it redirects from https to plain http, at " + next.origin(),
                      "name a mirror that stays on https");
  }
  const bool same_party = last.shares_login_with(next);
  if (!same_party) request.secret_headers.clear();
  if (same_party && next.login.empty()) next.login = last.login;
  request.url = std::move(next);
}

}  // namespace

HttpClient::HttpClient(const FetchSettings& settings, HttpOptions options)
    : settings_(settings), options_(std::move(options)), curl_(curl_easy_init(), curl_easy_cleanup) {
  if (!curl_) throw base::Error("ENV0003", "libcurl cannot start");
  // It is the `curl` program that reads these, not its library.
  if (!options_.ca_file) options_.ca_file = base::environment_variable("CURL_CA_BUNDLE");
  if (!options_.ca_file) options_.ca_file = base::environment_variable("SSL_CERT_FILE");
  if (!options_.ca_folder) options_.ca_folder = base::environment_variable("SSL_CERT_DIR");
}

// CURLOPT_ACCEPT_ENCODING stays unset: it would unzip a .tar.gz that is served as an encoding, and so
// change its hash.
void HttpClient::configure() {
  CURL* curl = curl_.get();
  const auto set_text = [&](CURLoption option, const std::optional<std::string>& text) {
    if (text) curl_easy_setopt(curl, option, text->c_str());
  };
  set_text(CURLOPT_PROTOCOLS_STR, "https,http");
  set_text(CURLOPT_USERAGENT, "tenon");
  set_text(CURLOPT_CAINFO, options_.ca_file);
  set_text(CURLOPT_PROXY_CAINFO, options_.ca_file);
  set_text(CURLOPT_CAPATH, options_.ca_folder);
  set_text(CURLOPT_SSLCERT, options_.client_certificate);
  set_text(CURLOPT_SSLKEY, options_.client_key);
  set_text(CURLOPT_PROXY, options_.proxy);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, static_cast<long>(settings_.timeout.count()));
  curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(most_transfer_bytes));
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 1L << 18);
}

HttpAnswer HttpClient::send(const HttpRequest& request, const Consumer& consume) {
  if (settings_.offline) throw not_cached(request.shown);
  HttpRequest current = request;
  for (int redirects = 0; redirects <= most_redirects; ++redirects) {
    configure();
    Exchange exchange(curl_.get(), settings_, current, consume);
    const std::optional<std::string> target = exchange.perform(last_status_);
    if (!target) return exchange.answer();
    redirect(current, *target);
  }
  throw unreachable(request.shown, fmt::format("it redirects more than {} times", most_redirects),
                    "check the URL; a loop often means that the server wants a login");
}

}  // namespace actions
