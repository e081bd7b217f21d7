// The executor's work with other machines: a shared cache, and a remote executor.
#include "base/url.h"
#include "engine/action_cache.h"
#include "engine/attempt.h"
#include "engine/unreachable.h"

namespace engine {

bool Executor::is_shared(const Action& action) const {
  return line_ && action.policy.shareable && action.policy.cacheable && !action.policy.unconfined &&
         !action.policy.network;
}

// What ran with an executor's libc is not what would have run with ours, and has a first key of its own.
std::optional<base::Digest> Executor::key_elsewhere(const Action& action, const Keyed& keyed) const {
  if (!line_ || line_->sharing.servers.executor_url.empty() ||
      action.policy.remote_execution != Policy::RemoteExecution::WithAnyLibc)
    return std::nullopt;
  base::Writer key;
  key.text("elsewhere")
      .digest(keyed.first)
      .text(base::without_credentials(line_->sharing.servers.executor_url));
  for (const auto& [name, value] : line_->sharing.servers.platform) key.text(name).text(value);
  return base::Digest::of(key.bytes());
}

std::optional<Finished> Executor::look_in_remote(const Action& action, const Keyed& keyed, bool whole) {
  KeyInputs key_inputs;
  PathSet paths;
  std::optional<Result> found = line_->cache.find(action, keyed.first, whole, [&](const PathSet& tried) {
    paths = tried;
    return second_key(keyed.first, paths, keyed.prepared->view(), action.policy, location_, key_inputs = {});
  });
  if (!found || !publish(action, *found)) return std::nullopt;
  store_result(store_, keyed.first, *found);
  const auto result = std::make_shared<const Result>(std::move(*found));
  note(action, keyed, result->key, key_inputs, {Event::Kind::RemoteCached, paths.observed});
  record(action, keyed, result, std::move(key_inputs));
  return Finished{Event::Kind::RemoteCached, result};
}

void Executor::require_inputs_here(const Keyed& keyed) {
  std::vector<remote::Blob> blobs;
  for (const ResolvedInput& input : line_ ? keyed.inputs : std::vector<ResolvedInput>()) {
    const auto* produced = std::get_if<Produced>(&input.input->content);
    if (produced != nullptr && !input.tree) blobs.push_back({input.digest, graph_.output(*produced).size});
  }
  if (!blobs.empty()) line_->cache.fetch(blobs);
  require_inputs(keyed.inputs, store_);
}

bool Executor::may_send(ActionId id) {
  const Action& action = graph_.action(id);
  if (!line_ || line_->sharing.servers.executor_url.empty() || action.policy.network) return false;
  const std::string objection =
      action.policy.unconfined ? "it is not sandboxed" : line_->runner.objection(action, *views_.of(action));
  if (!objection.empty()) listener_({.kind = Event::Kind::StaysHere, .id = id, .text = objection});
  return objection.empty();
}

std::optional<Finished> Executor::send(ActionId id) {
  const Action& action = graph_.action(id);
  Keyed keyed = key(action);
  keyed.first = key_elsewhere(action, keyed).value_or(keyed.first);
  // The view may have been made anew since it was last asked about.
  if (!line_->runner.objection(action, *keyed.prepared).empty()) return std::nullopt;
  require_inputs_here(keyed);
  const auto began = std::chrono::steady_clock::now();
  std::optional<Delivery> delivery = line_->runner.run(action, *keyed.prepared, keyed.inputs);
  if (!delivery || find_unreachable(action, keyed.prepared->view(), delivery->observation)) {
    listener_({.kind = Event::Kind::StaysHere, .id = id, .text = "it did not succeed on the executor"});
    return std::nullopt;
  }
  Attempt made{{.outputs = std::move(delivery->outputs), .log = std::move(delivery->log)},
               std::move(delivery->observation)};
  made.began = began;
  made.paths = PathSet::of(made.observation);
  made.result.key =
      second_key(keyed.first, made.paths, keyed.prepared->view(), action.policy, location_, made.key_inputs);
  if (first_changed(made) == nullptr) return keep(id, keyed, std::move(made), Event::Kind::RemoteRan);
  listener_(
      {.kind = Event::Kind::StaysHere, .id = id, .text = "its files changed while it ran on the executor"});
  return std::nullopt;
}

void Executor::share(const remote::Config& sharing) {
  // What runs unconfined has keys of its own, which no other machine should ever see.
  if (unconfined_) return;
  line_ = std::make_unique<Line>(sharing, store_, [this](const std::string& why) {
    listener_({.kind = Event::Kind::RemoteTrouble, .text = why});
  });
  remote_ = &line_->remote;
}

remote::RemoteTraffic Executor::finish_sharing() {
  if (!line_) return {};
  line_->cache.finish();
  return line_->remote.traffic();
}

}  // namespace engine
