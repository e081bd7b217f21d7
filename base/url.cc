#include "base/url.h"

#include "base/text.h"

namespace base {
namespace {

constexpr std::string_view separator = "://";
constexpr std::string_view ends_of_url = "\"' \t\r\n";
constexpr size_t none = std::string_view::npos;

// The secret part of the URL whose `://` is at `at`, and the `@` or nothing that goes with it.
std::string_view secret_at(std::string_view text, size_t at) {
  std::string_view rest = text.substr(at + separator.size());
  rest = rest.substr(0, rest.find_first_of(ends_of_url));
  // People leave a `/`, `?` or `#` in a password unescaped. Then what follows the first `:` is no port.
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  const size_t colon = authority.find(':');
  const bool cut = colon != none && !contains(authority, "@") && !authority.starts_with('[') &&
                   authority.find_first_not_of("0123456789", colon + 1) != none;
  const size_t end = cut ? rest.find('@') : authority.rfind('@');
  if (end == none) return {};
  if (!text.substr(0, at).ends_with("ssh")) return rest.substr(0, end + 1);
  return colon < end ? rest.substr(colon, end - colon) : "";
}

// Moves `text` to `masked` as far as the end of `part`, with stars in place of `part`.
void hide(std::string_view part, std::string_view& text, std::string& masked) {
  masked += text.substr(0, part.data() - text.data());
  text.remove_prefix(part.data() + part.size() - text.data());
  for (; !part.empty(); pop_code_point(part)) masked += '*';
}

std::string mask_urls(std::string_view text) {
  std::string masked;
  for (size_t at = 0; (at = text.find(separator)) != none;) {
    std::string_view secret = secret_at(text, at);
    if (secret.ends_with('@')) secret.remove_suffix(1);
    hide(secret.empty() ? text.substr(at + separator.size(), 0) : secret, text, masked);
    const std::string_view rest = text.substr(0, text.find_first_of(ends_of_url));
    if (const size_t query = rest.find('?'); query != none && rest.substr(query) != "?...")
      hide(rest.substr(query + 1), text, masked);
  }
  return masked.append(text);
}

// Whether `text` begins with HOST and a colon. In IMAGE:TAG@sha256:DIGEST there is no host.
bool starts_with_host(std::string_view text) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
  const bool is_ipv6 = text.starts_with('[');
  const size_t end =
      is_ipv6 ? text.find_first_not_of("0123456789abcdefABCDEF:.", 1) : text.find_first_not_of(letters);
  return end != none && end > 0 && text.substr(end).starts_with(is_ipv6 ? "]:" : ":") &&
         !text.starts_with("sha256:");
}

// The password in USER:PASSWORD@HOST:PATH, or nothing. A label such as @bin/net:calc has no user.
std::string_view bare_password(std::string_view word) {
  const size_t colon = word.find(':');
  if (colon == none || word.starts_with('@') || word.find('/') < colon || contains(word, separator))
    return {};
  const std::string_view rest = word.substr(colon + 1);
  // A password may itself hold an `@`, so the last host counts.
  for (size_t at = rest.rfind('@'); at != none && at > 0; at = rest.rfind('@', at - 1)) {
    if (starts_with_host(rest.substr(at + 1))) return rest.substr(0, at);
  }
  return {};
}

std::string mask_bare_logins(std::string_view text) {
  std::string masked;
  for (size_t at = 0; (at = text.find('@')) != none;) {
    const size_t before = text.find_last_of(ends_of_url, at);
    const size_t start = before == none ? 0 : before + 1;
    const size_t end = std::min(text.find_first_of(ends_of_url, at), text.size());
    const std::string_view password = bare_password(text.substr(start, end - start));
    const char* const word_end = text.data() + end;
    if (!password.empty()) hide(password, text, masked);
    masked.append(text.substr(0, word_end - text.data()));
    text.remove_prefix(word_end - text.data());
  }
  return masked.append(text);
}

}  // namespace

std::string scheme_of(std::string_view url) {
  const size_t end = url.find(separator);
  return lower_case(url.substr(0, end == none ? 0 : end));
}

std::string without_login(std::string_view url) {
  const size_t at = url.find(separator);
  const std::string_view secret = at == none ? "" : secret_at(url, at);
  return secret.empty() ? std::string(url)
                        : std::string(url).erase(secret.data() - url.data(), secret.size());
}

std::string without_credentials(std::string_view url) {
  const std::string plain = without_login(url);
  return scheme_of(url).starts_with("http") ? plain.substr(0, plain.find('?')) : plain;
}

std::string without_git_suffix(std::string_view url) {
  constexpr std::string_view suffix = ".git";
  while (url.ends_with('/')) url.remove_suffix(1);
  if (url.ends_with(suffix)) url.remove_suffix(suffix.size());
  return std::string(url);
}

std::string mask_credentials(std::string_view text) { return mask_bare_logins(mask_urls(text)); }

}  // namespace base
