#include "net/url.h"

#include <curl/curl.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "base/text.h"

namespace net {
namespace {

using Handle = std::unique_ptr<CURLU, void (*)(CURLU*)>;
using Text = std::unique_ptr<char, void (*)(void*)>;

constexpr size_t none = std::string_view::npos;
constexpr unsigned parse_flags = CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE;

std::optional<std::string> part(const Handle& url, CURLUPart which) {
  char* text = nullptr;
  if (curl_url_get(url.get(), which, &text, 0) != CURLUE_OK) return std::nullopt;
  return Text(text, curl_free).get();
}

bool is_plain_host(std::string_view host) {
  const bool is_ipv6 = host.starts_with('[');  // which libcurl has checked
  return is_ipv6 ||
         (!host.empty() && !host.starts_with('-') && std::ranges::all_of(host, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
         }));
}

std::string percent_encoded(const std::string& text) {
  return Text(curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())), curl_free).get();
}

}  // namespace

std::optional<Url> parse_url(std::string_view text) {
  const size_t separator = text.find("://");
  if (separator == none || separator != text.find(':')) return std::nullopt;
  const size_t start = separator + 3;
  const std::string_view authority = text.substr(start, text.find_first_of("/?#", start) - start);
  // People leave the `@` of a mail address in a login unescaped, and libcurl would end the login there.
  const size_t login_size = authority.rfind('@') == none ? 0 : authority.rfind('@');
  const std::string escaped = std::string(text.substr(0, start)) +
                              base::replace_all(authority.substr(0, login_size), "@", "%40") +
                              std::string(text.substr(start + login_size));

  const Handle handle(curl_url(), curl_url_cleanup);
  if (curl_url_set(handle.get(), CURLUPART_URL, escaped.c_str(), parse_flags | CURLU_PATH_AS_IS) != CURLUE_OK)
    return std::nullopt;
  Url url{.scheme = base::lower_case(text.substr(0, separator)),
          .login = part(handle, CURLUPART_USER).value_or(""),
          .host = base::lower_case(part(handle, CURLUPART_HOST).value_or("")),
          .port = part(handle, CURLUPART_PORT).value_or(""),
          .path = part(handle, CURLUPART_PATH).value_or("")};
  if (base::contains(authority.substr(0, login_size), ":"))
    url.login += ":" + part(handle, CURLUPART_PASSWORD).value_or("");
  if (const auto query = part(handle, CURLUPART_QUERY)) url.query = "?" + *query;
  // libcurl forgives a third slash before a login, which base/url.h would then fail to hide.
  if (url.scheme != "file" && (authority.empty() || !is_plain_host(url.host))) return std::nullopt;
  return url;
}

std::optional<std::string> resolve_url(const std::string& base, const std::string& reference) {
  const Handle handle(curl_url(), curl_url_cleanup);
  for (const std::string* text : {&base, &reference}) {
    if (curl_url_set(handle.get(), CURLUPART_URL, text->c_str(), parse_flags) != CURLUE_OK)
      return std::nullopt;
  }
  return part(handle, CURLUPART_URL);
}

std::string percent_decoded(std::string_view text) {
  const std::string terminated(text);
  int size = 0;
  const Text decoded(curl_easy_unescape(nullptr, terminated.c_str(), 0, &size), curl_free);
  return {decoded.get(), static_cast<size_t>(size)};
}

std::string encode_login(const Login& login) {
  return percent_encoded(login.user) + ":" + percent_encoded(login.password);
}

Login decode_login(std::string_view text) {
  const size_t colon = text.find(':');
  return {percent_decoded(text.substr(0, colon)),
          colon == none ? "" : percent_decoded(text.substr(colon + 1))};
}

}  // namespace net
