#include "engine/executor.h"

#include <fmt/core.h>

#include <thread>

#include "base/path.h"
#include "engine/action_cache.h"
#include "engine/attempt.h"
#include "engine/outputs.h"
#include "engine/unreachable.h"

namespace engine {

using sandbox::Backend;
using sandbox::Observing;

Executor::Executor(const Graph& graph, cache::Store& store, base::Snapshot& snapshot, Publisher& publisher,
                   JournalWriter& journal, Records records, std::optional<Backend> backend, std::string root,
                   Listener listener)
    : graph_(graph),
      store_(store),
      snapshot_(snapshot),
      publisher_(publisher),
      journal_writer_(journal),
      root_(std::move(root)),
      location_(fmt::format("{}:{}", backend ? name_of(*backend) : "auto", root_)),
      listener_(std::move(listener)),
      views_(graph, store, snapshot, backend == Backend::None),
      sandbox_(backend, store),
      no_sandbox_(Backend::None, store),
      records_(std::move(records)),
      unconfined_(backend == Backend::None) {}

Executor::Keyed Executor::key(const Action& action) {
  Keyed keyed{views_.of(action), resolve_inputs(action.inputs, graph_, store_, snapshot_)};
  keyed.first = first_key(action, *keyed.prepared, keyed.inputs);
  // A program may do under one back end what another refuses.
  if (action.policy.is_program && !action.policy.unconfined) {
    const std::optional<Backend> backend = sandbox_.backend();
    keyed.first = base::Digest::of(fmt::format("{}{}", keyed.first.hex(), backend ? name_of(*backend) : ""));
  }
  for (const ResolvedInput& input : keyed.inputs) {
    if (input.file_state == nullptr) continue;
    const std::lock_guard lock(mutex_);
    input_file_states_.push_back(input.file_state);
  }
  return keyed;
}

bool Executor::publish(const Action& action, const Result& result) {
  for (size_t i = 0; i < action.outputs.size(); ++i) {
    const Output& output = action.outputs[i];
    const OutputFile& file = result.outputs[i];
    // Whoever reads a tree needs its entries, and has no turn to wait for them.
    if (output.is_folder && !store_.pin_tree(file.digest)) return false;
    if (output.publish.empty()) continue;
    if (!(output.copies_files ? publisher_.files(output.publish, file.digest)
          : output.is_folder  ? publisher_.folder(output.publish, file.digest)
                              : publisher_.file(output.publish, file))) {
      return false;
    }
  }
  return true;
}

void Executor::record(const Action& action, const Keyed& keyed, std::shared_ptr<const Result> result,
                      KeyInputs key_inputs) {
  Record made{keyed.first, keyed.prepared->origin(), std::move(result),
              std::make_shared<const base::FileStates>(std::move(key_inputs.project)),
              std::make_shared<const base::FileStates>(std::move(key_inputs.machine))};
  const std::lock_guard lock(mutex_);
  records_.insert_or_assign(action.name, std::move(made));
}

void Executor::note(const Action& action, const Keyed& keyed, const base::Digest& key,
                    const KeyInputs& key_inputs, const Ending& ending) {
  journal_writer_.note(action, key, *keyed.prepared, keyed.inputs, key_inputs.file_infos, ending);
}

std::optional<Finished> Executor::look_in_store(const Action& action, const Keyed& keyed,
                                                const Record& last) {
  if (last.still_holds() && last.first_key == keyed.first && last.origin == keyed.prepared->origin() &&
      journal_writer_.has_invocation(action, last.result->key) && publish(action, *last.result)) {
    return Finished{Event::Kind::UpToDate, last.result};
  }
  for (const base::Digest& digest : known_path_sets(store_, keyed.first)) {
    const std::optional<PathSet> paths = load_path_set(store_, digest);
    if (!paths) continue;
    KeyInputs key_inputs;
    const base::Digest second =
        second_key(keyed.first, *paths, keyed.prepared->view(), action.policy, location_, key_inputs);
    std::optional<Result> found = load_result(store_, action, second);
    if (!found || !publish(action, *found)) continue;
    const auto result = std::make_shared<const Result>(std::move(*found));
    // A file that was only touched makes no news.
    const bool is_same = last.result && last.result->key == second;
    const Event::Kind how = is_same ? Event::Kind::UpToDate : Event::Kind::Cached;
    if (!is_same || !journal_writer_.has_invocation(action, second))
      note(action, keyed, second, key_inputs, {how, paths->observed, paths->depends_on_location});
    record(action, keyed, result, std::move(key_inputs));
    return Finished{how, result};
  }
  return std::nullopt;
}

std::optional<Finished> Executor::look_up(ActionId id, bool distrust_record) {
  const Action& action = graph_.action(id);
  const bool shared = is_shared(action);
  if (!action.policy.cacheable || action.policy.unconfined || (shared && line_->sharing.replaces) ||
      (distrusts_cache_ && !action.policy.network))
    return std::nullopt;
  std::vector<Keyed> keys{key(action)};
  if (const std::optional<base::Digest> other = key_elsewhere(action, keys.front()))
    keys.emplace_back(Keyed(keys.front())).first = *other;
  Record last;
  if (!distrust_record) {
    const std::lock_guard lock(mutex_);
    if (const auto found = records_.find(action.name); found != records_.end()) last = found->second;
  }
  if (action.known_output && store_.has_blob(*action.known_output)) {
    const Keyed& keyed = keys.front();
    const PathSet nothing;
    KeyInputs none;
    const uint64_t size = base::stamp_of(store_.blob_path(*action.known_output).c_str()).size;
    store_result(
        store_, keyed.first,
        {.key = second_key(keyed.first, nothing, keyed.prepared->view(), action.policy, location_, none),
         .path_set = store_.put_blob(nothing.encode()),
         .outputs = {{*action.known_output, false, size}}});
  }
  for (const Keyed& keyed : keys) {
    std::optional<Finished> found = look_in_store(action, keyed, last);
    if (found && shared && line_->sharing.uploads)
      line_->cache.offer(action, keyed.first, found->result, false);
    if (found) return found;
  }
  for (const Keyed& keyed : shared ? keys : std::vector<Keyed>()) {
    // Whoever lost its output needs the bytes, and not only their digest.
    if (std::optional<Finished> found = look_in_remote(action, keyed, distrust_record)) return found;
  }
  return std::nullopt;
}

void Executor::say_unobserved(const std::string& obstacle) {
  std::call_once(said_unobserved_, [&] { listener_({.kind = Event::Kind::Unobserved, .text = obstacle}); });
}

// Nullopt when an input changed before the command could start.
std::optional<Executor::Attempt> Executor::attempt(const Action& action, Keyed& keyed, sandbox::Slot& slot,
                                                   sandbox::Observing observing) {
  sandbox::View& view = keyed.prepared->view();
  const sandbox::Layout& layout = keyed.prepared->layout();
  // Without mounts the observer is needed all the same, to hide things and to change modes.
  const bool needless = action.policy.reads_no_view && slot.backend() == Backend::Namespaces;
  const bool observe = !action.policy.unconfined && !action.policy.network && !needless;
  std::optional<sandbox::Observation> everything;
  if (needless) everything = observe_everything(view);
  if (everything) everything->assumed = false;
  if (action.policy.network) everything = {.complete = true};
  const std::string& obstacle = slot.keeper().handshake().observer_error;
  if (observe && !obstacle.empty()) say_unobserved(obstacle);
  if (!observe || !obstacle.empty()) observing = Observing::Not;
  if (observe && observing == Observing::Not) {
    everything = observe_everything(view);
    keyed.prepared->check_trees();
  }
  slot.prepare(layout);
  if (!stage_inputs(keyed.inputs, slot, snapshot_)) return std::nullopt;

  for (const Output& output : action.policy.prepares_folders ? action.outputs : std::vector<Output>()) {
    base::make_folders(slot.on_disk(
        base::join(sandbox::output_folder, output.is_folder ? output.name : base::parent(output.name))));
  }
  sandbox::Command command{.arguments = action.arguments,
                           .environment = action.environment,
                           .folder = action.folder,
                           .timeout = action.policy.timeout,
                           .is_program = action.policy.is_program,
                           .input = action.input,
                           .output = action.output,
                           .is_compiler = action.policy.is_compiler};
  base::append(command.environment, action.unkeyed_environment);
  const auto began = std::chrono::steady_clock::now();
  sandbox::Outcome outcome = slot.run(command, view, layout, observing);
  require_room(store_, outcome);
  Attempt made{.observation = everything ? std::move(*everything) : std::move(outcome.observation),
               .began = began};
  // Landlock hides nothing by itself, so the command may have learnt what else there is on this machine.
  made.observation.depends_on_location |= everything && slot.backend() == Backend::Landlock;
  made.result.log = std::move(outcome.log);
  if (action.policy.may_fail) outcome.exit.code = 0;
  if (!outcome.exit.ok()) {
    made.result.failure = Failure{outcome.exit, {}, made.observation.refused, made.observation.hidden};
    for (const sandbox::Node* node : made.observation.looked_at) {
      if (node->type == base::FileType::Absent) made.result.failure->missing.push_back(node->path);
    }
  } else if (auto fault = find_unreachable(action, view, made.observation)) {
    made.result.failure = Failure{.fault = std::move(fault)};
  } else {
    try {
      made.result.outputs = collect_outputs(action, slot, store_);
    } catch (const base::Error& error) {
      if (error.diagnostic().code != "BLD0007") throw;
      made.result.failure = Failure{.fault = error.diagnostic()};
    }
  }
  if (slot.backend() != Backend::Namespaces && !action.policy.network && !action.policy.reads_no_view) {
    made.observation.depends_on_location |=
        outputs_mention(action, made.result.outputs, store_, {store_.scratch(), root_ + "/"});
  }
  made.paths = PathSet::of(made.observation);
  made.result.key = second_key(keyed.first, made.paths, view, action.policy, location_, made.key_inputs);
  return made;
}

// The key's digests were taken by now, so a file whose stamp still holds had that content throughout.
// What is absent stayed so for the command, since the observer answered for it.
const base::FileState* Executor::first_changed(const Attempt& attempt) {
  const base::FileState* changed = nullptr;
  for (const base::FileStates* list :
       {&attempt.key_inputs.project, &attempt.key_inputs.machine, &attempt.observation.checkouts}) {
    for (const base::FileState* file_state : *list) {
      const bool answered =
          file_state->stamp.type == base::FileType::Absent && !attempt.observation.contradicts_view;
      if (answered ? file_state->outdated() : !snapshot_.holds(*file_state)) changed = file_state;
    }
  }
  return changed;
}

// Nullopt if the store lost an output at once.
std::optional<Finished> Executor::keep(ActionId id, const Keyed& keyed, Attempt made, Event::Kind how) {
  const Action& action = graph_.action(id);
  const bool has_key =
      action.policy.cacheable && made.observation.complete && !made.observation.contradicts_view;
  if (has_key && distrusts_cache_) {
    const std::optional<Result> stored = load_result(store_, action, made.result.key);
    if (stored && !std::ranges::equal(stored->outputs, made.result.outputs, {}, &OutputFile::digest,
                                      &OutputFile::digest))
      listener_({.kind = Event::Kind::Contradicted, .id = id, .result = &*stored});
  }
  if (has_key) {
    made.result.path_set = store_.put_blob(made.paths.encode());
    store_result(store_, keyed.first, made.result);
  }
  const auto result = std::make_shared<const Result>(std::move(made.result));
  if (!publish(action, *result)) return std::nullopt;
  note(action, keyed, result->key, made.key_inputs, made.ending(how, has_key));
  if (!has_key) all_recorded_ = false;
  if (has_key) record(action, keyed, result, std::move(made.key_inputs));
  if (has_key && is_shared(action) && line_->sharing.uploads)
    line_->cache.offer(action, keyed.first, result, true);
  return Finished{how, result};
}

Finished Executor::run(ActionId id) {
  constexpr int most_tries = 6;
  const Action& action = graph_.action(id);
  std::optional<base::Fd> claim;
  if (action.policy.made_once) {
    const base::Digest first = key(action).first;
    while (!(claim = store_.claim(first)) && !killed_)
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (const std::optional<Finished> made = look_up(id, true)) return *made;
  }
  // A step that leaves no record still tells the state file what it looked at, for whoever watches.
  const auto remember = [&](const Keyed& keyed, const Attempt& made) {
    base::FileStates seen = made.key_inputs.project;
    base::append(seen, made.key_inputs.machine);
    if (!made.observation.complete) {
      for (const sandbox::Node* node : observe_work_folder(keyed.prepared->view()).looked_at)
        sandbox::View::add_file_states(*node, seen);
    }
    const std::lock_guard lock(mutex_);
    base::append(input_file_states_, seen);
  };
  std::string unsteady = "its inputs";
  bool contradicted_before = false;
  Observing observing = Observing::WithTracer;
  for (int tries = 0; tries < most_tries; ++tries) {
    Keyed keyed = key(action);
    require_inputs_here(keyed);
    keyed.prepared->layout();
    std::optional<Attempt> made;
    (action.policy.unconfined || action.policy.network ? no_sandbox_ : sandbox_)
        .with_slot([&](sandbox::Slot& slot) { made = attempt(action, keyed, slot, observing); });
    if (!made) continue;
    // The observer could not do its work, and may have changed what the step did.
    if (!made->observation.obstacle.empty() && !killed_) {
      observing = observing == Observing::WithTracer ? Observing::WithoutTracer : Observing::Not;
      if (observing == Observing::Not) say_unobserved(made->observation.obstacle);
      continue;
    }
    const bool killed = made->result.failure && made->result.failure->exit.signal != 0;
    if (const base::FileState* changed = first_changed(*made); changed != nullptr && !killed) {
      unsteady = "'" + changed->path + "'";
      if (tries == most_tries - 1) remember(keyed, *made);
      continue;
    }
    // Nothing changed, yet the disk was not as the view says. If a fresh view does not cure that, it is
    // a difference of this back end: the result stands, but has no true key.
    if (made->observation.contradicts_view && !killed && !std::exchange(contradicted_before, true)) {
      views_.forget();
      keyed.prepared->check_trees();
      continue;
    }
    if (made->result.failure || !action.policy.cacheable || !made->observation.complete ||
        made->observation.contradicts_view)
      remember(keyed, *made);
    if (made->result.failure) {
      if (!killed_)
        note(action, keyed, made->result.key, made->key_inputs, made->ending(Event::Kind::Failed, true));
      return {Event::Kind::Failed, std::make_shared<const Result>(std::move(made->result))};
    }

    if (std::optional<Finished> kept = keep(id, keyed, std::move(*made), Event::Kind::Ran))
      return std::move(*kept);
  }
  const base::Diagnostic fault{
      "BLD0008",
      fmt::format("{} kept changing while the {} step for '{}' ran", unsteady, action.kind, action.label),
      "stop whatever writes it, and build again"};
  return {Event::Kind::Failed, std::make_shared<const Result>(Result{.failure = Failure{.fault = fault}})};
}

uint64_t Executor::weight(ActionId id) {
  const Action& action = graph_.action(id);
  constexpr uint64_t microseconds_per_byte = 10;
  if (const uint64_t took = last_duration(id); took > 0) return action.policy.weight + took;
  uint64_t bytes = 0;
  for (const std::string& path : action.reads) {
    const std::shared_ptr<PreparedView> prepared = views_.of(action);
    const sandbox::Node* node = prepared->view().find(path);
    if (node != nullptr && node->entry != nullptr) bytes += node->entry->size;
    if (node != nullptr && node->file_state != nullptr) bytes += node->file_state->stamp.size;
  }
  return action.policy.weight + bytes * microseconds_per_byte;
}

// A step whose files have changed will most likely run.
void Executor::warm_up() {
  if (std::ranges::any_of(records_, [](const auto& named) { return !named.second.still_holds(); }))
    sandbox_.start_early();
}

void Executor::order(sandbox::Control control) {
  if (control == sandbox::Control::Kill) killed_ = true;
  if (remote::Client* remote = remote_; remote != nullptr && killed_) remote->interrupt();
  sandbox_.order(control);
  no_sandbox_.order(control);
}

}  // namespace engine
