#include "engine/engine.h"

#include <fmt/core.h>

#include <unordered_set>

#include "base/path.h"
#include "cache/upkeep.h"
#include "engine/inputs.h"
#include "engine/internals.h"
#include "engine/local_runner.h"

namespace engine {

Engine::Internals::Internals(Engine& engine, const Options& options, const Listener& listener)
    : graph_path(options.journals.empty() ? "" : base::join(options.journals, "graph")),
      is_public_variable(options.is_public_variable),
      events(listener),
      journal(engine.publisher_, options.journals, options.is_public_variable),
      views(engine.graph_, engine.store_, engine.snapshot_, !engine.has_sandbox_),
      results(
          engine.store_, engine.publisher_, journal, engine.state_,
          fmt::format("{}:{}", options.backend ? name_of(*options.backend) : "auto", engine.state_.root())),
      runner(options.make_runner ? options.make_runner(engine.store_)
                                 : std::make_unique<LocalRunner>(options.backend, engine.state_.root(),
                                                                 engine.store_, engine.publisher_, events)),
      executor(engine.graph_, engine.store_, views, results, *runner, events, options.distrusts_cache),
      scheduler(engine.graph_, executor, events, options.jobs, options.keep_going, options.memory) {}

Engine::Engine(State& state, const Options& options, const Listener& listener)
    : state_(state),
      has_sandbox_(options.backend != sandbox::Backend::None),
      folders_(options.project),
      store_(options.cache),
      reads_(snapshot_),
      publisher_(options.outputs, store_, snapshot_),
      internals_(std::make_unique<Internals>(*this, options, listener)) {
  state_.open(snapshot_);
  if (options.distrusts_cache) return;
  const auto find = [this](const base::Digest& key) {
    return base::Digest::from_hex(store_.read_record(key).value_or(""));
  };
  const auto keep = [this](const base::Digest& key, const base::Digest& digest) {
    try {
      store_.put_record(key, digest.hex());
    } catch (const base::Error&) {
      // A cache that is full or read-only still serves what it has.
      return;
    }
  };
  snapshot_.remember_in({find, keep});
}

Engine::~Engine() = default;

void Engine::connect(const remote::Config& config) {
  constexpr unsigned look_ups = 64;
  // What runs unconfined has keys of its own, which no other machine should ever see.
  if (!has_sandbox_ || internals_->remote) return;
  RemoteSession& remote = internals_->remote.emplace(config, store_, internals_->events);
  internals_->results.set_remote(remote.cache, config.uploads);
  internals_->executor.set_remote(remote);
  internals_->scheduler.set_remote_limits(look_ups, remote.has_executor() ? config.jobs : 0);
}

remote::RemoteTraffic Engine::disconnect() {
  if (!internals_->remote) return {};
  internals_->remote->cache.finish();
  internals_->events.deliver();
  return internals_->remote->client.traffic();
}

ActionId Engine::add(Action action) { return internals_->scheduler.add(std::move(action)); }

DynamicId Engine::add_dynamic(NodeIds after, std::function<void()> function) {
  return internals_->scheduler.add(std::move(after), std::move(function));
}

void Engine::request(NodeId goal) { internals_->scheduler.request(goal); }

bool Engine::build(const NodeIds& goals) { return internals_->scheduler.build(goals); }

void Engine::require(const NodeIds& nodes) {
  NodeIds missing;
  for (const NodeId node : nodes) {
    if (!internals_->scheduler.is_done(node)) missing.push_back(node);
  }
  if (!missing.empty()) throw NotReady(std::move(missing));
}

std::shared_ptr<const Result> Engine::result(ActionId id) {
  std::shared_ptr<const Result> result = graph_.result(id);
  if (!result) throw NotReady({id});
  note_planning_read(id);
  return result;
}

void Engine::note_planning_read(ActionId id) {
  const std::lock_guard lock(internals_->planning_mutex);
  internals_->read_by_planning.insert(id);
}

std::shared_ptr<const cache::Tree> Engine::tree(const Produced& folder) {
  if (auto pinned = store_.pin_tree(result(folder.action)->outputs.at(folder.output).digest)) return pinned;
  throw Lost({folder.action});
}

std::vector<std::string> Engine::paths_used_by(ActionId id) {
  const std::optional<std::string> bytes = store_.read_blob(result(id)->path_set);
  std::vector<std::string> paths;
  for (PathUse& use : bytes ? PathSet::decode(*bytes).paths : std::vector<PathUse>())
    paths.push_back(std::move(use.path));
  return paths;
}

std::string Engine::read(const Produced& file, const base::SizeLimit& limit) {
  const OutputFile output = result(file.action)->outputs.at(file.output);
  if (file.inner.empty()) {
    limit.check(graph_.action(file.action).label, output.size);
    if (std::optional<std::string> bytes = store_.read_blob(output.digest)) return std::move(*bytes);
  } else {
    const cache::TreeEntry entry = *tree(file)->find(file.inner);
    limit.check(file.inner, entry.size);
    std::optional<std::string> bytes =
        base::read_file(base::join(store_.tree_path(output.digest), file.inner));
    if (bytes && base::Digest::of(*bytes) == entry.digest) return std::move(*bytes);
    store_.discard_tree(output.digest);
  }
  throw Lost({file.action});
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
    require({std::get<Produced>(file).action});
    internals_->copies.push_back({path, std::get<Produced>(file), executable});
    const std::vector<ResolvedInput> source = resolve_inputs(wanted, graph_, store_, snapshot_);
    if (publisher_.is_there(path, source[0].digest, executable)) return;
    require_inputs(source, store_);
    publisher_.copy(path, source[0].source, source[0].digest, executable, [] { return true; });
  }
}

