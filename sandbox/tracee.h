// A process that is stopped in a system call, as the observer can inspect it.
#pragma once

#include <linux/seccomp.h>

#include <optional>
#include <string>

#include "sandbox/calls.h"

namespace sandbox {

class Tracee {
 public:
  explicit Tracee(const seccomp_notif& notice) : notice_(notice) {}

  int call_number() const { return notice_.data.nr; }
  uint64_t argument(int index) const { return index == Call::none ? 0 : notice_.data.args[index]; }
  bool read(uint64_t address, void* into, size_t size) const;

  // Empty when the call is about its descriptor. Nullopt with `errno` when the memory cannot be read.
  std::optional<std::string> path(const Call& call) const;
  // Whether a relative path starts at the working folder, and not at a descriptor.
  bool starts_at_cwd(const Call& call) const;
  // The link under /proc to where a relative path starts.
  std::string start_link(const Call& call) const;
  // "/proc/PID/" and then `name`.
  std::string proc_path(std::string_view name) const;

 private:
  const seccomp_notif& notice_;
};

}  // namespace sandbox
