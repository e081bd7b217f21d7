#include "actions/failed_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace actions {
namespace {

// An interpreter looks for these at each start, and does without them.
bool is_sought_by_interpreters(std::string_view path) {
  constexpr std::string_view starts[] = {
      "/dev/tty",    "/etc/group", "/etc/locale.alias", "/etc/nsswitch.conf",
      "/etc/passwd", "/etc/perl",  "/etc/python",       "/etc/ssl",
      "/run",        "/var"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return path.starts_with(start); });
}

// In the words of libc, dash and Python.
bool says_file_is_missing(std::string_view log) {
  return base::contains(log, "No such file") || base::contains(log, ": not found") ||
         base::contains(log, "No module named");
}

}  // namespace

base::Diagnostic failed_program(const engine::Action& action, const engine::Result& result,
                                const engine::Folders& folders) {
  const engine::Failure& failure = *result.failure;
  base::Diagnostic diagnostic{"TST0001", fmt::format("the {} '{}' {}", action.kind, action.label,
                                                     how_it_ended(failure.exit, action.policy))};
  if (action.policy.repeat > 1)
    diagnostic.message += fmt::format(" in run {} of {}", failure.run, action.policy.repeat);
  if (!result.failed_attempts.empty())
    diagnostic.message += fmt::format(" in the last of {} attempts", result.failed_attempts.size() + 1);
  if (failure.exit.timed_out) diagnostic.help = "raise `timeout`, if it is meant to take that long";
  for (const std::string& refused : failure.refused)
    diagnostic.notes.push_back(
        fmt::format("it asked for {}, which the landlock sandbox cannot give", refused));
  if (!failure.refused.empty()) {
    diagnostic.help =
        "the namespaces sandbox gives that, and `tenon doctor` says how to allow it; or `sandbox = false` "
        "runs it unconfined";
  }
  // libc looks for these in every program.
  const auto matters = [&](const std::string& path) {
    if (action.arguments.front().starts_with('/') && is_sought_by_interpreters(path)) return false;
    return !path.starts_with("/etc/ld.so.") && path != "/etc/localtime" && !path.starts_with("/sys/") &&
           base::type_of(path) != base::FileType::Absent;
  };
  const auto hidden = std::find_if(failure.hidden.rbegin(), failure.hidden.rend(), matters);
  if (hidden != failure.hidden.rend())
    diagnostic.notes.push_back(fmt::format("it looked for '{}', which the sandbox hides", *hidden));
  if (!diagnostic.notes.empty() && diagnostic.help.empty()) {
    diagnostic.help =
        "if it needs that, `sandbox = false` runs it unconfined; its own files go in `data` and $TMPDIR";
  }
  if (diagnostic.help.empty() && says_file_is_missing(result.log))
    diagnostic.help = "of the package's files, a test sees only those that its `command` or `data` names";
  if (failure.kept != engine::KeptFiles::None) {
    const std::string& kept = action.policy.keeps_failure_in;
    diagnostic.notes.push_back(fmt::format(
        "its files are kept in {}{}", folders.has_moved_out() ? folders.on_disk(kept) : kept,
        failure.kept == engine::KeptFiles::Some ? ", but for some that were too large, too many or unreadable"
                                                : ""));
  }
  return diagnostic;
}

std::string how_it_ended(const sandbox::Exit& exit, const engine::Policy& policy) {
  if (exit.timed_out)
    return fmt::format("did not end within its timeout of {:g} s",
                       static_cast<double>(policy.timeout.count()) / 1000);
  if (exit.signal == 0) return fmt::format("failed with status {}", exit.code);
  const char* name = sigabbrev_np(exit.signal);
  return name != nullptr ? fmt::format("was killed by SIG{}", name)
                         : fmt::format("was killed by signal {}", exit.signal);
}

}  // namespace actions
