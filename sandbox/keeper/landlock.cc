#include "sandbox/keeper/landlock.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/diagnostic.h"
#include "base/stamp.h"
#include "sandbox/view.h"

namespace sandbox {
namespace {

// Debian 12's headers stop at version 2.
struct Ruleset {
  uint64_t files = 0;
  uint64_t network = 0;
  uint64_t scopes = 0;
};
constexpr uint64_t truncate_right = 1U << 14;
constexpr uint64_t sockets_and_signals = 0x1 | 0x2;

constexpr uint64_t read_file_rights = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE;
constexpr uint64_t read_rights = read_file_rights | LANDLOCK_ACCESS_FS_READ_DIR;

uint64_t known_rights(int version) {
  const int count = version >= 3 ? 15 : 12 + version;
  return (uint64_t{1} << count) - 1;
}

}  // namespace

int landlock_version() {
  const long version = syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (version < 0) base::throw_system_error("use", "Landlock");
  return static_cast<int>(version);
}

base::Fd landlock_ruleset(const std::string& slot, const Request& request) {
  const int version = landlock_version();
  const Ruleset handled{.files = known_rights(version), .scopes = version >= 6 ? sockets_and_signals : 0};
  base::Fd ruleset(static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (!ruleset) base::throw_system_error("create", "Landlock ruleset");

  const auto grant = [&](const std::string& path, uint64_t rights) {
    const base::Fd file = base::try_open(path, O_PATH | O_NOFOLLOW);
    // A source that went or changed since it was listed is noticed by the observer, if it is ever read.
    const bool is_folder = file && base::stamp_of_fd(file.get()).type == base::FileType::Folder;
    if (!file || is_folder != ((rights & LANDLOCK_ACCESS_FS_READ_DIR) != 0)) return;
    const landlock_path_beneath_attr rule{rights & handled.files, file.get()};
    if (syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
      base::throw_system_error("grant", path);
    }
  };
  // The stage holds links and exact inputs. A link leads only to what has a rule of its own.
  grant(slot + std::string(work_folder), read_rights);
  for (const Placement& placement : request.layout) {
    using Kind = Placement::Kind;
    if (placement.kind == Kind::ReadFile) grant(placement.source, read_file_rights);
    if (placement.kind == Kind::ReadFolder) grant(placement.source, read_rights);
    if (placement.kind == Kind::Processes) grant(placement.path, read_rights);
    if (placement.kind == Kind::Device) {
      grant(placement.source, LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | truncate_right);
    }
    if (placement.kind == Kind::Writable) {
      grant(slot + placement.path, ~uint64_t{LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK});
    }
  }
  return ruleset;
}

bool enter_ruleset(int ruleset_fd) {
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_landlock_restrict_self, ruleset_fd, 0) == 0;
}

}  // namespace sandbox
