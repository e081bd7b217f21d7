#include "sandbox/keeper/descendants.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <map>
#include <vector>

#include "base/diagnostic.h"
#include "base/file.h"
#include "sandbox/protocol.h"

namespace sandbox {
namespace {

pid_t number_in(std::string_view text) {
  pid_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  for (const base::FolderEntry& entry :
       base::list_folder("/proc").value_or(std::vector<base::FolderEntry>())) {
    const pid_t pid = number_in(entry.name);
    if (pid == 0) continue;
    // "PID (NAME) STATE PARENT ...", where the name may hold anything. The process may go at any moment.
    std::array<char, 256> buffer;
    const ssize_t size =
        read(base::try_open("/proc/" + entry.name + "/stat", O_RDONLY).get(), buffer.data(), buffer.size());
    const std::string_view status(buffer.data(), size > 0 ? size : 0);
    const size_t name_end = status.rfind(')');
    if (name_end != std::string_view::npos && name_end + 4 < status.size()) {
      children.emplace(number_in(status.substr(name_end + 4)), pid);
    }
  }
  return children;
}

}  // namespace

void become_watched_subreaper() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t keeper = fork();
  if (keeper < 0) base::throw_system_error("start", "a process");
  if (keeper == 0) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return;
  }
  close(keeper_socket_fd);
  TEMP_FAILURE_RETRY(waitpid(keeper, nullptr, 0));
  end_descendants();
  _exit(0);
}

void signal_descendants(int signal) {
  if (getpid() == 1) {
    kill(-1, signal);
    return;
  }
  const std::multimap<pid_t, pid_t> children = children_by_parent();
  for (std::vector<pid_t> parents{getpid()}; !parents.empty();) {
    auto [child, last] = children.equal_range(parents.back());
    parents.pop_back();
    for (; child != last; ++child) {
      kill(child->second, signal);
      parents.push_back(child->second);
    }
  }
}

void end_descendants() {
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG | __WALL)) >= 0;) {
    if (reaped > 0) continue;
    signal_descendants(SIGKILL);
    constexpr useconds_t time_to_die = 500;
    usleep(time_to_die);
  }
}

}  // namespace sandbox
