#include "sandbox/tracee.h"

#include <fcntl.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

namespace sandbox {

bool Tracee::read(uint64_t address, void* into, size_t size) const {
  const iovec local{into, size};
  const iovec remote{reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  return process_vm_readv(static_cast<pid_t>(notice_.pid), &local, 1, &remote, 1, 0) ==
         static_cast<ssize_t>(size);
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

std::string Tracee::proc_path(std::string_view name) const {
  return "/proc/" + std::to_string(notice_.pid) + "/" + std::string(name);
}

}  // namespace sandbox
