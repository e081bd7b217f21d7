#include "rules/unlisted_outputs.h"

#include <set>

#include "actions/paths.h"
#include "engine/journal.h"
#include "engine/state_paths.h"
#include "rules/workspace.h"

namespace rules {
namespace {

using base::FileType;

// Calls `visit` for all but the folders, at `path` and below it.
void walk(const engine::Folders& folders, const std::string& path,
          const std::function<void(const std::string&, FileType)>& visit) {
  const std::string place = folders.on_disk(path);
  const FileType type = base::type_of(place);
  if (type == FileType::Absent) return;
  if (type != FileType::Folder) return visit(path, type);
  for (const base::FolderEntry& entry : base::list_folder(place).value_or(std::vector<base::FolderEntry>()))
    walk(folders, base::join(path, entry.name), visit);
}

std::set<std::string> recorded_in(const engine::Folders& folders, const std::string& folder) {
  std::set<std::string> paths;
  // The project may have moved since.
  for (const auto& [path, stamp] : engine::paths_in_state(folders.on_disk(folder + "/.state"))) {
    if (const size_t at = path.rfind("/" + folder + "/"); at != std::string::npos)
      paths.insert(path.substr(at + 1));
  }
  if (const auto journal =
          engine::Journal::newest(folders.on_disk(base::join(folder, actions::audit_folder)))) {
    for (const auto& [path, entry] : journal->products) paths.insert(path);
    for (const auto& [path, build] : journal->older) paths.insert(path);
    // The libraries that lie beside tests are inputs of their runs.
    for (uint32_t number = 0; number < journal->fact_count(); ++number) {
      const engine::Fact& fact = journal->fact(number);
      if (fact.type == FileType::File && base::below(folder, fact.path)) paths.emplace(fact.path);
    }
  }
  return paths;
}

}  // namespace

void adopt_outputs(const engine::Folders& folders, engine::OutputList& list) {
  for (const std::string_view fixed : actions::fixed_folders) {
    walk(folders, std::string(fixed), [&](const std::string& path, FileType type) {
      if (type == FileType::Link) list.adopt(path, {.is_link = true});
    });
  }
  for (const std::string& folder : output_folders(folders)) {
    const std::set<std::string> recorded = recorded_in(folders, folder);
    walk(folders, folder, [&](const std::string& path, FileType type) {
      const std::string_view inner = *base::below(folder, path);
      const bool is_made = recorded.contains(path) || inner.starts_with(".audit/maps/") ||
                           inner.starts_with("gen/") || inner.starts_with("include/") ||
                           inner.starts_with("bindings/");
      const bool may_be_made = type == FileType::Link || inner == "lcov.info" || inner.ends_with(".a") ||
                               base::stamp_of(folders.on_disk(path).c_str()).executable;
      if (is_made || may_be_made)
        list.adopt(path, {is_made ? "" : std::string(unknown_maker), type == FileType::Link});
    });
  }
}

}  // namespace rules
