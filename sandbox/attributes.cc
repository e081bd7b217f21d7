#include "sandbox/attributes.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/file.h"
#include "base/path.h"

namespace sandbox {

int set_attributes(const Tracee& tracee, const Call& call, const std::string& path,
                   const std::vector<std::string>& writable) {
  std::string full = path.starts_with('/') ? path : base::join(tracee.start_link(call), path);
  if (const auto own = base::below("/proc/self", path)) full = tracee.proc_path(*own);
  const bool follow =
      path.empty() || ((tracee.argument(call.flags) & AT_SYMLINK_NOFOLLOW) == 0 && call.number != SYS_lchown);
  const base::Fd file = base::try_open(full, O_PATH | (follow ? 0 : O_NOFOLLOW));
  if (!file) return errno;
  const std::string handle = "/proc/self/fd/" + std::to_string(file.get());
  const std::string place = base::read_link(handle).value_or("");
  if (std::ranges::none_of(
          writable, [&](const std::string& folder) { return base::below(folder, place).has_value(); })) {
    return EROFS;
  }
  if (call.use == Call::Use::SetOwner) return 0;  // an output has no owner
  if (call.use == Call::Use::SetMode)
    return chmod(handle.c_str(), tracee.argument(call.value) & 0777) == 0 ? 0 : errno;
  std::array<timespec, 2> times{{{0, UTIME_NOW}, {0, UTIME_NOW}}};
  const uint64_t address = tracee.argument(call.value);
  if (address != 0 && !tracee.read(address, times.data(), sizeof times)) return EFAULT;
  return utimensat(AT_FDCWD, handle.c_str(), times.data(), 0) == 0 ? 0 : errno;
}

}  // namespace sandbox
