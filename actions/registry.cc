#include "actions/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "actions/kinds.h"
#include "actions/paths.h"
#include "base/helper_main.h"

namespace actions {
namespace {

// At each start, and they do without it.
bool is_sought_by_interpreters(std::string_view path) {
  constexpr std::string_view starts[] = {
      "/dev/tty",    "/etc/group", "/etc/locale.alias", "/etc/nsswitch.conf",
      "/etc/passwd", "/etc/perl",  "/etc/python",       "/etc/ssl/openssl.cnf",
      "/run",        "/var"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return path.starts_with(start); });
}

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
  if (failure.kept != engine::KeptFiles::None) {
    const std::string& kept = action.policy.keeps_failure_in;
    diagnostic.notes.push_back(fmt::format(
        "its files are kept in {}{}", folders.has_moved_out() ? folders.on_disk(kept) : kept,
        failure.kept == engine::KeptFiles::Some ? ", but for some that were too large, too many or unreadable"
                                                : ""));
  }
  return diagnostic;
}

}  // namespace

std::string how_it_ended(const sandbox::Exit& exit, const engine::Policy& policy) {
  if (exit.timed_out)
    return fmt::format("did not end within its timeout of {:g} s",
                       static_cast<double>(policy.timeout.count()) / 1000);
  if (exit.signal == 0) return fmt::format("failed with status {}", exit.code);
  const char* name = sigabbrev_np(exit.signal);
  return name != nullptr ? fmt::format("was killed by SIG{}", name)
                         : fmt::format("was killed by signal {}", exit.signal);
}

bool is_public_variable(std::string_view name) {
  constexpr std::string_view names[] = {"AR",   "CC",  "CCACHE_DISABLE",   "CXX",
                                        "PATH", "PWD", "SOURCE_DATE_EPOCH"};
  return name.ends_with("FLAGS") || std::ranges::count(names, name) > 0;
}

engine::ActionId Registry::add(engine::Action action, ActionInfo info) {
  for (const engine::Output& output : action.outputs) {
    if (!output.publish.empty()) engine_.publisher().list().declare(output.publish, info.maker);
  }
  if (const std::string& kept = action.policy.keeps_failure_in; !kept.empty())
    engine_.publisher().list().declare(kept, info.maker);
  const engine::ActionId id = engine_.add(std::move(action));
  infos_.resize(std::max(infos_.size(), static_cast<size_t>(id) + 1));
  infos_[static_cast<size_t>(id)] = std::move(info);
  return id;
}

void Registry::show_as(const std::string& path, const std::string& shown) {
  renames_.emplace(path + "/", shown + "/");
}

std::string Registry::as_shown(std::string text) const {
  for (const auto& [path, shown] : renames_) {
    if (base::contains(text, path)) text = base::replace_all(text, path, shown);
  }
  return text;
}

Explanation Registry::explain(engine::ActionId id, const engine::Result& failed) const {
  const engine::Action& action = engine_.graph().action(id);
  const ActionInfo& about = info(id);
  const engine::Failure& failure = *failed.failure;
  if (failure.fault) {
    base::Diagnostic fault = *failure.fault;
    fault.span = about.declared;
    if (action.policy.is_users_command && fault.code == "BLD0007")
      fault.help = "have the command write a file there, in `ctx.gen_dir`, or declare what it does write";
    return {{std::move(fault)}};
  }
  if (action.policy.is_program) return {{failed_program(action, failed, engine_.folders())}};

  const std::string log = base::without_colour(failed.log);
  if (base::below(helpers_folder, action.arguments.front())) {
    if (std::optional<base::Diagnostic> told = base::helper_diagnostic(log)) {
      const std::string code = told->code;
      told->message = action.label + ": " + told->message;
      told->span = about.declared;
      return {{std::move(*told)}, failed.log.rfind("error[" + code + "]: ")};
    }
  }
  base::Diagnostic diagnostic{
      "BLD0001", fmt::format("cannot {} '{}'", kind_named(action.kind).failure_verb, action.label)};
  diagnostic.span = about.declared;
  if (failure.exit.signal != 0 || log.empty() || action.policy.is_users_command) {
    diagnostic.notes.push_back(fmt::format("'{}' {}", base::basename(action.arguments.front()),
                                           how_it_ended(failure.exit, action.policy)));
  }
  Explanation explanation{{std::move(diagnostic)}};
  if (about.explainer) (*about.explainer)(explanation, log, failure);
  return explanation;
}

}  // namespace actions
