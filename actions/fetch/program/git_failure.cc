#include "actions/fetch/program/git_failure.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/http.h"
#include "actions/fetch/program/one_line.h"
#include "base/text.h"
#include "base/url.h"
#include "net/url.h"

namespace actions {
namespace {

using Words = std::vector<std::string>;

long leading_number(std::string_view text) {
  long number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

struct Secret {
  std::string text;
  bool is_whole_word = false;  // so that the user "ann" leaves "cannot" readable
};

std::string hide(std::string text, const Secret& secret) {
  if (secret.text.empty()) return text;
  constexpr std::string_view stars = "***";
  if (!secret.is_whole_word) return base::replace_all(text, secret.text, stars);
  const auto is_alphanumeric = [&](size_t at) {
    return std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string hidden;
  size_t copied = 0;
  for (size_t at = 0; (at = text.find(secret.text, std::max(at, copied))) != std::string::npos; ++at) {
    const size_t end = at + secret.text.size();
    if ((at > 0 && is_alphanumeric(at - 1)) || is_alphanumeric(end)) continue;
    hidden.append(text, copied, at - copied).append(stars);
    copied = end;
  }
  return hidden.append(text, copied);
}

// A server may repeat a login that it was sent. The user's name is a secret too, as in TOKEN:x-oauth-basic.
std::string hide_logins(std::string text, const Url& source, const Url& address) {
  std::vector<Secret> secrets;
  for (const Url* url : {&source, &address}) {
    if (!url->is_http()) continue;
    const net::Login login = net::decode_login(url->login);
    secrets.push_back({.text = login.password});
    secrets.push_back({.text = login.user, .is_whole_word = !login.password.empty()});
  }
  // The longest goes first, since one secret may be a part of another.
  std::ranges::sort(secrets, std::greater(), [](const Secret& secret) { return secret.text.size(); });
  for (const Secret& secret : secrets) text = hide(std::move(text), secret);
  return text;
}

// The last lines of what git, ssh and the server said, without progress and git's stock advice.
std::string cause_of(const Url& source, const Url& address, const GitResult& result) {
  const std::string text = hide_logins(base::mask_credentials(result.errors), source, address);
  Words lines;
  for (std::string line : base::split(text, "\r\n")) {
    if (line.starts_with("fatal: Could not read from remote repository") && !lines.empty()) break;
    if (base::contains(line, "% (") || base::contains(line, " objects: ") ||
        line.starts_with("remote: Total ") || line.starts_with("warning: ") || line.starts_with("hint: "))
      continue;
    if (line.starts_with("fatal: ") || line.starts_with("error: ")) line.erase(0, 7);
    if (line.starts_with("unable to access '") && base::contains(line, "': "))
      line.erase(0, line.find("': ") + 3);
    lines.emplace_back(base::trimmed(line));
  }
  if (lines.empty()) return "git ended with status " + std::to_string(result.status);
  constexpr ptrdiff_t most_lines = 3;
  lines.erase(lines.begin(), lines.end() - std::min(most_lines, std::ssize(lines)));
  return one_line(base::join_words(lines, "; "));
}

bool says(const GitResult& result, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return base::contains(result.errors, phrase); });
}

bool is_disk_full(const GitResult& result) {
  return std::ranges::any_of(base::split(result.errors, "\r\n"), [](const std::string& line) {
    return !line.starts_with("remote: ") &&
           (line.ends_with("No space left on device") || line.ends_with("Disk quota exceeded"));
  });
}

std::string help_for(const Url& address, const GitResult& result) {
  if (address.is_http())
    return "check the URL, the network and the proxy settings; `--offline` builds from the cache";
  if (address.scheme == Scheme::File) {
    if (says(result, {"safe.directory"}))
      return "it belongs to another user; if you trust it, add it to git's `safe.directory` setting";
    if (says(result, {"repository extension", "repo version"})) return "install a git that knows its format";
    return "name the top folder of a git repository, or use `path` for a plain folder";
  }
  const std::string by_hand = "`ssh " + (address.port.empty() ? "" : "-p " + address.port + " ") +
                              (address.login.empty() ? "" : address.user() + "@") + address.host + "`";
  if (says(result, {"Host key verification failed"}))
    return "run " + by_hand + " once, and check the host's key; Tenon never accepts one for you";
  if (says(result, {"Permission denied"}))
    return "load a key that the server knows with `ssh-add`, or name it in ~/.ssh/config; Tenon never "
           "prompts";
  if (says(result, {"ssh: not found", "command not found", "upload-pack: not found"}))
    return "install ssh here and git on the server, or use an https URL";
  return "check the URL, and that " + by_hand + " connects";
}

}  // namespace

HttpHead last_http_head(std::string_view trace) {
  constexpr std::string_view mark = "<= Recv header: ";
  HttpHead head;
  while (!trace.empty()) {
    std::string_view line = base::pop_line(trace);
    if (!line.starts_with(mark)) continue;
    line.remove_prefix(mark.size());
    const size_t end = std::min(line.find_first_of(": "), line.size());
    const std::string name = base::lower_case(line.substr(0, end));
    const std::string_view value = base::trimmed(line.substr(std::min(end + 1, line.size())));
    if (name.starts_with("http/")) head = {.status = leading_number(value)};
    if (name == "location") head.location = value;
    if (name == "content-type") head.content_type = base::lower_case(value);
    if (name == "retry-after")
      head.retry_after = std::chrono::seconds(std::clamp(leading_number(value), 0L, 86'400L));
  }
  return head;
}

void throw_git_failure(const Url& source, const Url& address, const GitResult& result) {
  const std::string cause = cause_of(source, address, result);
  if (is_disk_full(result)) {
    throw base::Error("ENV0003", "cannot store " + source.shown() + " in the cache: " + cause,
                      "make room on the disk, run `tenon cache gc --limit SIZE`, or set TENON_CACHE_DIR");
  }
  const HttpHead head = last_http_head(result.trace);
  if (head.status >= 300) {
    // Git passes on what the server explains in plain text.
    const std::string explanation = says(result, {"remote: "}) ? cause : "";
    throw_http_status(source, address, head.status, head.retry_after, explanation);
  }
  if (base::contains(head.content_type, "html")) throw no_repository(source);
  if (says(result, {"dumb http"})) {
    throw unreachable(source, "the server does not speak git's smart HTTP protocol",
                      "use the URL that `git clone` takes, over ssh if the server only serves plain files");
  }
  if (address.scheme == Scheme::Https &&
      says(result, {"certificate verification failed", "SSL certificate", "subject name", "CA cert"}))
    throw unverified(source, cause);
  const bool is_broken =
      says(result, {"early EOF", "unexpected disconnect", "hung up unexpectedly", "RPC failed", "index-pack",
                    "Connection reset", "kex_exchange_identification", "Empty reply", "transfer closed",
                    "Recv failure", "Send failure", "HTTP/2 stream", "gnutls_handshake", "GnuTLS recv error",
                    "SSL_connect", "SSL_read"});
  if (is_broken && address.scheme != Scheme::File && !says(result, {"remote error: ", "not our ref"}))
    throw TransientError(source, "the transfer was cut short: " + cause);
  throw GitRefusal(unreachable(source, cause, help_for(address, result)));
}

}  // namespace actions
