// Only folders are watched, so it does not matter whether a file is written, replaced or made anew. An event
// is only a reason to look: the stamps decide, and are compared after the watches are set, so none is missed.
#include "cli/watcher.h"

#include <fmt/core.h>
#include <sys/inotify.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <map>
#include <set>

#include "base/diagnostic.h"
#include "base/path.h"

namespace cli {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

// A save or a checkout is many events, and a build in their midst would be wasted. So a wait ends only once
// the events have stopped for a moment, or have gone on for too long.
constexpr std::chrono::milliseconds quiet_time{50};
constexpr std::chrono::milliseconds longest_delay{2000};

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

int open_inotify() {
  const int inotify = inotify_init1(IN_CLOEXEC);
  if (inotify < 0 && errno == EMFILE) throw_limit("fs.inotify.max_user_instances", 1024);
  if (inotify < 0) base::throw_system_error("start", "inotify");
  return inotify;
}

class Watches {
 public:
  explicit Watches(const Interests& interests) {
    for (const auto& [folder, interest] : interests) {
      const std::string path(folder);
      const int watch = inotify_add_watch(inotify_.native_handle(), path.c_str(), all_events | IN_ONLYDIR);
      // Through links, one folder may have several paths.
      if (watch >= 0) interests_.emplace(watch, &interest);
      if (watch < 0 && errno == ENOSPC) throw_limit("fs.inotify.max_user_watches", size_t{1} << 20);
      if (watch < 0 && errno == ENOMEM) base::throw_system_error("watch", path);
    }
  }

  void wait() {
    read_events();
    context_.run();
  }

 private:
  void read_events() {
    inotify_.async_read_some(asio::buffer(buffer_), [this](const error_code& error, size_t size) {
      errno = error.value();
      if (error) base::throw_system_error("read", "inotify");
      if (is_of_interest({buffer_.data(), size})) restart_timer();
      read_events();
    });
  }

  void restart_timer() {
    deadline_ = std::min(deadline_, Clock::now() + longest_delay);
    timer_.expires_at(std::min(deadline_, Clock::now() + quiet_time));
    timer_.async_wait([this](const error_code& restarted) {
      if (!restarted) context_.stop();
    });
  }

  bool is_of_interest(std::string_view events) const {
    inotify_event event{};
    for (size_t at = 0; at < events.size(); at += sizeof event + event.len) {
      std::memcpy(&event, &events[at], sizeof event);
      if ((event.mask & (IN_Q_OVERFLOW | IN_IGNORED)) != 0) return true;
      const std::string_view name = event.len > 0 ? &events[at + sizeof event] : "";
      for (auto [each, end] = interests_.equal_range(event.wd); each != end; ++each) {
        if (each->second->covers(event.mask, name)) return true;
      }
    }
    return false;
  }

  asio::io_context context_;
  asio::posix::stream_descriptor inotify_{context_, open_inotify()};
  asio::steady_timer timer_{context_};
  Clock::time_point deadline_ = Clock::time_point::max();
  std::array<char, 16384> buffer_{};
  std::multimap<int, const Interest*> interests_;
};

}  // namespace

std::string wait_for_change(const SeenPaths& paths, const std::function<void()>& idle) {
  const Interests interests = interests_in(paths);
  for (bool first = true;; first = false) {
    // Anew each time, since folders have come or gone.
    Watches watches(interests);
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
