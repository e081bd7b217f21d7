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
  static const std::string path = [] {
    const std::string own(parent(executable_path()));
    // When Tenon builds itself, all its programs lie in one folder.
    return type_of(join(own, "tenon-keeper")) == FileType::File ? own : join(parent(own), "libexec/tenon");
  }();
  return path;
}

// CMakeLists.txt reads this line.
const char* version() { return "0.1.0"; }

}  // namespace base
