#include "sandbox/work_folder_link.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/diagnostic.h"
#include "base/filesystem.h"
#include "base/path.h"
#include "sandbox/view.h"

namespace sandbox {
namespace {

bool write_setting(const char* name, const std::string& text) {
  const base::Fd file = base::try_open(base::join("/proc/self", name), O_WRONLY);
  return file && write(file.get(), text.data(), text.size()) == std::ssize(text);
}

// Root needs no namespace of users, in which it would lose its rights over others' files.
bool own_mounts() {
  if (unshare(CLONE_NEWNS) == 0) return true;
  const std::string user = fmt::format("{0} {0} 1", geteuid());
  const std::string group = fmt::format("{0} {0} 1", getegid());
  return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("setgroups", "deny") &&
         write_setting("uid_map", user) && write_setting("gid_map", group);
}

}  // namespace

bool link_work_folder(const std::string& folder) {
  const std::string start = base::absolute_path(".");
  const std::string root = base::join(folder, ".root");
  base::make_folders(root);
  if (!own_mounts() || mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0 ||
      mount("tmpfs", root.c_str(), "tmpfs", 0, "mode=755") != 0)
    return false;
  // So that it does not appear in itself.
  if (mount(nullptr, root.c_str(), nullptr, MS_UNBINDABLE, nullptr) != 0) return false;
  for (const auto& [name, type] : base::entries_in("/")) {
    const std::string real = "/" + name;
    const std::string place = root + real;
    if (real == work_folder) continue;
    if (const std::optional<std::string> target = base::read_link(real)) {
      if (symlink(target->c_str(), place.c_str()) != 0) return false;
      continue;
    }
    if (type == base::FileType::Folder) {
      base::make_folders(place);
    } else {
      base::create_file(place, 0644);
    }
    if (mount(real.c_str(), place.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0) return false;
  }
  if (symlink(folder.c_str(), (root + std::string(work_folder)).c_str()) != 0 || chroot(root.c_str()) != 0)
    return false;
  if (chdir(start.c_str()) != 0) base::throw_system_error("enter", start);
  return true;
}

}  // namespace sandbox
