// Finds the project that a command is for, and cleans it.
#include "base/path.h"
#include "cli/commands.h"

namespace cli {

std::string path_given(const Options& options, const std::string& path) {
  return path.starts_with('/') ? path
                               : base::join(base::real_path(options.folder).value_or(options.folder), path);
}

rules::Workspace open_workspace(const Options& options, Console& console) {
  const std::string root = rules::find_root(options.folder);
  console.set_root(root);
  return {root, [&] {
            console.text(console.styled(Style::Warning, "   Waiting") +
                         " for another build of this project to end");
          }};
}

int clean(const Options& options, Console& console) {
  open_workspace(options, console).clean();
  return 0;
}

}  // namespace cli
