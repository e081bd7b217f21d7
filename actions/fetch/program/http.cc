#include "actions/fetch/program/http.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>

#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/one_line.h"
#include "base/text.h"
#include "net/http.h"

namespace actions {
namespace {

using Clock = std::chrono::steady_clock;

template <class Value>
Value info(CURL* curl, CURLINFO what) {
  Value value{};
  curl_easy_getinfo(curl, what, &value);
  return value;
}

// One request and its answer.
class Exchange {
 public:
  Exchange(CURL* curl, const FetchSettings& settings, const Url& source, const Url& address,
           const HttpClient::Consumer& consume)
      : curl_(curl), settings_(settings), source_(source), address_(address), consume_(consume) {
    net::prepare_transfer(curl, address.whole(), net::TlsFiles::from_environment(), errors_);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, static_cast<long>(settings.timeout.count()));
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(most_transfer_bytes));
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 1L << 18);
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
    status = net::status_of(curl_);
    if (thrown_) std::rethrow_exception(thrown_);
    if (const char* target = info<char*>(curl_, CURLINFO_REDIRECT_URL); target != nullptr && status != 200)
      return target;
    if (status > 200) throw_http_status(source_, address_, status, net::retry_after(curl_));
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
    if (net::status_of(curl_) != 200) return received_ < most_ignored_bytes;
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

  [[noreturn]] void fail_with_code(CURLcode code) const {
    const std::string cause = one_line(net::describe_failure(code, errors_));
    if (code == CURLE_ABORTED_BY_CALLBACK || code == CURLE_OPERATION_TIMEDOUT)
      throw stalled(source_, settings_);
    if (code == CURLE_FILESIZE_EXCEEDED) throw too_large(source_);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
      throw unverified(source_, cause);
    if (net::is_transient_failure(curl_, code)) {
      const char* stage =
          code == CURLE_SSL_CONNECT_ERROR ? "the TLS handshake failed: " : "the transfer was cut short: ";
      throw TransientError(source_, stage + cause);
    }
    throw unreachable(
        source_, cause,
        "check the URL, the network and the proxy variables; `--offline` builds from the cache");
  }

  CURL* curl_;
  const FetchSettings& settings_;
  const Url& source_;
  const Url& address_;
  const HttpClient::Consumer& consume_;
  HttpAnswer answer_;
  net::ErrorBuffer errors_{};
  uint64_t received_ = 0;
  Clock::time_point last_data_ = Clock::now();
  std::exception_ptr thrown_;
};

}  // namespace

void throw_http_status(const Url& source, const Url& address, long status, std::chrono::seconds retry_after,
                       const std::string& explanation) {
  const std::string origin = address.origin();
  const auto cause = [&](std::string_view meaning) {
    return fmt::format("{} answered with status {}{}{}", origin == source.origin() ? "the server" : origin,
                       status, meaning, explanation.empty() ? "" : ": " + explanation);
  };
  if (net::is_transient_status(status)) throw TransientError(source, cause(""), retry_after);
  const bool is_other_port = address.host == source.host && !source.shares_login_with(address);
  const std::string login_help =
      is_other_port ? "no login follows a redirect to another port, so name the source at " + origin
                    : "put a valid login in ~/.netrc, under `machine " + address.host +
                          "`, or, for git, in a credential helper";
  if (status == 401)
    throw LoginNeeded(unreachable(source, cause(" (a valid login is needed)"), login_help), address);
  if (status == 403) throw unreachable(source, cause(" (forbidden)"), login_help);
  if (status == 407)
    throw unreachable(source, "the proxy needs a valid login",
                      "check the login in the proxy's URL, as in http_proxy");
  throw unreachable(source, cause(status == 404 ? " (not found)" : ""),
                    "check the URL; some servers also answer so when a private source lacks its login");
}

Url redirect_target(const Url& source, const Url& address, const std::string& target) {
  const std::string lower = base::lower_case(target);
  if (!lower.starts_with("https://") && !lower.starts_with("http://"))
    throw unreachable(source, "it redirects to a URL that is neither https nor http", "check the URL");
  Url next = Url::of_archive(target);
  if (address.scheme == Scheme::Https && next.scheme != Scheme::Https) {
    throw unreachable(source, "it redirects from https to plain http, at " + next.origin(),
                      "name a mirror that stays on https");
  }
  if (address.shares_login_with(next) && next.login.empty()) next.login = address.login;
  return next;
}

HttpClient::HttpClient(const FetchSettings& settings)
    : settings_(settings), curl_(curl_easy_init(), curl_easy_cleanup) {
  if (!curl_) throw base::Error("ENV0003", "libcurl cannot start");
}

HttpAnswer HttpClient::send(const Url& source, Url address, const Consumer& consume) {
  if (settings_.offline) throw not_cached(source);
  for (int redirects = 0; redirects <= most_redirects; ++redirects) {
    Exchange exchange(curl_.get(), settings_, source, address, consume);
    const std::optional<std::string> target = exchange.perform(last_status_);
    if (!target) return exchange.answer();
    address = redirect_target(source, address, *target);
  }
  throw too_many_redirects(source);
}

}  // namespace actions
