#include "actions/foreign/program/installer.h"

#include <sys/stat.h>
#include <unistd.h>

#include <sstream>

#include "actions/foreign/paths.h"
#include "base/diagnostic.h"
#include "base/filesystem.h"
#include "base/process.h"

namespace actions {

int run_install(const Words& command) {
  const int status = base::Process({command,
                                    base::environment_variables(),
                                    {{STDOUT_FILENO, STDOUT_FILENO}, {STDERR_FILENO, STDERR_FILENO}}})
                         .wait();
  if (status != 0) return status;
  const std::string root = base::environment_variable("DESTDIR").value();
  std::ostringstream modes;
  base::walk_folder(root, [&](const std::string& inner, base::FileType type) {
    const std::string path = base::join(root, inner);
    if (type == base::FileType::Link) {
      const std::string target = base::read_link(path).value_or("");
      if (!target.starts_with('/')) return;
      const std::string way = base::relative_to(base::parent(inner), base::normal_path(target).substr(1));
      if (unlink(path.c_str()) != 0 || symlink(way.c_str(), path.c_str()) != 0)
        base::throw_system_error("create", path);
    } else if (struct stat facts{}; stat(path.c_str(), &facts) == 0) {
      const mode_t mode = facts.st_mode & ACCESSPERMS;
      if (mode != 0644 && mode != 0755) modes << std::oct << mode << ' ' << inner << '\0';
    }
  });
  base::write_file(base::join(root, modes_file), modes.str());
  return 0;
}

}  // namespace actions
