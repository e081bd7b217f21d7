// The file names in a diff's header lines, with the quoting and the times that git and diff give them.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace actions {

// All of `text`, as after "rename from ".
std::string whole_name(std::string_view text);

// What follows "--- " or "+++ ".
struct HeaderName {
  std::string name;            // empty for /dev/null
  bool has_time_zero = false;  // which `diff -N` gives a file that does not exist
};

HeaderName header_name(std::string_view text);

// The two after "diff --git ". They are right unless the file moves, and later lines give the names then.
std::pair<std::string, std::string> git_names(std::string_view text);

// A name of one component has none to spare.
std::string_view without_prefix(std::string_view name);

}  // namespace actions
