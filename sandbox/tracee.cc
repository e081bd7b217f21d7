#include "sandbox/tracee.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <system_error>

#include "base/path.h"

namespace sandbox {

bool Tracee::makes(const seccomp_data& call) const {
  return call.nr == notice_.data.nr && std::ranges::equal(call.args, notice_.data.args);
}

bool Tracee::read(uint64_t address, void* into, size_t size) const {
  const iovec local{into, size};
  const iovec remote{reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  return process_vm_readv(thread(), &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

bool Tracee::write(uint64_t address, const void* from, size_t size) const {
  const iovec local{const_cast<void*>(from), size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  return process_vm_writev(thread(), &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

uint64_t Tracee::flags(const Call& call) const {
  if (call.number != SYS_openat2) return argument(call.flags);
  open_how how{};
  return read(argument(call.flags), &how, sizeof how) ? how.flags : 0;
}

bool Tracee::follows(const Call& call) const {
  using Use = Call::Use;
  const uint64_t given = flags(call);
  if (call.use == Use::Open)
    return (given & O_NOFOLLOW) == 0 && (given & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
  if (call.use == Use::LookLink) return (given & AT_SYMLINK_FOLLOW) != 0;
  if (call.use == Use::Create) return call.number == SYS_creat;
  return call.use != Use::CreateLink && call.use != Use::ReadLink && call.number != SYS_lchown &&
         (given & AT_SYMLINK_NOFOLLOW) == 0;
}

bool Tracee::has_own_root() const {
  open_how how{};
  return call_number() == SYS_openat2 && read(argument(2), &how, sizeof how) &&
         (how.resolve & RESOLVE_IN_ROOT) != 0;
}

std::optional<std::string> Tracee::path(const Call& call) const {
  std::string text;
  uint64_t address = argument(call.path);
  while (address != 0) {
    // Most paths are short, and no read may cross into a page that might not be there.
    constexpr size_t page = 4096;
    std::array<char, 256> buffer;
    const size_t size = std::min(buffer.size(), page - address % page);
    if (!read(address, buffer.data(), size)) return std::nullopt;
    const std::string_view chunk(buffer.data(), size);
    const size_t end = chunk.find('\0');
    text += chunk.substr(0, end);
    if (end != std::string_view::npos) break;
    if (text.size() >= PATH_MAX) {
      errno = ENAMETOOLONG;
      return std::nullopt;
    }
    address += size;
  }
  return text;
}

bool Tracee::starts_at_cwd(const Call& call) const {
  return call.folder == Call::none || static_cast<int>(argument(call.folder)) == AT_FDCWD;
}

std::string Tracee::start_link(const Call& call) const {
  return proc_path(starts_at_cwd(call) ? "cwd"
                                       : "fd/" + std::to_string(static_cast<int>(argument(call.folder))));
}

std::string Tracee::real_path(const Call& call, const std::string& path) const {
  if (const auto own = base::below("/proc/self", path)) return proc_path(*own);
  return path.starts_with('/') ? path : base::join(start_link(call), path);
}

std::string Tracee::proc_path(std::string_view name) const {
  return "/proc/" + std::to_string(notice_.pid) + "/" + std::string(name);
}

// The kernel checks the right before the address.
std::string why_unreadable(pid_t process) {
  char byte = 0;
  const bool readable =
      Tracee({.pid = static_cast<uint32_t>(process)}).read(0, &byte, 1) || errno == EFAULT || errno == ESRCH;
  return readable ? ""
                  : "reading a step's memory is refused (process_vm_readv: " +
                        std::generic_category().message(errno) + ")";
}

}  // namespace sandbox
