#include "net/http.h"

#include <algorithm>

#include "base/text.h"

namespace net {

TlsFiles TlsFiles::from_environment() {
  const auto text = [](const char* name) { return base::environment_variable(name).value_or(""); };
  const std::string bundle = text("CURL_CA_BUNDLE");
  return {.ca_file = bundle.empty() ? text("SSL_CERT_FILE") : bundle, .ca_folder = text("SSL_CERT_DIR")};
}

// CURLOPT_ACCEPT_ENCODING stays unset: it would unzip a .tar.gz that is served as an encoding, and so
// change its hash.
void prepare_transfer(CURL* curl, const std::string& url, const TlsFiles& tls, ErrorBuffer& errors) {
  const auto set_text = [&](CURLoption option, const std::string& text) {
    if (!text.empty()) curl_easy_setopt(curl, option, text.c_str());
  };
  set_text(CURLOPT_URL, url);
  set_text(CURLOPT_PROTOCOLS_STR, "https,http");
  set_text(CURLOPT_USERAGENT, "tenon");
  set_text(CURLOPT_CAINFO, tls.ca_file);
  set_text(CURLOPT_PROXY_CAINFO, tls.ca_file);
  set_text(CURLOPT_CAPATH, tls.ca_folder);
  set_text(CURLOPT_SSLCERT, tls.certificate);
  set_text(CURLOPT_SSLKEY, tls.key);
  curl_easy_setopt(curl, CURLOPT_PROXYAUTH, CURLAUTH_ANY);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, errors.data());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  // Otherwise ending a transfer waits for a name lookup that hangs.
  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
}

long status_of(CURL* curl) {
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::chrono::seconds retry_after(CURL* curl) {
  // libcurl turns a date into seconds, which are negative for one in the past.
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  return std::chrono::seconds(std::max<curl_off_t>(seconds, 0));
}

std::string describe_failure(CURLcode code, const ErrorBuffer& errors) {
  // libcurl quotes a malformed proxy's URL whole, with its password.
  const bool is_fit = errors[0] != '\0' && !base::contains(errors.data(), "@");
  return is_fit ? errors.data() : curl_easy_strerror(code);
}

bool is_transient_status(long status) {
  return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505);
}

bool is_transient_failure(CURL* curl, CURLcode code) {
  long proxy_status = 0;
  curl_easy_getinfo(curl, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
  if (proxy_status / 100 == 4) return false;
  // A busy server may reset the connection during the TLS handshake too.
  constexpr std::array broken{CURLE_PARTIAL_FILE,     CURLE_GOT_NOTHING, CURLE_RECV_ERROR,
                              CURLE_SEND_ERROR,       CURLE_HTTP2,       CURLE_HTTP2_STREAM,
                              CURLE_SSL_CONNECT_ERROR};
  return std::ranges::find(broken, code) != broken.end();
}

}  // namespace net
