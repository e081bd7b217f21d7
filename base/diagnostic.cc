#include "base/diagnostic.h"

#include <cerrno>
#include <system_error>

namespace base {

void throw_system_error(std::string_view verb, std::string_view path) {
  const int error = errno;
  std::string help;
  if (error == ENOSPC || error == EDQUOT) {
    help = "the disk is full: make room on it, run `tenon cache gc --limit SIZE`, or set TENON_CACHE_DIR";
  } else if (error == EACCES || error == EPERM || error == EROFS) {
    help = "check who owns it and its folder; the cache moves with TENON_CACHE_DIR";
  } else if (error == EMFILE) {
    help = "raise `ulimit -n`, or lower -j";
  }
  throw Error("ENV0003",
              "cannot " + std::string(verb) + " '" + std::string(path) +
                  "': " + std::generic_category().message(error),
              help);
}

}  // namespace base
