// Which names below a folder an action may see. It is the one definition for sandboxes, keys and globs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace sandbox {

enum class Visibility : uint8_t {
  Shown,
  Included,  // named by `include`, with all below it
  Passage,   // a hidden folder that is shown only as the way to what `include` names
  Hidden,
};

// Paths and patterns are relative to the filter's root.
struct Filter {
  std::string root;  // within the tree whose paths are judged
  bool hides_dot_names = false;
  std::string marker;                // a folder that holds a file of this name is hidden
  std::vector<std::string> exclude;  // patterns
  std::vector<std::string> include;  // patterns that show again what the above hide
  std::vector<std::string> holes;    // paths that nothing shows

  std::vector<std::string>
      named;  // patterns of files that the user has asked for, which may leave this machine

  Visibility judge(std::string_view path, Visibility parent, bool is_folder, bool has_marker) const;
  void describe(base::Writer& writer) const;
};

}  // namespace sandbox
