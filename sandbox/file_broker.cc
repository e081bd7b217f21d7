#include "sandbox/file_broker.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "base/path.h"

namespace sandbox {
namespace {

using Times = std::array<timespec, 2>;

int error_of(int result) { return result == 0 ? 0 : errno; }

// Each of the calls has a form of its own for them.
std::optional<Times> read_times(const Tracee& tracee, const Call& call) {
  const uint64_t address = tracee.argument(call.value);
  Times times{{{0, UTIME_NOW}, {0, UTIME_NOW}}};
  if (address == 0) return times;
  if (call.number == SYS_utimensat)
    return tracee.read(address, times.data(), sizeof times) ? std::optional(times) : std::nullopt;
  if (call.number == SYS_utime) {
    utimbuf seconds{};
    if (!tracee.read(address, &seconds, sizeof seconds)) return std::nullopt;
    return Times{{{seconds.actime, 0}, {seconds.modtime, 0}}};
  }
  std::array<timeval, 2> given{};
  if (!tracee.read(address, given.data(), sizeof given)) return std::nullopt;
  // A count that is out of range stays so, for the kernel to refuse.
  for (size_t i = 0; i < times.size(); ++i)
    times[i] = {given[i].tv_sec, std::clamp<long>(given[i].tv_usec, -1, 1'000'000) * 1000};
  return times;
}

}  // namespace

std::string link_to(const base::Fd& file) { return "/proc/self/fd/" + std::to_string(file.get()); }

base::Fd FileBroker::open(const std::string& path, bool follow) const {
  base::Fd file = base::try_open(path, O_PATH | (follow ? 0 : O_NOFOLLOW));
  if (!file) return file;
  const std::string place = base::read_link(link_to(file)).value_or("");
  const auto holds_it = [&](const std::string& folder) { return base::below(folder, place).has_value(); };
  if (std::ranges::any_of(writable_, holds_it)) return file;
  file = base::Fd();
  errno = EROFS;
  return file;
}

NameInFolder FileBroker::open_parent(const std::string& path) const {
  const size_t start = path.rfind('/', path.find_last_not_of('/')) + 1;
  return {open(path.substr(0, start), true), path.substr(start)};
}

int FileBroker::set_attributes(const Tracee& tracee, const CallPath& path) const {
  const Call& call = *path.call;
  const std::string real = tracee.real_path(call, path.text);
  base::Fd file = open(real, path.text.empty() || tracee.follows(call));
  if (!file && path.text.empty()) {
    // What lies in no folder is the step's own.
    file = base::try_open(real, O_PATH);
    const std::string place = base::read_link(link_to(file)).value_or("/");
    if (file && place.starts_with('/') && !(place.starts_with("/memfd:") && place.ends_with(" (deleted)")))
      return EROFS;
  }
  if (!file) return path.text.empty() ? EBADF : errno;
  if (call.use == Call::Use::SetOwner) return 0;  // an output has no owner
  if (call.use == Call::Use::SetMode)
    return error_of(chmod(link_to(file).c_str(), tracee.argument(call.value) & (ACCESSPERMS | S_ISVTX)));
  const std::optional<Times> times = read_times(tracee, call);
  return times ? error_of(utimensat(AT_FDCWD, link_to(file).c_str(), times->data(), 0)) : EFAULT;
}

Answer FileBroker::rename_or_link(const Tracee& tracee, const CallPath& from, const CallPath& to) const {
  const int number = tracee.call_number();
  const std::string source = tracee.real_path(*from.call, from.text);
  const NameInFolder target = open_parent(tracee.real_path(*to.call, to.text));
  if (!target.folder || from.text.empty() || to.text.empty()) return std::nullopt;
  if (number == SYS_link || number == SYS_linkat) {
    const base::Fd file = open(source, tracee.follows(*from.call));
    if (!file) return std::nullopt;
    return error_of(
        linkat(AT_FDCWD, link_to(file).c_str(), target.folder.get(), target.name.c_str(), AT_SYMLINK_FOLLOW));
  }
  const NameInFolder old = open_parent(source);
  const auto flags = static_cast<unsigned>(number == SYS_renameat2 ? tracee.argument(4) : 0);
  if (!old.folder || (flags & RENAME_WHITEOUT) != 0) return std::nullopt;
  return error_of(
      renameat2(old.folder.get(), old.name.c_str(), target.folder.get(), target.name.c_str(), flags));
}

}  // namespace sandbox
