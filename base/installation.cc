#include "base/installation.h"

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/path.h"

namespace base {

const std::string& executable_path() {
  static const std::string path = [] {
    std::optional<std::string> target = read_link("/proc/self/exe");
    if (!target) throw Error("ENV0003", "cannot read /proc/self/exe", "Tenon needs /proc to be mounted");
    return *target;
  }();
  return path;
}

const std::string& libexec_folder() {
  static const std::string path = join(parent(parent(executable_path())), "libexec/tenon");
  return path;
}

const char* version() { return TENON_VERSION; }

}  // namespace base
