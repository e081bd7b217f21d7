#include "rules/installed_files.h"

#include <fmt/core.h>

#include "base/glob.h"
#include "rules/analysis.h"

namespace rules {
namespace {

void add_files(const project::InstalledFiles& entry, const PackageFiles& files, const Context& context,
               Plan& plan) {
  const RootedPath from = files.parse(entry.from);
  const bool is_pattern = base::has_wildcard(from.inner);
  const bool is_folder = !is_pattern && from.root->tree->find(from.inner).type == base::FileType::Folder;
  // What lies below it keeps its folders.
  const std::string start =
      is_folder ? from.inner
                : std::string(base::parent(
                      is_pattern ? from.inner.substr(0, from.inner.find_first_of("*?[") + 1) : from.inner));
  const Text pattern{is_folder ? base::join(entry.from.value, "**") : entry.from.value, entry.from.span};
  for (const RootedPath& file : files.glob(pattern, PackageFiles::Names::All)) {
    const std::string place =
        is_pattern || is_folder || entry.is_folder
            ? base::join(entry.to, base::below(start, file.inner).value_or(base::basename(file.inner)))
            : entry.to;
    // A link would lead nowhere in its new place.
    const std::string path = context.engine().locate(PackageFiles::content(file));
    if (place == "bin" || place == "lib" || place == "include" || place == "share") {
      throw base::Error("PKG0002", fmt::format("a file would be installed as '{}', which is a folder", place),
                        fmt::format("write to = \"{}/\"", place), entry.from.span);
    }
    if (plan.install.files.emplace(place, base::real_path(path).value_or(path)).second) continue;
    throw base::Error("PKG0002", fmt::format("two files would be installed as '{}'", place),
                      "give one of them another place", entry.from.span);
  }
}

}  // namespace

void plan_installed_files(const Context& context, Plan& plan) {
  for (const ConfiguredPackage& package : context.targets.configured()) {
    if (!package.is_chosen) continue;
    for (const project::InstalledFiles& entry : package.package().manifest.installed)
      add_files(entry, context.analysis.files(package).get(), context, plan);
  }
}

}  // namespace rules
