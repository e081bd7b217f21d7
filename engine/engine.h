// One build. The caller adds actions and dynamic nodes, and asks for goals; dynamic nodes add more while the
// build runs. One thread drives the build. Others may call only `interrupt`, `pause` and `resume`.
#pragma once

#include <functional>
#include <memory>

#include "cache/store.h"
#include "engine/dynamic.h"
#include "engine/events.h"
#include "engine/graph.h"
#include "engine/journal.h"
#include "engine/publisher.h"
#include "engine/source_tree.h"
#include "remote/config.h"
#include "sandbox/protocol.h"

namespace engine {

class Runner;

struct Options {
  cache::Settings cache;
  Folders project;
  Folders outputs;       // where outputs are published; `project`, except in `verify`'s second build
  std::string journals;  // the journals' folder, among the outputs; empty for none
  std::optional<sandbox::Backend> backend;
  unsigned jobs = 1;
  bool keep_going = false;
  bool distrusts_cache = false;  // see Executor
  // Whether the journal may hold the value of an action's variable of this name, and not only its hash.
  std::function<bool(std::string_view name)> is_public_variable;
  // What runs actions on this machine, if not the sandbox.
  std::function<std::unique_ptr<Runner>(cache::Store&)> make_runner;
  std::optional<uint64_t>
      memory;  // bytes for the actions that are weighed by it, if not most of what is free
};

// Thrown by a build that `Engine::interrupt` cut short.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

class Engine {
 public:
  Engine(State& state, const Options& options, const Listener& listener);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  const std::string& root() const { return folders_.root; }
  const Folders& folders() const { return folders_; }
  const std::string& cache_folder() const { return store_.settings().folder; }
  // Without a sandbox, actions see all of this machine.
  bool has_sandbox() const { return has_sandbox_; }
  Reads& reads() { return reads_; }
  Publisher& publisher() { return publisher_; }
  // Planning must read results through the functions below, which note that it did.
  const Graph& graph() const { return graph_; }

  // Before the first goal: results are shared with other machines. Only the first call counts.
  void connect(const remote::Config& config);
  // Waits for the uploads, and says what was moved.
  remote::RemoteTraffic disconnect();

  // See Scheduler.
  ActionId add(Action action);
  DynamicId add_dynamic(NodeIds after, std::function<void()> function);
  void request(NodeId goal);
  bool build(const NodeIds& goals);

  // A dynamic node whose function returns a value.
  template <class Function, class Value = std::invoke_result_t<Function>>
  Future<Value> defer(NodeIds after, Function function) {
    auto value = std::make_shared<std::optional<Value>>();
    return {add_dynamic(std::move(after),
                        [value, function = std::move(function)] { value->emplace(function()); }),
            value};
  }

  // These are for the functions of dynamic nodes. They never build: they throw NotReady for what is not
  // built, and Lost for what the store has lost or damaged.
  void require(const NodeIds& nodes);
  std::shared_ptr<const Result> result(ActionId id);
  std::shared_ptr<const cache::Tree> tree(const Produced& folder);
  std::string read(const Produced& file, const base::SizeLimit& limit = {});
  // The paths that an action used, found or not. None if the store no longer has the record.
  std::vector<std::string> paths_used_by(ActionId id);
  // Where a file lies on this machine.
  std::string locate(const Input::Content& file);
  // Of an assembled tree, only the names are known.
  std::unique_ptr<SourceTree> open(const TreeSource& source);
  // Puts a copy at a path of the project.
  void publish(const std::string& path, const Input::Content& file, bool executable = false);
  // Puts a link to the folder at a path of the project.
  void link(const std::string& path, const Produced& folder);

  // Where to look at a file, which may be gone from the store. It counts as read by planning.
  std::string path_of(const Input::Content& file);

  // The same for a message, which no plan rests on.
  std::string blob_path(const Produced& file) const { return store_.blob_path(graph_.output(file).digest); }

  // Keeps a variable's value, which may be a secret, out of the journal.
  void conceal(const std::string& name, const std::string& value);
  // For the journal: what the caller wants kept, and the outputs that it will be asked about.
  void annotate(std::string context, std::vector<Product> products);

  // A good build may save its graph, before `finish`; see engine/saved_graph.h. The summary and the notes are
  // the caller's.
  void save_graph(std::string_view summary, const std::function<std::string(ActionId)>& note_of);

  struct LoadedGraph {
    std::string_view summary;
    size_t size = 0;
  };
  // In place of planning. Nullopt if there is no saved graph, or planning might now give another. With
  // `ignores_comments`, a file that was read by Reads::commented_text may have other comments.
  std::optional<LoadedGraph> load_graph(const std::vector<const InputDiscovery*>& discoveries,
                                        bool ignores_comments);
  std::string_view saved_note(ActionId id) const;
  // Whether the action is looked up in this build. All others keep their results, and have no events.
  bool is_affected(ActionId id) const;
  // False if an action failed, or gave planning something else to read. The graph is then empty again, and
  // the caller plans. What ran keeps its result or its failure.
  bool build_loaded_graph();

  // Writes the journal and the state file, and keeps the store within its limit. While nothing changes, the
  // same request gets `answer` without a build.
  void finish(std::optional<std::string> answer);

  // Before the first goal: readies a sandbox, if an action is likely to run. It starts a thread.
  void warm_up();

  void interrupt();
  void pause();
  void resume();

 private:
  // The scheduler, the executor and what they work with.
  struct Internals;

  void note_planning_read(ActionId id);
  bool build_in_waves();

  State& state_;
  bool has_sandbox_;
  Folders folders_;
  cache::Store store_;
  base::Snapshot snapshot_;
  Graph graph_;
  Reads reads_;
  Publisher publisher_;
  std::string context_;
  std::vector<Product> products_;
  std::unique_ptr<Internals> internals_;
};

}  // namespace engine
