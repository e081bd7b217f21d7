#include "net/netrc.h"

#include <algorithm>
#include <vector>

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/text.h"

namespace net {
namespace {

constexpr std::string_view blanks = " \t\r\n";

struct Entry {
  std::string host;  // empty for `default`
  Login login;
};

std::string netrc_text() try {
  const std::string home = base::environment_variable("HOME").value_or("");
  return base::read_file(base::environment_variable("NETRC").value_or(home + "/.netrc")).value_or("");
} catch (const base::Error&) {
  return {};
}

// Returns whether anything is left.
bool skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return !text.empty();
}

// Within double quotes, a backslash makes the next character plain; `\n`, `\r` and `\t` are as in C.
std::string pop_word(std::string_view& text) {
  if (!skip_blanks(text)) return {};
  if (text.front() != '"') {
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    text.remove_prefix(word.size());
    return std::string(word);
  }
  std::string word;
  size_t at = 1;
  for (; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    const bool is_escape = text[at] == '\\' && at + 1 < text.size();
    if (is_escape) ++at;
    const size_t control = is_escape ? std::string_view("nrt").find(text[at]) : std::string_view::npos;
    word += control == std::string_view::npos ? text[at] : "\n\r\t"[control];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return word;
}

// Its body lasts from the next line to an empty one.
void skip_macro(std::string_view& text) {
  base::pop_line(text);
  while (!text.empty() && base::pop_line(text).find_first_not_of(blanks) != std::string_view::npos) continue;
}

std::string plain_host(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return base::lower_case(host);
}

std::vector<Entry> entries_in(std::string_view text) {
  std::vector<Entry> entries(1);  // for what comes before any `machine`
  while (skip_blanks(text)) {
    if (text.front() == '#') {
      base::pop_line(text);
      continue;
    }
    const std::string keyword = base::lower_case(pop_word(text));
    if (keyword == "machine") entries.push_back({.host = plain_host(pop_word(text))});
    if (keyword == "default") entries.emplace_back();
    if (keyword == "login") entries.back().login.user = pop_word(text);
    if (keyword == "password") entries.back().login.password = pop_word(text);
    if (keyword == "account") pop_word(text);
    if (keyword == "macdef") skip_macro(text);
  }
  return entries;
}

}  // namespace

std::optional<Login> netrc_login(std::string_view host, std::string_view user) {
  if (host.empty()) return std::nullopt;
  for (auto& [name, login] : entries_in(netrc_text())) {
    if (name != plain_host(host) || (login.user.empty() && login.password.empty())) continue;
    if (login.user.empty()) login.user = user;
    if (user.empty() || login.user == user) return login;
  }
  return std::nullopt;
}

}  // namespace net
