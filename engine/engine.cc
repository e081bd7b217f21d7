#include "engine/engine.h"

#include "base/path.h"
#include "cache/upkeep.h"
#include "engine/inputs.h"

namespace engine {

Engine::Engine(State& state, const Options& options, const Listener& listener)
    : state_(state),
      has_sandbox_(options.backend != sandbox::Backend::None),
      folders_(options.project),
      store_(options.cache),
      reads_(snapshot_),
      publisher_(options.outputs, store_, snapshot_),
      journal_writer_(publisher_, options.journals),
      listener_([this, listener](const Event& event) {
        const std::lock_guard lock(listener_mutex_);
        listener(event);
      }),
      executor_(graph_, store_, snapshot_, publisher_, journal_writer_, state.restore(snapshot_),
                options.backend, state.root(), listener_),
      scheduler_(graph_, executor_, options.jobs, options.keep_going, listener_) {
  if (options.distrusts_cache) executor_.distrust_cache();
}

void Engine::share(const remote::Config& sharing) {
  constexpr unsigned look_ups = 64;
  executor_.share(sharing);
  scheduler_.widen(look_ups, sharing.servers.executor_url.empty() ? 0 : sharing.jobs);
}

std::shared_ptr<const cache::Tree> Engine::tree(const Produced& folder) {
  while (true) {
    if (auto pinned = store_.pin_tree(graph_.output(folder).digest)) return pinned;
    scheduler_.build_again(folder.action);
  }
}

std::string Engine::read(const Produced& file, const base::SizeLimit& limit) {
  limit.check(file.inner.empty() ? graph_.action(file.action).label : file.inner,
              file.inner.empty() ? graph_.output(file).size : tree(file)->find(file.inner)->size);
  while (true) {
    const base::Digest output = graph_.output(file).digest;
    if (file.inner.empty()) {
      if (std::optional<std::string> bytes = store_.read_blob(output)) return std::move(*bytes);
    } else {
      const base::Digest expected = tree(file)->find(file.inner)->digest;
      std::optional<std::string> bytes = base::read_file(base::join(store_.tree_path(output), file.inner));
      if (bytes && base::Digest::of(*bytes) == expected) return std::move(*bytes);
      store_.discard_tree(output);
    }
    scheduler_.build_again(file.action);
  }
}

void Engine::publish(const std::string& path, const Input::Content& file, bool executable) {
  if (const auto* local = std::get_if<LocalFile>(&file)) {
    reads_.stamp(local->path);
    const base::FileState& source = snapshot_.look(local->path);
    const base::Digest digest = snapshot_.digest(source);
    if (publisher_.is_there(path, digest, executable)) return;
    publisher_.copy(path, local->path, digest, executable, [&] { return snapshot_.holds(source); });
  } else if (const auto* literal = std::get_if<Literal>(&file)) {
    publisher_.text(path, literal->text, executable);
  } else {
    const std::vector<Input> wanted{{path, file}};
    while (true) try {
        const std::vector<ResolvedInput> source = resolve_inputs(wanted, graph_, store_, snapshot_);
        if (publisher_.is_there(path, source[0].digest, executable)) return;
        require_inputs(source, store_);
        return publisher_.copy(path, source[0].source, source[0].digest, executable, [] { return true; });
      } catch (const Lost&) {
        scheduler_.build_again(std::get<Produced>(file).action);
      }
  }
}

std::string Engine::bring(const Input::Content& file) {
  const auto* produced = std::get_if<Produced>(&file);
  if (produced == nullptr) return path_of(file);
  require({produced->action});
  if (!produced->inner.empty()) tree(*produced);
  while (produced->inner.empty() && !store_.has_blob(graph_.output(*produced).digest))
    scheduler_.build_again(produced->action);
  return path_of(file);
}

std::string Engine::path_of(const Input::Content& file) const {
  if (const auto* local = std::get_if<LocalFile>(&file)) return local->path;
  const auto& produced = std::get<Produced>(file);
  if (!graph_.result(produced.action)) return {};
  const base::Digest output = graph_.output(produced).digest;
  return produced.inner.empty() ? store_.blob_path(output)
                                : base::join(store_.tree_path(output), produced.inner);
}

void Engine::link(const std::string& path, const Produced& folder) {
  while (!publisher_.folder(path, graph_.output(folder).digest, folder.inner))
    scheduler_.build_again(folder.action);
}

std::unique_ptr<SourceTree> Engine::open(const TreeSource& source) {
  using Kind = sandbox::Mount::Kind;
  sandbox::Mount mount{.kind = Kind::Tree};
  if (const auto* local = std::get_if<LocalTree>(&source)) {
    mount = {Kind::Local, "", local->source, local->inner, local->filter, local->visibility};
  } else if (const auto* produced = std::get_if<ProducedTree>(&source)) {
    mount = {Kind::Tree,          "", "", produced->from.inner, produced->filter, produced->visibility,
             tree(produced->from)};
  } else {
    std::vector<cache::TreeEntry> names;
    for (const auto& [path, file] : std::get<AssembledTree>(source).files) names.push_back({.path = path});
    mount.tree = std::make_shared<const cache::Tree>(std::move(names));
  }
  return std::make_unique<SourceTree>(std::move(mount), reads_);
}

void Engine::annotate(std::string context, std::vector<Product> products) {
  context_ = std::move(context);
  products_ = std::move(products);
}

void Engine::finish(std::optional<std::string> answer) {
  executor_.wind_down();
  journal_writer_.save(graph_, std::move(context_), products_);
  if (!executor_.all_recorded()) answer.reset();
  base::FileStates read = reads_.file_states();
  base::append(read, publisher_.file_states());
  base::append(read, executor_.input_file_states());
  state_.save(answer, reads_.variables(), read, executor_.records(), publisher_.staging());
  // Going below the limit makes room for many builds before the next walk over the store.
  if (store_.update_estimate()) cache::evict(store_, store_.settings().limit / 10 * 8);
}

void Engine::interrupt() {
  scheduler_.interrupt();
  executor_.order(sandbox::Control::Kill);
}

}  // namespace engine
