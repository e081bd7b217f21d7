#include "soak/disk.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "support/machine.h"

namespace tenon::test {
namespace {

constexpr const char* plenty = "size=1g,nr_inodes=1m";

bool enter_own_namespace() {
  if (unshare(CLONE_NEWNS) != 0) {
    const std::string user = std::to_string(geteuid());
    const std::string group = std::to_string(getegid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) {
      return false;
    }
    write_file("/proc/self/setgroups", "deny");
    write_file("/proc/self/uid_map", user + " " + user + " 1");
    write_file("/proc/self/gid_map", group + " " + group + " 1");
  }
  return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

struct statvfs usage_of(const Path& folder) {
  struct statvfs usage{};
  if (statvfs(folder.c_str(), &usage) != 0) {
    throw std::system_error(errno, std::generic_category(), folder);
  }
  return usage;
}

}  // namespace

Disk::Disk(Path folder) : folder_{std::move(folder)} {
  need_sandbox("namespaces");
  static const bool entered = enter_own_namespace();
  need(entered, "a mount namespace of its own");
  std::filesystem::create_directories(folder_);
  change(0, plenty);
}

Disk::~Disk() { umount2(folder_.c_str(), MNT_DETACH); }

void Disk::change(unsigned long flags, const std::string& options) const {
  if (mount("disk", folder_.c_str(), "tmpfs", flags, options.c_str()) != 0) {
    throw std::system_error(errno, std::generic_category(), "mount " + options);
  }
}

// To tmpfs, no blocks means no limit.
void Disk::leave_blocks(std::size_t count) const {
  const struct statvfs usage = usage_of(folder_);
  change(MS_REMOUNT,
         "nr_blocks=" + std::to_string(std::max<std::size_t>(usage.f_blocks - usage.f_bfree + count, 1)));
}

void Disk::leave_files(std::size_t count) const {
  const struct statvfs usage = usage_of(folder_);
  change(MS_REMOUNT, "nr_inodes=" + std::to_string(usage.f_files - usage.f_ffree + count));
}

void Disk::make_read_only() const { change(MS_REMOUNT | MS_BIND | MS_RDONLY, ""); }

void Disk::mend() const { change(MS_REMOUNT, plenty); }

}  // namespace tenon::test
