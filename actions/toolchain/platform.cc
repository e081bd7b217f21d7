#include "actions/toolchain/platform.h"

#include <fmt/core.h>

#include "base/diagnostic.h"
#include "base/text.h"

namespace actions {

std::string Platform::name() const {
  return glibc == 0 ? std::string(triple) : fmt::format("{}.2.{}", triple, glibc);
}

std::vector<std::string> Platform::layers() const {
  std::vector<std::string> names{std::string(os), std::string(arch), std::string(triple)};
  if (os == "linux" || os == "macos") names.insert(names.begin(), "unix");
  return names;
}

std::string Platform::gnu_triple() const {
  if (format == Format::Pe) return fmt::format("{}-w64-mingw32", arch);
  return format == Format::MachO ? fmt::format("{}-apple-darwin", arch) : std::string(triple);
}

std::string_view Platform::program_ending() const {
  return format == Format::Pe ? ".exe" : format == Format::Wasm ? ".wasm" : "";
}

std::string_view Platform::shared_ending() const {
  return format == Format::Pe ? ".dll" : format == Format::MachO ? ".dylib" : ".so";
}

Platform parse_target(std::string_view name) {
  std::vector<std::string> known;
  for (Platform target : platforms) {
    if (name == known.emplace_back(target.triple)) return target;
    for (target.glibc = oldest_glibc; !target.loader.empty() && target.glibc <= newest_glibc;
         ++target.glibc) {
      if (name == target.name()) return target;
    }
  }
  base::Diagnostic unknown{"CLI0001", fmt::format("there is no target '{}'", name),
                           "use one of: " + base::join_words(known, ", ")};
  unknown.notes.push_back(
      fmt::format("a -linux-gnu target may end with a version of glibc, from .2.{} to .2.{}", oldest_glibc,
                  newest_glibc));
  throw base::Error(unknown);
}

}  // namespace actions
