#include "project/own_names.h"

#include <fmt/core.h>

#include "project/script/declarations.h"
#include "project/sources/lock.h"

namespace project {
namespace {

using base::FileType;

std::vector<std::string> other_cases(const std::string& folder, std::string_view name) {
  std::vector<std::string> names;
  for (base::FolderEntry& entry : base::entries_in(folder)) {
    if (entry.type != FileType::Folder && entry.name != name && base::lower_case(entry.name) == name)
      names.push_back(std::move(entry.name));
  }
  return names;
}

[[noreturn]] void refuse(const std::string& file, std::string_view name) {
  throw base::Error("PKG0002",
                    fmt::format("'{}' would be ignored, since the case of its name is wrong", file),
                    fmt::format("rename it to {}", name));
}

void check_name(const Root& own, std::string_view name) {
  if (own.tree->find(name).type == FileType::File) return;
  for (const std::string& other : other_cases(own.disk, name)) {
    if (own.tree->find(other).type == FileType::File) refuse(base::join(own.label, other), name);
  }
}

}  // namespace

void refuse_other_case(const std::string& folder, std::string_view name) {
  for (const std::string& other : other_cases(folder, name)) refuse(base::join(folder, other), name);
}

void check_own_names(const PackageFiles& files) {
  const Root& own = files.own();
  const engine::SourceTree::Found script = own.tree->find(script_name);
  if (script.type != FileType::File) {
    // A link that leads nowhere, or out of the package.
    if (script.escapes || script.path != script_name) files.file({std::string(script_name)});
    // The next build notices these without listing the folder, which would make any new file cost a plan.
    for (const std::string_view likely : {"Build.star", "BUILD.star"}) own.tree->find(likely);
    check_name(own, script_name);
  }
  if (files.package().is_top()) check_name(own, lock_name);
}

}  // namespace project
