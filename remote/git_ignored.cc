#include "remote/git_ignored.h"

#include <unistd.h>

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/git_environment.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"

namespace remote {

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
  const base::MemoryFile answer;
  try {
    if (base::Process({words, base::git_environment(), {{STDOUT_FILENO, answer.fd()}}}).wait() != 0)
      return std::nullopt;
  } catch (const base::Error&) {
    return std::nullopt;  // there is no git
  }
  for (const std::string& path : base::split(answer.text(), {"\0", 1}))
    paths.insert(path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
  return paths;
}

}  // namespace remote
