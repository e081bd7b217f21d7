#include "project/request.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace project {

void check_update(const std::vector<std::string>& names, const std::vector<std::string>& known) {
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    const std::optional<std::string> meant = base::nearest(name, known);
    throw base::Error("CLI0001", fmt::format("the build has no git source '{}'", name),
                      meant ? fmt::format("did you mean `{}`?", *meant)
                            : "only git sources move; for a `url`, change it and its `hash` in the manifest");
  }
}

}  // namespace project
