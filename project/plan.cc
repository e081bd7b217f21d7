#include "project/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/path.h"
#include "project/manifest/keys.h"

namespace project {

void refuse_clashes(const Plan& plan, const std::string& folder) {
  // Only Tenon's own targets have these folders, and a dependency has no more than two of them.
  const auto is_taken = [&](std::string_view name) {
    const auto has_it = [&](const PackageFiles& files) {
      return !files.package().manifest.foreign &&
             (files.package().is_member || name == "gen" || name == "obj");
    };
    return std::ranges::count(output_subfolders, name) > 0 && std::ranges::any_of(plan.files, has_it);
  };
  for (const auto& [path, copy] : plan.copies) {
    const auto* produced = std::get_if<engine::Produced>(&copy.content);
    const auto artifact = std::ranges::find(plan.artifacts, path, &Artifact::path);
    const bool is_other =
        artifact != plan.artifacts.end() && (produced == nullptr || produced->action != artifact->action);
    const bool is_folder = base::parent(path) == folder && is_taken(base::basename(path));
    if (!is_other && !is_folder && !plan.links.contains(path)) continue;
    throw base::Error("BLD0006",
                      fmt::format("'{}' would lie beside the binaries as '{}', a name that is taken",
                                  copy.origin, base::basename(path)),
                      "give it, or the program, another name");
  }
}

}  // namespace project
