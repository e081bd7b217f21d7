// How every helper speaks HTTP: one set-up of libcurl, and one rule for which failures are worth a retry.
// A transfer always verifies the server, obeys the proxy variables, follows no redirect by itself and sends
// no login unasked.
#pragma once

#include <curl/curl.h>

#include <array>
#include <chrono>
#include <string>

namespace net {

// Each is the name of a file or a folder, or is empty.
struct TlsFiles {
  std::string ca_file;
  std::string ca_folder;
  std::string certificate;
  std::string key;

  // The CA certificates that the environment names: a file in CURL_CA_BUNDLE or else SSL_CERT_FILE, and a
  // folder in SSL_CERT_DIR. libcurl does not read those variables itself.
  static TlsFiles from_environment();
};

using ErrorBuffer = std::array<char, CURL_ERROR_SIZE>;

// For a handle that is new or reset. `errors` must last as long as the transfer.
void prepare_transfer(CURL* curl, const std::string& url, const TlsFiles& tls, ErrorBuffer& errors);

// 0 if no answer has come.
long status_of(CURL* curl);
// What the answer's Retry-After asks for, or 0.
std::chrono::seconds retry_after(CURL* curl);
// Holds no secret.
std::string describe_failure(CURLcode code, const ErrorBuffer& errors);

// Whether another try may do better.
bool is_transient_status(long status);
bool is_transient_failure(CURL* curl, CURLcode code);

}  // namespace net
