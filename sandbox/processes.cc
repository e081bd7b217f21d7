#include "sandbox/processes.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <map>

#include "base/file.h"
#include "base/filesystem.h"
#include "base/text.h"

namespace sandbox {
namespace {

std::string proc_path(pid_t thread, const std::string& name) {
  return "/proc/" + std::to_string(thread) + "/" + name;
}

// A read fails once the process has ended, and that is no error.
std::string read_about(pid_t thread, const std::string& name) {
  const base::Fd file = base::try_open(proc_path(thread, name), O_RDONLY);
  std::string text;
  std::array<char, 4096> buffer;
  for (ssize_t size = 0; (size = read(file.get(), buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), size);
  return text;
}

uint64_t last_number(std::string_view line, int radix) {
  uint64_t number = 0;
  line.remove_prefix(line.rfind('\t') + 1);
  std::from_chars(line.begin(), line.end(), number, radix);
  return number;
}

std::vector<pid_t> children_of(pid_t process) {
  std::vector<pid_t> children;
  for (const pid_t thread : threads_of(process)) {
    const std::string listed = read_about(thread, "task/" + std::to_string(thread) + "/children");
    for (const std::string& child : base::split(listed, " \n")) children.push_back(std::stoi(child));
  }
  return children;
}

std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  for (const std::string& name : base::names_in("/proc")) {
    const auto process = static_cast<pid_t>(last_number(name, 10));
    if (process > 0) children.emplace(status_of(process).parent, process);
  }
  return children;
}

}  // namespace

ThreadStatus status_of(pid_t thread) {
  const std::string text = read_about(thread, "status");
  ThreadStatus status;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = base::pop_line(rest);
    if (line.starts_with("State:"))
      status.lives = !base::contains(line, "\tZ") && !base::contains(line, "\tX");
    if (line.starts_with("PPid:")) status.parent = static_cast<pid_t>(last_number(line, 10));
    if (line.starts_with("TracerPid:")) status.tracer = static_cast<pid_t>(last_number(line, 10));
    if (line.starts_with("Pid:") || line.starts_with("NSpid:"))
      status.inner_id = static_cast<pid_t>(last_number(line, 10));
    if (line.starts_with("SigPnd:") || line.starts_with("ShdPnd:"))
      status.deliverable |= last_number(line, 16);
    if (line.starts_with("SigBlk:")) status.deliverable &= ~last_number(line, 16);
    if (line.starts_with("SigCgt:")) status.handled = last_number(line, 16);
  }
  return status;
}

std::vector<pid_t> threads_of(pid_t thread) {
  std::vector<pid_t> threads;
  for (const std::string& name : base::names_in(proc_path(thread, "task")))
    threads.push_back(std::stoi(name));
  return threads;
}

std::vector<pid_t> descendants_of(pid_t process) {
  // Not every kernel lists a thread's children, which saves reading of every process of the machine.
  static const bool lists_children = access("/proc/thread-self/children", R_OK) == 0;
  const std::multimap<pid_t, pid_t> all =
      lists_children ? std::multimap<pid_t, pid_t>() : children_by_parent();
  std::vector<pid_t> found{process};
  for (size_t next = 0; next < found.size(); ++next) {
    if (lists_children) base::append(found, children_of(found[next]));
    for (auto [child, last] = all.equal_range(found[next]); child != last; ++child)
      found.push_back(child->second);
  }
  found.erase(found.begin());
  return found;
}

std::vector<std::string> open_files_below(pid_t process) {
  std::vector<std::string> links;
  for (const pid_t descendant : descendants_of(process)) {
    for (const std::string& name : base::names_in(proc_path(descendant, "fd")))
      links.push_back(proc_path(descendant, "fd/" + name));
  }
  return links;
}

}  // namespace sandbox
