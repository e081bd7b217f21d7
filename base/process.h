// The one way to start another program. It gets the files that are named for it and no others, and every
// signal in its default state. Starting one costs the same however large this process is.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/file.h"

namespace base {

struct ProcessOptions {
  std::vector<std::string> words;  // a program without a slash is looked for on PATH
  std::vector<std::string> environment;
  // Maps each descriptor of the child to one of ours. A standard stream that is left out is /dev/null.
  std::map<int, int> files;
  bool own_session = false;  // it has no terminal to prompt on, or to get signals from
};

// A child process, which does not outlive this object. A status is as a shell gives it: 128 + N for signal N.
class Process {
 public:
  // Throws if the program cannot start.
  explicit Process(const ProcessOptions& options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  int wait();
  // Nullopt if it is still running after `limit`.
  std::optional<int> wait_for(std::chrono::milliseconds limit);
  // In a session of its own, this also ends the processes that it started.
  void kill() const;

 private:
  pid_t id_ = 0;
  bool own_session_;
  std::optional<int> status_;
};

// A child's input or output. Unlike a pipe it never fills, and a daemon that inherits it keeps nobody
// waiting.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content = {});

  int fd() const { return fd_.get(); }
  uint64_t size() const;
  std::string text() const;

 private:
  Fd fd_;
};

// The file of that name on PATH that can be run.
std::optional<std::string> find_on_path(const std::string& name);

// Two connected Unix stream sockets: one for us, and one for a child.
std::pair<Fd, Fd> connected_pair();

}  // namespace base
