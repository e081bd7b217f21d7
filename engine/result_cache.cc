#include "engine/result_cache.h"

#include <algorithm>

#include "engine/action_cache.h"

namespace engine {

void ResultCache::set_remote(RemoteCache& remote, bool uploads) {
  remote_ = &remote;
  uploads_ = uploads;
}

bool ResultCache::is_shared(const Action& action) const {
  return remote_ != nullptr && action.policy.shareable && action.policy.cacheable &&
         action.policy.confinement == Confinement::Sandbox;
}

void ResultCache::record(const KeyedAction& keyed, std::shared_ptr<const Result> result,
                         KeyInputs key_inputs) {
  Record made{keyed.first, keyed.view->origin(), std::move(result), std::move(key_inputs.project),
              std::move(key_inputs.machine)};
  const std::lock_guard lock(mutex_);
  records_.insert_or_assign(keyed.action.name, std::move(made));
}

bool ResultCache::is_current(const Action& action) {
  const std::lock_guard lock(mutex_);
  const auto found = records_.find(action.name);
  if (found == records_.end()) return state_.is_current(action.name);
  return std::ranges::none_of(found->second.project, &base::FileState::outdated) &&
         std::ranges::none_of(found->second.machine, &base::FileState::outdated);
}

LastRecord ResultCache::last_record(const Action& action) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = records_.find(action.name); found != records_.end())
      return {found->second.first_key, found->second.origin, found->second.result, true};
  }
  return state_.record(action.name).value_or(LastRecord());
}

void ResultCache::store_known_output(const KeyedAction& keyed) {
  const base::Digest& output = *keyed.action.known_output;
  Result result = with_second_key(keyed, {.observation = {.complete = true}}).result;
  result.path_set = store_.put_blob(PathSet().encode());
  result.outputs = {{output, false, base::stamp_of(store_.blob_path(output).c_str()).size}};
  store_result(store_, keyed.first, result);
}

// No action reads a report, so none would find it lost.
bool ResultCache::has_report(const Action& action, const Result& result) const {
  const std::optional<uint32_t> report = report_of(action);
  return !report || result.outputs[*report].size == 0 ||
         base::type_of(store_.blob_path(result.outputs[*report].digest)) == base::FileType::File;
}

std::optional<Finished> ResultCache::find_here(const KeyedAction& keyed, bool was_lost) {
  const Action& action = keyed.action;
  const LastRecord last = was_lost ? LastRecord() : last_record(action);
  if (action.known_output && store_.has_blob(*action.known_output)) store_known_output(keyed);

  const bool is_up_to_date = last.holds && last.first_key == keyed.first &&
                             last.origin == keyed.view->origin() &&
                             journal_.has_invocation(action, last.result->key) &&
                             has_report(action, *last.result) && publisher_.outputs(action, *last.result);
  std::optional<Finished> found =
      is_up_to_date ? Finished{Event::Kind::UpToDate, last.result} : find_in_store(keyed, last);
  if (found && uploads_ && is_shared(action)) remote_->offer(action, keyed.first, found->result, false);
  return found;
}

std::optional<Finished> ResultCache::find_in_store(const KeyedAction& keyed, const LastRecord& last) {
  const Action& action = keyed.action;
  for (const base::Digest& digest : known_path_sets(store_, keyed.first)) {
    const std::optional<PathSet> paths = load_path_set(store_, digest);
    if (!paths) continue;
    KeyInputs key_inputs;
    const base::Digest second = second_key(keyed, *paths, location_, key_inputs);
    std::optional<Result> found = load_result(store_, action, second);
    if (!found || !publisher_.outputs(action, *found)) continue;
    const auto result = std::make_shared<const Result>(std::move(*found));
    // If files were only touched, the second key is the same and the action counts as up to date.
    const bool is_same = last.result && last.result->key == second;
    const Event::Kind how = is_same ? Event::Kind::UpToDate : Event::Kind::Cached;
    if (!is_same || !journal_.has_invocation(action, second))
      journal_.note(keyed, second, key_inputs.file_infos, {how, paths->observed, paths->depends_on_location});
    record(keyed, result, std::move(key_inputs));
    return Finished{how, result};
  }
  return std::nullopt;
}

std::optional<Finished> ResultCache::find_remotely(const KeyedAction& keyed, bool was_lost) {
  if (!is_shared(keyed.action)) return std::nullopt;
  KeyInputs key_inputs;
  PathSet paths;
  // Whoever lost the output needs its bytes, and not only their digest.
  std::optional<Result> found = remote_->find(keyed.action, keyed.first, was_lost, [&](const PathSet& tried) {
    paths = tried;
    return second_key(keyed, paths, location_, key_inputs = {});
  });
  if (!found || !publisher_.outputs(keyed.action, *found)) return std::nullopt;
  store_result(store_, keyed.first, *found);
  const auto result = std::make_shared<const Result>(std::move(*found));
  journal_.note(keyed, result->key, key_inputs.file_infos, {Event::Kind::RemoteCached, paths.observed});
  record(keyed, result, std::move(key_inputs));
  return Finished{Event::Kind::RemoteCached, result};
}

KeyedExecution ResultCache::with_second_key(const KeyedAction& keyed, Execution execution) const {
  KeyedExecution made{std::move(execution)};
  made.paths = PathSet::of(made.observation);
  made.result.key = second_key(keyed, made.paths, location_, made.key_inputs);
  return made;
}

std::optional<Result> ResultCache::contradiction(const Action& action, const Result& result) {
  std::optional<Result> stored = load_result(store_, action, result.key);
  if (stored &&
      std::ranges::equal(stored->outputs, result.outputs, {}, &OutputFile::digest, &OutputFile::digest))
    return std::nullopt;
  return stored;
}

std::optional<Finished> ResultCache::keep(const KeyedAction& keyed, KeyedExecution execution,
                                          Event::Kind how) {
  const Action& action = keyed.action;
  const bool is_kept = execution.can_be_kept(action);
  if (is_kept) {
    execution.result.path_set = store_.put_blob(execution.paths.encode());
    store_result(store_, keyed.first, execution.result);
  }
  const auto result = std::make_shared<const Result>(std::move(execution.result));
  if (!publisher_.outputs(action, *result)) return std::nullopt;
  journal_.note(keyed, result->key, execution.key_inputs.file_infos,
                {how, execution.paths.observed, execution.paths.depends_on_location, is_kept, execution.took,
                 execution.peak_memory});
  if (is_kept) {
    record(keyed, result, std::move(execution.key_inputs));
    if (uploads_ && is_shared(action)) remote_->offer(action, keyed.first, result, true);
  } else {
    all_recorded_ = false;
  }
  return Finished{how, result};
}

void ResultCache::note_failure(const KeyedAction& keyed, const KeyedExecution& execution) {
  journal_.note(keyed, execution.result.key, execution.key_inputs.file_infos,
                {Event::Kind::Failed, execution.paths.observed, execution.paths.depends_on_location, true,
                 execution.took, execution.peak_memory});
}

}  // namespace engine
