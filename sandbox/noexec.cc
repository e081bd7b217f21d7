#include "sandbox/noexec.h"

#include <sys/statvfs.h>

#include "base/diagnostic.h"

namespace sandbox {

void refuse_noexec(const std::string& folder) {
  struct statvfs disk{};
  if (statvfs(folder.c_str(), &disk) != 0 || (disk.f_flag & ST_NOEXEC) == 0) return;
  throw base::Error("ENV0003",
                    "the cache is on a file system that is mounted noexec, so no test or built tool can run",
                    "set TENON_CACHE_DIR to a folder on another file system");
}

}  // namespace sandbox
