// A process that is stopped in a system call, as the observer can inspect it.
#pragma once

#include <linux/seccomp.h>
#include <sys/types.h>

#include <optional>
#include <string>

#include "sandbox/calls.h"

namespace sandbox {

// One of a call's paths.
struct CallPath {
  const Call* call = nullptr;
  std::string text;
};

class Tracee {
 public:
  explicit Tracee(const seccomp_notif& notice) : notice_(notice) {}

  const seccomp_notif& notice() const { return notice_; }
  pid_t thread() const { return static_cast<pid_t>(notice_.pid); }
  int call_number() const { return notice_.data.nr; }
  uint64_t argument(int index) const { return index == Call::none ? 0 : notice_.data.args[index]; }
  // Whether it is the same call, with the same arguments.
  bool makes(const seccomp_data& call) const;
  bool read(uint64_t address, void* into, size_t size) const;
  bool write(uint64_t address, const void* from, size_t size) const;

  // Those of `open`, or else the AT_ ones.
  uint64_t flags(const Call& call) const;
  // Whether the call follows a link at the end of its path.
  bool follows(const Call& call) const;
  // Whether it resolves the path as if its folder were the root, which no view can follow.
  bool has_own_root() const;

  // Empty when the call is about its descriptor. Nullopt with `errno` when the memory cannot be read.
  std::optional<std::string> path(const Call& call) const;
  // Whether a relative path starts at the working folder, and not at a descriptor.
  bool starts_at_cwd(const Call& call) const;
  // The link under /proc to where a relative path starts.
  std::string start_link(const Call& call) const;
  // The call's path as this process can open it, if both have the same root.
  std::string real_path(const Call& call, const std::string& path) const;
  // "/proc/PID/" and then `name`.
  std::string proc_path(std::string_view name) const;

 private:
  seccomp_notif notice_;
};

// Nothing if this process may read the memory of that one, else why not.
std::string why_unreadable(pid_t process);

}  // namespace sandbox
