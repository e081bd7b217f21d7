// URLs as text. A password or a token may be written into one, and must go nowhere but to its server.
// This only hides them, also in text that is no valid URL. Helpers parse URLs with net/url.h.
#pragma once

#include <string>
#include <string_view>

namespace base {

// In lower case; empty if the text has none.
std::string scheme_of(std::string_view url);

// Over HTTP the user's name goes too, since that is where tokens are put.
std::string without_login(std::string_view url);
// The query goes as well.
std::string without_credentials(std::string_view url);
// Without the slashes and the `.git` at the end, which do not change the repository that is named.
std::string without_git_suffix(std::string_view url);

// Any text, with a `*` for each character of the logins and queries in its URLs, so that columns stay right.
// The password in a word such as USER:PASSWORD@HOST:PATH is masked too.
std::string mask_credentials(std::string_view text);

}  // namespace base
