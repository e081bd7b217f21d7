#include "sandbox/keeper/namespaces.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "base/diagnostic.h"
#include "base/path.h"
#include "sandbox/view.h"

namespace sandbox {
namespace {

using Kind = Placement::Kind;

void check(long result, std::string_view verb, std::string_view path) {
  if (result < 0) base::throw_system_error(verb, path);
}

void write_setting(const std::string& path, const std::string& text) {
  base::write_all(base::open_file(path, O_WRONLY).get(), text, path);
}

void mount_memory(const std::string& path) {
  check(mount("tenon", path.c_str(), "tmpfs", MS_NOSUID, "mode=755"), "mount", path);
}

// One call covers every mount below, and keeps the flags that an outer namespace locked.
void make_read_only(const std::string& path) {
  constexpr uint64_t read_only_and_no_setuid = 0x1 | 0x2;
  constexpr int recursive = 0x8000;
  const uint64_t attributes[4] = {read_only_and_no_setuid};
  check(syscall(SYS_mount_setattr, AT_FDCWD, path.c_str(), recursive, &attributes, sizeof attributes),
        "make read-only (Linux 5.12)", path);
}

void bind_mount(const std::string& source, const std::string& path) {
  if (mount(source.c_str(), path.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0) return;
  // A source that went or changed since it was listed is noticed by the observer, if it is ever read.
  if (errno != ENOENT && errno != ENOTDIR) base::throw_system_error("mount", source);
}

std::string mounts_of(const std::string& slot) { return base::join(slot, "mounts"); }
std::string root_of(const std::string& slot, uint64_t id) {
  return base::join(mounts_of(slot), std::to_string(id));
}

}  // namespace

void enter_namespaces(const std::string& slot) {
  constexpr int kinds = CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS;
  const std::string user = std::to_string(geteuid());
  const std::string group = std::to_string(getegid());
  // In a user namespace root could not read a project that belongs to someone else.
  if (user != "0" || unshare(kinds) != 0) {
    check(unshare(kinds | CLONE_NEWUSER), "create", "user namespace");
    write_setting("/proc/self/setgroups", "deny");
    write_setting("/proc/self/uid_map", user + " " + user + " 1");
    write_setting("/proc/self/gid_map", group + " " + group + " 1");
  }
  check(mount(nullptr, "/", nullptr, MS_PRIVATE | MS_REC, nullptr), "mount", "/");
  const pid_t first = fork();
  check(first, "start", "process 1");
  if (first > 0) {
    close(keeper_socket_fd);
    TEMP_FAILURE_RETRY(waitpid(first, nullptr, 0));
    _exit(0);
  }
  constexpr std::string_view host_name = "tenon";
  check(sethostname(host_name.data(), host_name.size()), "set", "host name");
  base::make_folders(mounts_of(slot));
  mount_memory(mounts_of(slot));
  const std::string proc = base::join(mounts_of(slot), "proc");
  base::make_folders(proc);
  check(mount("proc", proc.c_str(), "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, "hidepid=ptraceable"), "mount",
        "/proc");
  make_read_only(proc);
  check(chroot("/"), "change the root to", "/");
}

base::Fd mount_layout(const std::string& slot, const Request& request) {
  const std::string root = root_of(slot, request.layout_id);
  base::make_folders(root);
  mount_memory(root);
  const auto own = [&](const Placement& placement) { return slot + placement.path; };
  for (const Placement& placement : request.layout) {
    const std::string path = root + placement.path;
    if (placement.kind == Kind::Link) {
      check(symlink(placement.source.c_str(), path.c_str()), "create", path);
    } else if (placement.kind == Kind::ReadFile || placement.kind == Kind::Device) {
      check(mknod(path.c_str(), S_IFREG | 0444, 0), "create", path);
    } else {
      base::make_folders(path);
    }
    if (placement.kind == Kind::Inputs) bind_mount(own(placement), path);
    if (placement.kind == Kind::Processes) bind_mount(base::join(mounts_of(slot), "proc"), path);
    if (placement.kind != Kind::Link && !placement.source.empty()) bind_mount(placement.source, path);
  }
  make_read_only(root);
  for (const Placement& placement : request.layout) {
    if (placement.kind == Kind::Writable) bind_mount(own(placement), root + placement.path);
  }
  return base::open_file(root, O_PATH | O_DIRECTORY);
}

void unmount_layout(const std::string& slot, uint64_t id) { umount2(root_of(slot, id).c_str(), MNT_DETACH); }

// The command keeps no capability, and the kernel gives no user namespace to a process whose root was
// changed, so it cannot leave this root.
bool enter_root(int root_fd) { return fchdir(root_fd) == 0 && chroot(".") == 0; }

bool enter_own_network() {
  if (unshare(CLONE_NEWNET | CLONE_NEWIPC) != 0) return false;
  const base::Fd any(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq loopback{.ifr_ifrn = {"lo"}};
  loopback.ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING;
  return any && ioctl(any.get(), SIOCSIFFLAGS, &loopback) == 0;
}

}  // namespace sandbox
