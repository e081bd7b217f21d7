#include "sandbox/travel/ignored.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

namespace sandbox {

std::optional<std::set<std::string, std::less<>>> ignored_by_git(const std::string& folder) {
  std::set<std::string, std::less<>> paths;
  std::string top = folder;
  for (; base::type_of(base::join(top, ".git")) == base::FileType::Absent;
       top = std::string(base::parent(top))) {
    if (top == "/") return paths;
  }
  // A repository's own settings could have git run a monitor.
  const std::vector<std::string> words{
      "git",      "-c",        "core.fsmonitor=false", "-C", folder, "ls-files", "-z",
      "--others", "--ignored", "--exclude-standard"};
  const base::Fd answer(memfd_create("ignored", MFD_CLOEXEC));
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, answer.get(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t pid = 0;
  int status = posix_spawnp(&pid, "git", &files, nullptr, base::c_strings(words).data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (status != 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 || status != 0) return std::nullopt;
  std::string text;
  lseek(answer.get(), 0, SEEK_SET);
  base::read_chunks(answer.get(), "git's answer", [&](std::string_view chunk) { text += chunk; });
  for (const std::string& path : base::split(text, {"\0", 1}))
    paths.insert(path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
  return paths;
}

}  // namespace sandbox
