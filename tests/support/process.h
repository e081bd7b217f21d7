// Runs programs. A program gets exactly the environment, user and umask that its Command names, no input,
// and a process group of its own, which is killed when its Process goes away. No wait lasts for ever.
// A test that fails prints every command that it ran, with what the command said.

#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "support/files.h"

namespace tenon::test {

// A stricter kind of machine, played by a seccomp filter on the program and its children.
enum class Limit : std::uint8_t {
  None,
  NoMounts,         // makes namespaces but mounts nothing in them, like Ubuntu 24.04
  NoIsolation,      // has neither mounts nor Landlock
  AlreadyObserved,  // runs under a seccomp listener, so that there can be no second one
  NoPtrace,
  NoReadingMemory,  // of other processes, like containers before 2023
};

struct Command {
  Words words;
  Path folder = "/";
  std::map<std::string, std::string> env = {{"PATH", "/usr/bin:/bin"}, {"LANG", "C.UTF-8"}};
  std::optional<uid_t> user;
  mode_t umask = 022;
  Limit limit = Limit::None;
  bool terminal = false;  // standard error is a terminal
  std::chrono::seconds patience{120};
};

struct Result {
  int status = 0;  // as a shell gives it: 128 + the signal, if one ended the program
  int signal = 0;
  std::string out;
  std::string err;

  [[nodiscard]] std::string text() const { return out + err; }
};

// Owns a file descriptor.
class Descriptor {
 public:
  // Takes what `call` returned, and throws if that is a failure.
  Descriptor(int number, const char* call);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  Descriptor(Descriptor&&) = delete;
  Descriptor& operator=(Descriptor&&) = delete;

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

// A program that runs beside the test.
class Process {
 public:
  explicit Process(Command command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  Process(Process&&) = delete;
  Process& operator=(Process&&) = delete;

  [[nodiscard]] pid_t id() const { return id_; }

  // Signals the program alone, not its children.
  void send(int signal) const;

  bool running();

  // Returns once the program has printed `part`, on either stream.
  void wait_for_text(std::string_view part);

  Result wait();

 private:
  void collect_output();

  Command command_;
  Descriptor out_;
  Descriptor err_;
  pid_t id_ = 0;
  bool ended_ = false;
  Result result_;
};

Result run(Command command);
Result run(Words words);

// Polls `condition` until it holds. False if it still does not after `patience`.
bool eventually(const std::function<bool()>& condition,
                std::chrono::seconds patience = std::chrono::seconds{30});

// The living processes that have `word` as one of their arguments.
std::vector<pid_t> processes_with(std::string_view word);

bool is_alive(pid_t process);
bool is_paused(pid_t process);

}  // namespace tenon::test
