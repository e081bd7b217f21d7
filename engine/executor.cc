#include "engine/executor.h"

#include <fmt/core.h>

#include <thread>
#include <utility>

#include "engine/action_cache.h"
#include "engine/attempts.h"
#include "engine/remote_session.h"
#include "engine/unreachable.h"

namespace engine {

RemoteSession* Executor::remote_executor() const {
  RemoteSession* remote = remote_;
  return remote != nullptr && remote->has_executor() ? remote : nullptr;
}

KeyedAction Executor::key(const Action& action, std::string runner_identity) {
  KeyedAction keyed{action, views_.of(action),
                    resolve_inputs(action.inputs, graph_, store_, views_.snapshot()),
                    std::move(runner_identity)};
  keyed.first = first_key(keyed);
  for (const ResolvedInput& input : keyed.inputs) {
    if (input.file_state == nullptr) continue;
    const std::lock_guard lock(mutex_);
    unrecorded_files_.push_back(input.file_state);
  }
  return keyed;
}

bool Executor::replaces_remote_result(const Action& action) const {
  return results_.is_shared(action) && remote_.load()->config.replaces;
}

std::optional<Finished> Executor::look_up(ActionId id, bool was_lost) {
  const Action& action = graph_.action(id);
  const Policy& policy = action.policy;
  if (!policy.cacheable || policy.reruns || policy.confinement == Confinement::None) return std::nullopt;
  if (policy.is_program) {
    const base::FileState& last = views_.snapshot().look(last_invalidation_path(store_));
    const std::lock_guard lock(mutex_);
    unrecorded_files_.push_back(&last);
  }
  if (distrusts_cache_ && policy.confinement != Confinement::Network) return std::nullopt;
  if (replaces_remote_result(action)) return std::nullopt;

  std::vector<KeyedAction> keys;
  keys.push_back(key(action, runner_.identity(action)));
  if (repeats_unkept_ && !was_lost) {
    const std::lock_guard lock(mutex_);
    const auto ended = unkept_.find({keys.front().first, keys.front().view->origin()});
    if (ended != unkept_.end()) return ended->second;
  }
  if (policy.is_program && is_invalidated(store_, keys.front().first)) return std::nullopt;
  if (RemoteSession* remote = remote_executor()) {
    if (std::string runner_identity = remote->runner.identity(action); !runner_identity.empty())
      keys.push_back(key(action, std::move(runner_identity)));
  }
  for (const KeyedAction& keyed : keys) {
    if (std::optional<Finished> found = results_.find_here(keyed, was_lost)) return found;
  }
  for (const KeyedAction& keyed : keys) {
    if (std::optional<Finished> found = results_.find_remotely(keyed, was_lost)) return found;
  }
  return std::nullopt;
}

void Executor::require_inputs_here(const KeyedAction& keyed) {
  if (RemoteSession* remote = remote_) {
    std::vector<remote::Blob> blobs;
    for (const ResolvedInput& input : keyed.inputs) {
      const auto* produced = std::get_if<Produced>(&input.input->content);
      if (produced != nullptr && !input.tree) blobs.push_back({input.digest, graph_.output(*produced).size});
    }
    for (const sandbox::Mount& mount : keyed.view->view().mounts()) {
      for (const sandbox::Layer& layer : mount.layers) {
        if (!layer.checkout.empty()) continue;
        for (const cache::TreeEntry& entry : layer.tree->entries()) {
          if (entry.type == base::FileType::File && !layer.sources.contains(entry.path))
            blobs.push_back({entry.digest, entry.size});
        }
      }
    }
    remote->cache.fetch(blobs);
  }
  require_inputs(keyed.inputs, store_);
}

// The key's digests were taken by now, so a file whose stamp still holds had that content throughout.
// What is absent stayed so for the command, since the observer answered for it.
const base::FileState* Executor::first_changed(const KeyedExecution& execution) {
  const base::FileState* changed = nullptr;
  for (const base::FileStates* files : {&execution.key_inputs.project, &execution.key_inputs.machine,
                                        &execution.observation.checkouts, &execution.observation.listings}) {
    for (const base::FileState* file : *files) {
      const bool answered =
          file->stamp.type == base::FileType::Absent && !execution.observation.contradicts_view;
      if (answered ? file->outdated() : !views_.snapshot().holds(*file)) changed = file;
    }
  }
  return changed;
}

// An action that leaves no record still tells the state file what it looked at, for whoever watches.
void Executor::remember_files(const KeyedAction& keyed, const KeyedExecution& execution) {
  base::FileStates seen = execution.key_inputs.project;
  base::append(seen, execution.key_inputs.machine);
  if (!execution.observation.complete) {
    for (const sandbox::Node* node : observe_work_folder(keyed.view->view()).looked_at)
      sandbox::View::add_file_states(*node, seen);
  }
  const std::lock_guard lock(mutex_);
  base::append(unrecorded_files_, seen);
}

// A program that has run although a cache may have a result for it has the last word.
void Executor::note_verdict(const KeyedAction& keyed, bool is_kept) {
  const Action& action = keyed.action;
  const Policy& policy = action.policy;
  if (!policy.is_program || !policy.cacheable || policy.confinement == Confinement::None || killed_) return;
  if (!is_kept && !policy.reruns && !replaces_remote_result(action)) return;
  const std::string here = runner_.identity(action);
  set_invalidated(store_, here == keyed.runner_identity ? keyed.first : key(action, here).first, !is_kept);
}

Finished Executor::remember_unkept(const KeyedAction& keyed, Finished finished) {
  const std::lock_guard lock(mutex_);
  return unkept_[{keyed.first, keyed.view->origin()}] = std::move(finished);
}

Finished Executor::fail(const KeyedAction& keyed, KeyedExecution execution) {
  remember_files(keyed, execution);
  if (!killed_) results_.note_failure(keyed, execution);
  note_verdict(keyed, false);
  return remember_unkept(keyed,
                         {Event::Kind::Failed, std::make_shared<const Result>(std::move(execution.result))});
}

Finished Executor::run(ActionId id, unsigned threads, std::optional<Discovered> discovered) {
  constexpr int most_tries = 6;
  const Action& action = graph_.action(id);
  const std::string runner_identity = runner_.identity(action);

  std::optional<base::Fd> claim;
  if (action.policy.made_once) {
    const base::Digest first = key(action, runner_identity).first;
    while (!(claim = store_.claim(first)) && !killed_)
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (const std::optional<Finished> made = look_up(id, true)) return *made;
  }

  std::string unsteady = "its inputs";
  bool has_fresh_view = false;
  Attempts attempts(action.policy);
  for (int tries = 0; tries < most_tries; ++tries) {
    KeyedAction keyed = key(action, runner_identity);
    require_inputs_here(keyed);
    keyed.id = id;
    attempts.ask_for_report(keyed);
    if (!action.policy.threads_option.empty())
      keyed.more_arguments.push_back(action.policy.threads_option + std::to_string(threads));
    std::optional<Execution> ran = run_discovered(runner_, keyed, discovered);
    if (!ran) continue;
    KeyedExecution execution = results_.with_second_key(keyed, std::move(*ran));
    const base::FileState* changed = first_changed(execution);
    const std::optional<Failure>& failure = execution.result.failure;
    const bool was_signalled = failure && failure->exit.signal != 0;

    if (changed != nullptr && !was_signalled) {
      unsteady = "'" + changed->path + "'";
      if (tries == most_tries - 1) remember_files(keyed, execution);
      continue;
    }
    // Nothing changed, yet the disk was not as the view says. If a fresh view does not cure that, it is
    // a difference of this back end: the result stands, but has no true key.
    if (execution.observation.contradicts_view && !was_signalled && !std::exchange(has_fresh_view, true)) {
      views_.forget();
      keyed.view->check_trees();
      continue;
    }
    if (!(failure && killed_) && attempts.need_another(execution)) {
      tries = -1;
      continue;
    }
    execution.is_repeatable &= attempts.conclude(execution.result) && !execution.lacks_expected_file;
    if (failure) return fail(keyed, std::move(execution));

    const bool is_kept = execution.can_be_kept(action);
    if (!is_kept) {
      remember_files(keyed, execution);
    } else if (distrusts_cache_) {
      if (std::optional<Result> stored = results_.contradiction(action, execution.result))
        events_.post({Event::Kind::Contradicted, id, std::make_shared<const Result>(std::move(*stored))});
    }
    if (std::optional<Finished> kept = results_.keep(keyed, std::move(execution), Event::Kind::Ran)) {
      note_verdict(keyed, is_kept);
      return is_kept || !action.policy.is_program ? std::move(*kept)
                                                  : remember_unkept(keyed, std::move(*kept));
    }
  }
  const base::Diagnostic fault{
      "BLD0008",
      fmt::format("{} kept changing while the {} step for '{}' ran", unsteady, action.kind, action.label),
      "stop whatever writes it, and build again"};
  return {Event::Kind::Failed, std::make_shared<const Result>(Result{.failure = Failure{.fault = fault}})};
}

void Executor::say_stays_here(ActionId id, std::string why) {
  events_.post({.kind = Event::Kind::StaysHere, .id = id, .text = std::move(why)});
}

bool Executor::may_send(ActionId id) {
  const Action& action = graph_.action(id);
  RemoteSession* remote = remote_executor();
  if (remote == nullptr || action.policy.confinement == Confinement::Network) return false;
  std::string refusal = action.policy.confinement == Confinement::None
                            ? "it is not sandboxed"
                            : remote->runner.refusal(action, *views_.of(action));
  if (refusal.empty()) return true;
  say_stays_here(id, std::move(refusal));
  return false;
}

std::optional<Finished> Executor::send(ActionId id, std::optional<Discovered> discovered) {
  const Action& action = graph_.action(id);
  RemoteRunner& runner = remote_executor()->runner;
  KeyedAction keyed = key(action, runner.identity(action));
  // The view may have been made anew since it was last asked about.
  if (!runner.refusal(action, *keyed.view).empty()) return std::nullopt;
  require_inputs_here(keyed);
  Attempts attempts(action.policy);
  attempts.ask_for_report(keyed);
  keyed.id = id;
  std::optional<Execution> ran = run_discovered(runner, keyed, discovered);
  if (!ran || attempts.need_another(*ran) || find_unreachable(action, keyed.view->view(), ran->observation)) {
    say_stays_here(id, "it did not succeed on the executor");
    return std::nullopt;
  }
  KeyedExecution execution = results_.with_second_key(keyed, std::move(*ran));
  if (first_changed(execution) != nullptr) {
    say_stays_here(id, "its files changed while it ran on the executor");
    return std::nullopt;
  }
  const bool is_kept = execution.can_be_kept(action);
  std::optional<Finished> kept = results_.keep(keyed, std::move(execution), Event::Kind::RemoteRan);
  if (kept) note_verdict(keyed, is_kept);
  return kept;
}

uint64_t Executor::memory(ActionId id) {
  const Action& action = graph_.action(id);

  uint64_t bytes = 0;
  for (const ResolvedInput& input : resolve_inputs(action.inputs, graph_, store_, views_.snapshot())) {
    // An output of an executor or of a remote cache may not be here yet.
    const auto* produced = std::get_if<Produced>(&input.input->content);
    bytes += produced != nullptr && !input.tree ? graph_.output(*produced).size
                                                : base::stamp_of(input.source.c_str()).size;
  }
  const uint64_t guess = action.policy.memory->bytes + bytes * action.policy.memory->per_input_byte;
  const uint64_t peak = results_.last_cost(action).peak_memory;
  // The last run may have failed early, or have been of a lighter kind, such as a link without LTO.
  return peak == 0 ? guess : std::max(peak + peak / 8, guess / 2);
}

uint64_t Executor::cost(ActionId id) {
  constexpr uint64_t microseconds_per_byte = 10;
  const Action& action = graph_.action(id);
  if (const uint64_t took = last_duration(id); took > 0) return action.policy.priority + took;
  uint64_t bytes = 0;
  for (const std::string& path : action.reads) {
    const std::shared_ptr<PreparedView> prepared = views_.of(action);
    const sandbox::Node* node = prepared->view().find(path);
    if (node != nullptr && node->type == base::FileType::File) bytes += node->size();
  }
  return action.policy.priority + bytes * microseconds_per_byte;
}

void Executor::control(sandbox::Control order) {
  if (order == sandbox::Control::Kill) killed_ = true;
  if (RemoteSession* remote = remote_) remote->runner.control(order);
  runner_.control(order);
}

}  // namespace engine
