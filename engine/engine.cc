#include "engine/engine.h"

#include "cache/upkeep.h"

namespace engine {

Engine::Engine(State& state, const Options& options, const Listener& listener)
    : state_(state),
      store_(options.cache),
      reads_(snapshot_),
      publisher_(state.root(), options.staging, store_, snapshot_),
      listener_([this, listener](const Event& event) {
        const std::lock_guard lock(listener_mutex_);
        listener(event);
      }),
      executor_(graph_, store_, snapshot_, publisher_, state.restore(snapshot_), options.backend,
                state.root(), listener_),
      scheduler_(graph_, executor_, options.jobs, options.keep_going, listener_) {}

std::unique_ptr<SourceTree> Engine::open(const TreeSource& source) {
  using Kind = sandbox::Mount::Kind;
  sandbox::Mount mount{.kind = Kind::Tree};
  if (const auto* local = std::get_if<LocalTree>(&source)) {
    mount = {Kind::Local, "", local->source, local->inner, local->filter, local->visibility};
  } else if (const auto* produced = std::get_if<Produced>(&source)) {
    mount.tree = store_.pin_tree(graph_.output(*produced).digest);
    if (!mount.tree) throw Lost({produced->action});
  } else {
    std::vector<cache::TreeEntry> names;
    for (const auto& [path, file] : std::get<AssembledTree>(source).files) names.push_back({.path = path});
    mount.tree = std::make_shared<const cache::Tree>(std::move(names));
  }
  return std::make_unique<SourceTree>(std::move(mount), reads_);
}

void Engine::finish(std::optional<std::string> answer) {
  if (!executor_.all_recorded()) answer.reset();
  base::Sightings read = reads_.sightings();
  base::append(read, publisher_.sightings());
  base::append(read, executor_.input_sightings());
  state_.save(answer, reads_.variables(), read, executor_.records(), publisher_.staging());
  // Going below the limit makes room for many builds before the next walk over the store.
  if (store_.account()) cache::evict(store_, store_.settings().limit / 10 * 8);
}

void Engine::interrupt() {
  scheduler_.interrupt();
  executor_.order(sandbox::Control::Kill);
}

}  // namespace engine
