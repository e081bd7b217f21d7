// Why each action of a build was not up to date: how its invocation differs from the one that it replaced.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/journal.h"

namespace audit {

struct Cause {
  std::string
      what;  // "file", "tool", "command", "environment", "setting", "new", "failed", "uncached" or "lost"
  std::string path;  // if it is about one
  std::string text;
  std::optional<uint32_t> maker;  // the entry that changed it in this build, if one did
};

struct Reason {
  uint32_t entry = 0;
  std::vector<Cause> causes;  // at least one

  // Whether something outside the build made it run.
  bool is_root() const;
};

// The roots first, and otherwise each after those that it follows from. Throws base::Malformed.
std::vector<Reason> reasons_of(const engine::Journal& journal);

// Those for the source or output at one of these paths or because of it, and all that led to them. Nullopt if
// the build knew no such path.
std::optional<std::vector<Reason>> reasons_about(const engine::Journal& journal, std::vector<Reason> reasons,
                                                 const std::vector<std::string>& paths);

// Unless `whole`, long lists are cut short.
std::string write_reasons(const engine::Journal& journal, const std::vector<Reason>& reasons, bool whole);
// One line for each.
std::string write_reasons_json(const engine::Journal& journal, const std::vector<Reason>& reasons);

}  // namespace audit
