// Finds the project that a command is for, and cleans it.
#include <fcntl.h>
#include <unistd.h>

#include "base/filesystem.h"
#include "base/path.h"
#include "cli/commands.h"
#include "project/toolchains.h"

namespace cli {

void enter_folder(Options& options) {
  if (options.folder == ".") return;
  if (options.folder.empty() || (!options.folder.starts_with('/') && !base::real_path("."))) return;
  const std::string folder = base::absolute_path(options.folder);
  base::Fd left = base::try_open(".", O_PATH);
  // The command itself creates a folder that is missing, or reports it.
  if (chdir(folder.c_str()) != 0) return;
  options.folder = folder;
  options.left_folder = std::make_shared<base::Fd>(std::move(left));
}

void choose_targets(Options& options) {
  std::string root;
  try {
    root = project::find_root(options.folder);
  } catch (const base::Error&) {
    // A command that needs a project says that there is none.
  }
  options.targets = project::choose_platforms(root, options.toolchain, options.target_names);
}

std::string path_given(const Options& options, const std::string& path) {
  return path.starts_with('/') ? path
                               : base::join(base::real_path(options.folder).value_or(options.folder), path);
}

engine::Folders find_folders(const Options& options) {
  engine::Folders folders{project::find_root(options.folder)};
  const std::optional<std::string> chosen =
      options.out ? options.out : base::environment_variable("TENON_OUT_DIR");
  if (!chosen) return folders;
  if (chosen->empty()) throw base::Error("CLI0001", "--out is empty", "name a folder");
  const std::string given = path_given(options, *chosen);
  // If it cannot be reached, the first write says why.
  std::string out = base::weakly_canonical(given).value_or(given);
  if (out.size() > 1 && out.ends_with('/')) out.pop_back();
  if (out != base::real_path(folders.out)) folders.out = out;
  return folders;
}

project::Request request_in(const Options& options, const std::string& root) {
  project::Request request = options.request;
  request.platform = options.targets.front();
  request.start = base::below(root, project::find_package(options.folder)).value_or("");
  return request;
}

project::OutputBase open_output_base(const Options& options, Console& console) {
  project::OutputBase output_base(find_folders(options), [&] {
    console.text(console.styled(Style::Warning, "   Waiting") + " for another build of this project to end");
  });
  console.set_folders(output_base.folders());
  return output_base;
}

int clean(const Options& options, Console& console) {
  // The lock would be the only thing to remove, and read-only sources have no place for it.
  const engine::Folders folders = find_folders(options);
  if (base::type_of(folders.out) != base::FileType::Absent || project::has_own_compile_commands(folders.root))
    open_output_base(options, console).clean();
  return 0;
}

}  // namespace cli