std::string Engine::locate(const Input::Content& file) {
  if (const auto* produced = std::get_if<Produced>(&file)) {
    if (!produced->inner.empty()) {
      tree(*produced);
    } else if (!store_.has_blob(result(produced->action)->outputs.at(produced->output).digest)) {
      throw Lost({produced->action});
    }
  }
  return path_of(file);
}

std::string Engine::path_of(const Input::Content& file) {
  if (const auto* local = std::get_if<LocalFile>(&file)) {
    reads_.stamp(local->path);
    return local->path;
  }
  const auto& produced = std::get<Produced>(file);
  note_planning_read(produced.action);
  if (!graph_.result(produced.action)) return {};
  const base::Digest output = graph_.output(produced).digest;
  return produced.inner.empty() ? store_.blob_path(output)
                                : base::join(store_.tree_path(output), produced.inner);
}

void Engine::link(const std::string& path, const Produced& folder) {
  if (!publisher_.folder(path, tree(folder)->digest(), folder.inner)) throw Lost({folder.action});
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

void Engine::conceal(const std::string& name, const std::string& value) {
  internals_->has_secrets = true;
  internals_->journal.conceal(name, value);
}

void Engine::finish(std::optional<std::string> answer) {
  internals_->runner->wind_down();
  const Internals::Loaded* loaded = internals_->loaded.get();
  if (loaded == nullptr) internals_->journal.save(graph_, store_, std::move(context_), products_);
  // A build from a saved graph that was interrupted before its last link leaves the journal as it was, since
  // that still describes the programs in out/.
  const auto has_ended = [&](ActionId id) { return graph_.result(id) || loaded->tests.contains(id); };
  if (loaded != nullptr && std::ranges::all_of(loaded->affected, has_ended))
    internals_->journal.save_changes(graph_, loaded->affected);
  if (!internals_->results.all_recorded()) answer.reset();
  PlanReads& read = reads_.all();
  // A saved graph came with the stamps of outputs that this build may have replaced.
  std::unordered_set<std::string_view> published;
  for (const base::FileState* file : publisher_.file_states()) published.insert(file->path);
  if (loaded != nullptr)
    std::erase_if(read.whole, [&](const base::FileState* file) { return published.contains(file->path); });
  base::append(read.whole, publisher_.file_states());
  base::append(read.whole, internals_->executor.unrecorded_files());
  state_.save(answer, answer && (loaded != nullptr || internals_->has_saved_graph), reads_.variables(), read,
              internals_->results.records(), publisher_.staging());
  // Going below the limit makes room for many builds before the next walk over the store.
  if (store_.update_estimate()) cache::evict(store_, store_.settings().limit / 10 * 8);
}

// An action whose files have changed will most likely run.
void Engine::warm_up() {
  if (state_.has_outdated_record()) internals_->runner->warm_up();
}

void Engine::interrupt() {
  internals_->scheduler.interrupt();
  internals_->executor.control(sandbox::Control::Kill);
}

void Engine::pause() { internals_->executor.control(sandbox::Control::Pause); }

void Engine::resume() { internals_->executor.control(sandbox::Control::Resume); }

}  // namespace engine
