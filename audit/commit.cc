#include "audit/commit.h"

#include <unordered_set>

#include "base/filesystem.h"
#include "project/repository.h"

namespace audit {

bool is_built_from_commit(const Audit& audit, const BuildInfo& build, const engine::Folders& folders,
                          Objects& objects) {
  const std::string work_tree = base::normal_path(base::join(folders.root, build.work_tree));
  base::Snapshot snapshot;
  engine::Reads reads(snapshot);
  const auto git = [&](const std::vector<std::string>& arguments) {
    std::vector<std::string> command = project::git_in(work_tree);
    base::append(command, arguments);
    return reads.output_of(command);
  };
  if (git({"diff", "--quiet", "--no-ext-diff", audit.commit, "--"}).status != 0) return false;
  const std::vector<std::string> names =
      base::split(git({"ls-files", "-z", "--recurse-submodules"}).text, std::string_view("\0", 1));
  const std::unordered_set<std::string_view> tracked(names.begin(), names.end());
  for (const auto& [path, digest] : build.manifests_and_scripts) {
    if (!tracked.contains(path) ||
        base::Digest::of(base::MappedFile(base::join(work_tree, path)).bytes()).hex() != digest)
      return false;
  }
  for (Index i = 0; i < audit.files.size(); ++i) {
    const File& file = audit.files[i];
    if (file.maker || audit.origins[file.origin].kind > Origin::Kind::Tree ||
        base::below(engine::out_folder, file.path))
      continue;
    const std::string path = base::normal_path(folders.on_disk(file.path));
    const std::optional<std::string_view> inner = base::below(work_tree, path);
    // A configure step may ask git for a version.
    if (!inner || base::contains("/" + std::string(*inner) + "/", "/.git/")) continue;
    if (!tracked.contains(*inner) || !objects.bytes_of(i)) return false;
  }
  return true;
}

}  // namespace audit
