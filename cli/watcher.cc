// Only folders are watched, so it does not matter whether a file is written, replaced or made anew. An event
// is only a reason to look: the stamps decide, and are compared after the watches are set, so none is missed.
#include "cli/watcher.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <map>
#include <set>

#include "base/diagnostic.h"
#include "base/path.h"

namespace cli {
namespace {

using std::chrono::milliseconds;

constexpr uint32_t listing_events = IN_CREATE | IN_DELETE | IN_MOVE;
constexpr uint32_t all_events = listing_events | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB;

struct Interest {
  std::set<std::string_view> names;
  bool in_listing = false;

  bool covers(uint32_t event, std::string_view name) const {
    // No pattern matches a name that starts with a dot, as an editor's swap file does.
    return names.contains(name) || (in_listing && (event & listing_events) != 0 && !name.starts_with('.'));
  }
};

using Interests = std::map<std::string_view, Interest>;  // by folder

// With every folder above them, since any of those may be moved, or be yet to come.
Interests interests_in(const SeenPaths& paths) {
  Interests interests;
  for (const auto& [whole, stamp] : paths) {
    std::string_view path = whole;
    if (path.ends_with('/')) {
      path.remove_suffix(path.size() > 1 ? 1 : 0);
      interests[path].in_listing = true;
    }
    while (path.size() > 1 && interests[base::parent(path)].names.insert(base::basename(path)).second)
      path = base::parent(path);
  }
  return interests;
}

[[noreturn]] void throw_limit(std::string_view setting, size_t enough) {
  throw base::Error(
      "ENV0003", fmt::format("cannot watch for changes: the limit {} has been reached", setting),
      fmt::format("close other programs that watch files, or as root run `sysctl {}={}`", setting, enough));
}

class Watches {
 public:
  explicit Watches(const Interests& interests) : inotify_(inotify_init1(IN_CLOEXEC)) {
    if (!inotify_ && errno == EMFILE) throw_limit("fs.inotify.max_user_instances", 1024);
    if (!inotify_) base::throw_system_error("start", "inotify");
    for (const auto& [folder, interest] : interests) {
      const std::string path(folder);
      const int watch = inotify_add_watch(inotify_.get(), path.c_str(), all_events | IN_ONLYDIR);
      // Through links, one folder may have several paths.
      if (watch >= 0) interests_.emplace(watch, &interest);
      if (watch < 0 && errno == ENOSPC) throw_limit("fs.inotify.max_user_watches", size_t{1} << 20);
      if (watch < 0 && errno == ENOMEM) base::throw_system_error("watch", path);
    }
  }

  // A save or a checkout is many events, and a build in their midst would be wasted.
  void wait() const {
    constexpr milliseconds quiet{50};
    constexpr milliseconds longest{2000};
    while (!read_events()) {
    }
    const auto first = std::chrono::steady_clock::now();
    for (auto last = first; last - first < longest;) {
      const auto left = std::chrono::ceil<milliseconds>(last + quiet - std::chrono::steady_clock::now());
      pollfd ready{inotify_.get(), POLLIN};
      if (left.count() <= 0 || poll(&ready, 1, static_cast<int>(left.count())) <= 0) return;
      if (read_events()) last = std::chrono::steady_clock::now();
    }
  }

 private:
  // Whether any of them is of interest.
  bool read_events() const {
    std::array<char, 16384> buffer{};
    const ssize_t size = TEMP_FAILURE_RETRY(read(inotify_.get(), buffer.data(), buffer.size()));
    if (size < 0) base::throw_system_error("read", "inotify");
    inotify_event event{};
    for (ssize_t at = 0; at < size; at += static_cast<ssize_t>(sizeof event + event.len)) {
      std::memcpy(&event, &buffer[at], sizeof event);
      if ((event.mask & (IN_Q_OVERFLOW | IN_IGNORED)) != 0) return true;
      const std::string_view name = event.len > 0 ? &buffer[at + sizeof event] : "";
      for (auto [each, end] = interests_.equal_range(event.wd); each != end; ++each) {
        if (each->second->covers(event.mask, name)) return true;
      }
    }
    return false;
  }

  base::Fd inotify_;
  std::multimap<int, const Interest*> interests_;
};

}  // namespace

std::string wait_for_change(const SeenPaths& paths, const std::function<void()>& idle) {
  const Interests interests = interests_in(paths);
  for (bool first = true;; first = false) {
    // Anew each time, since folders have come or gone.
    const Watches watches(interests);
    const std::string* folder = nullptr;
    for (const auto& [path, stamp] : paths) {
      if (base::stamp_of(path.c_str()) == stamp) continue;
      if (!path.ends_with('/')) return path;
      folder = &path;
    }
    if (folder != nullptr) return *folder;
    if (first) idle();
    watches.wait();
  }
}

}  // namespace cli
