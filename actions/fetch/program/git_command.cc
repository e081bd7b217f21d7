#include "actions/fetch/program/git_command.h"

#include <fmt/core.h>
#include <unistd.h>

#include "actions/fetch/program/attempts.h"
#include "actions/fetch/program/progress.h"
#include "base/git_environment.h"
#include "base/path.h"
#include "base/process.h"
#include "base/stamp.h"
#include "base/text.h"

namespace actions {
namespace {

using Clock = std::chrono::steady_clock;
using Words = std::vector<std::string>;

constexpr int trace_fd = 3;
// A million refs take 100 MiB, and as much again in the trace.
constexpr uint64_t most_printed_bytes = uint64_t{1} << 30;
// Once a pack is whole, git walks its history without a word. This many timeouts are allowed for that.
constexpr int timeouts_for_checking = 20;

Words environment_for(const GitCommand& command) {
  // Git's messages are read, so they must not be translated.
  Words ours{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=false",
             "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
             // The user's trace2 settings could log the URL with its password. These variables win over them.
             "GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0", "GIT_TRACE_BARE=1",
             fmt::format("GIT_TRACE_CURL={}", trace_fd),
             "GIT_DIR=" + (command.repository.empty() ? "/dev/null" : command.repository)};
  // The trace also shows that bytes are coming. A pack's size shows that too, so its data stays out of the
  // trace.
  if (!command.repository.empty()) ours.emplace_back("GIT_TRACE_CURL_NO_DATA=1");
  ours.push_back(fmt::format("GIT_TRACE_PACKET={}", trace_fd));
  base::append(ours, command.variables);
  for (size_t at = 0; at < command.config.size(); ++at)
    ours.push_back(fmt::format("TENON_GIT_CONFIG_{}={}", at, command.config[at].second));

  Words variables = base::git_environment();
  std::erase_if(variables, [&](const std::string& variable) {
    const std::string name = variable.substr(0, variable.find('=') + 1);
    return name.starts_with("GIT_TRACE") || name == "GIT_CURL_VERBOSE=" || name == "GIT_SSL_NO_VERIFY=" ||
           std::ranges::any_of(ours, [&](const std::string& own) { return own.starts_with(name); });
  });
  base::append(variables, ours);
  return variables;
}

struct PackState {
  uint64_t bytes = 0;
  bool is_whole = false;
};

PackState pack_state(const std::string& repository) {
  PackState state;
  if (repository.empty()) return state;
  const std::string folder = base::join(repository, "objects/pack");
  for (const base::FolderEntry& file : base::entries_in(folder)) {
    state.bytes += base::stamp_of(base::join(folder, file.name).c_str()).size;
    state.is_whole = state.is_whole || file.name.ends_with(".idx");
  }
  return state;
}

base::Error git_needed(const std::string& cause) {
  return {"PKG0007", "a `git` source needs git, " + cause,
          "install git 2.31 or later, as with `apt install git`, or use an archive through `url`"};
}

}  // namespace

GitResult run_git(const FetchSettings& settings, const Url& source, const GitCommand& command) {
  const std::optional<std::string> git = base::find_on_path("git");
  if (!git) throw git_needed("which is not on PATH");
  Words words{*git};
  for (size_t at = 0; at < command.config.size(); ++at)
    words.push_back(fmt::format("--config-env={}=TENON_GIT_CONFIG_{}", command.config[at].first, at));
  base::append(words, command.arguments);

  const base::MemoryFile input(command.input);
  const base::MemoryFile output;
  const base::MemoryFile errors;
  const base::MemoryFile trace;
  base::Process process({.words = words,
                         .environment = environment_for(command),
                         .files = {{STDIN_FILENO, input.fd()},
                                   {STDOUT_FILENO, output.fd()},
                                   {STDERR_FILENO, errors.fd()},
                                   {trace_fd, trace.fd()}},
                         .own_session = true});
  Progress progress(settings);
  uint64_t seen = 0;
  Clock::time_point last_change = Clock::now();
  while (!process.wait_for(std::chrono::milliseconds(100))) {
    const PackState pack = pack_state(command.repository);
    const uint64_t printed = output.size() + errors.size() + trace.size();
    if (pack.bytes > most_transfer_bytes || printed > most_printed_bytes) throw too_large(source);
    if (pack.bytes > 0) progress.report(pack.bytes, 0);
    if (pack.bytes + printed != seen) last_change = Clock::now();
    seen = pack.bytes + printed;
    if (Clock::now() - last_change > settings.timeout * (pack.is_whole ? timeouts_for_checking : 1))
      throw stalled(source, settings);
  }
  GitResult result{.status = process.wait(), .output = output.text(), .errors = errors.text()};
  if (result.status == 0 && !result.output.empty()) return result;
  if (result.errors.starts_with("unknown option: --config-env"))
    throw git_needed("and " + *git + " is too old");
  result.trace = trace.text();
  return result;
}

}  // namespace actions
