#include "engine/memory.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

namespace engine {
namespace {

constexpr uint64_t no_limit = UINT64_MAX;

// Where a version of cgroups keeps what.
struct Hierarchy {
  std::string_view controller;  // as /proc/self/cgroup names it
  std::string_view folder;
  std::string_view limit;
  std::string_view used;  // a line of memory.stat
};

constexpr Hierarchy hierarchies[] = {
    {"", "sys/fs/cgroup", "memory.max", "anon "},
    {"", "sys/fs/cgroup", "memory.high", "anon "},
    {"memory", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
};

std::string text_of(const std::string& path) try {
  return base::read_file(path).value_or("");
} catch (const base::Error&) {
  return {};
}

// The number on the first line that starts so.
std::optional<uint64_t> number_after(std::string_view start, std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = base::pop_line(text);
    if (!line.starts_with(start)) continue;
    const std::string_view rest = base::trimmed(line.substr(start.size()));
    uint64_t number = 0;
    if (std::from_chars(rest.data(), rest.data() + rest.size(), number).ec == std::errc()) return number;
  }
  return std::nullopt;
}

// A container may show its own group as the top one, so the folders on the way need not exist.
uint64_t left_in(const Hierarchy& hierarchy, std::string_view group, const std::string& root) {
  uint64_t least = no_limit;
  std::string folder = base::join(root, hierarchy.folder);
  while (true) {
    if (const std::optional<uint64_t> limit =
            number_after("", text_of(base::join(folder, hierarchy.limit)))) {
      const uint64_t used =
          number_after(hierarchy.used, text_of(base::join(folder, "memory.stat"))).value_or(0);
      least = std::min(least, *limit - std::min(used, *limit));
    }
    const std::string_view name = base::pop_name(group);
    if (name.empty() || name == "..") return least;
    folder = base::join(folder, name);
  }
}

}  // namespace

uint64_t available_memory(const std::string& root) {
  const std::optional<uint64_t> kibibytes =
      number_after("MemAvailable:", text_of(base::join(root, "proc/meminfo")));
  uint64_t least = kibibytes ? *kibibytes * 1024 : no_limit;
  // Each line is NUMBER:CONTROLLERS:GROUP.
  for (const std::string& line : base::split(text_of(base::join(root, "proc/self/cgroup")), "\n")) {
    const size_t first = line.find(':') + 1;
    const size_t second = line.find(':', first);
    if (second == std::string::npos) continue;
    for (const Hierarchy& hierarchy : hierarchies) {
      if (line.substr(first, second - first) == hierarchy.controller)
        least = std::min(least, left_in(hierarchy, std::string_view(line).substr(second + 1), root));
    }
  }
  return least;
}

}  // namespace engine
