#include "project/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/path.h"
#include "project/manifest/keys.h"

namespace project {

void refuse_clashes(const Plan& plan, const std::string& folder) {
  for (const auto& [path, copy] : plan.copies) {
    const auto* produced = std::get_if<engine::Produced>(&copy.content);
    const auto artifact = std::ranges::find(plan.artifacts, path, &Artifact::path);
    const bool is_other =
        artifact != plan.artifacts.end() && (produced == nullptr || produced->action != artifact->action);
    const bool is_folder =
        base::parent(path) == folder && std::ranges::count(output_subfolders, base::basename(path)) > 0;
    if (!is_other && !is_folder && !plan.links.contains(path)) continue;
    throw base::Error("BLD0006",
                      fmt::format("'{}' would lie beside the binaries as '{}', a name that is taken",
                                  copy.origin, base::basename(path)),
                      "give it, or the program, another name");
  }
}

}  // namespace project
