// One build: the caller adds actions and asks for results, in as many rounds as it needs.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/store.h"
#include "engine/events.h"
#include "engine/graph.h"
#include "engine/publisher.h"
#include "engine/scheduler.h"
#include "engine/source_tree.h"

namespace engine {

struct Options {
  cache::Settings cache;
  Folders project;
  Folders outputs;       // where outputs are put, which for all but a second build is the same
  std::string journals;  // the folder for them, among the outputs; empty for none
  std::optional<sandbox::Backend> backend;
  unsigned jobs = 1;
  bool keep_going = false;
  bool distrusts_cache = false;  // see Executor
};

class Engine {
 public:
  Engine(State& state, const Options& options, const Listener& listener);

  const std::string& root() const { return folders_.root; }
  const Folders& folders() const { return folders_; }
  const std::string& cache_folder() const { return store_.settings().folder; }
  // Otherwise steps see all of this machine.
  bool has_sandbox() const { return has_sandbox_; }
  Reads& reads() { return reads_; }
  Publisher& publisher() { return publisher_; }
  const Graph& graph() const { return graph_; }

  // Between rounds, once: from now on, results are shared with other machines.
  void share(const remote::Config& sharing);
  // Waits for the uploads, and says what was moved.
  remote::RemoteTraffic finish_sharing() { return executor_.finish_sharing(); }

  ActionId add(Action action) { return graph_.add(std::move(action)); }
  // One round. See Scheduler::build.
  bool build(const std::vector<ActionId>& goals) { return scheduler_.build(goals); }
  // The same, for a round that planning cannot do without. Throws StepFailed.
  void require(const std::vector<ActionId>& goals) {
    if (!build(goals)) throw StepFailed();
  }

  // These take what has been built, and build it again if the store has lost or damaged it.
  std::shared_ptr<const cache::Tree> tree(const Produced& folder);
  std::string read(const Produced& file, const base::SizeLimit& limit = {});
  // Puts a copy at a path of the project.
  void publish(const std::string& path, const Input::Content& file, bool executable = false);
  // Builds the file if it is to be built, and says where it lies.
  std::string bring(const Input::Content& file);
  // Where to look at a file, when a wrong answer can cost no more than a wrong message. From any thread.
  std::string path_of(const Input::Content& file) const;
  // Puts a link to the folder at a path of the project.
  void link(const std::string& path, const Produced& folder);
  // A produced tree must have been built. Of an assembled one, only the names are known.
  std::unique_ptr<SourceTree> open(const TreeSource& source);

  // Between rounds: keeps a variable's value, which may be a secret, out of the journal.
  void conceal(const std::string& name, const std::string& value) { journal_writer_.conceal(name, value); }
  // For the journal: what the caller wants kept, and the outputs that it will be asked about.
  void annotate(std::string context, std::vector<Product> products);
  // Writes the journal and the state file, and keeps the store within its limit. While nothing changes, the
  // same request gets `answer` without a build.
  void finish(std::optional<std::string> answer);

  // Before the first round: readies a sandbox, if a step is likely to run. It starts a thread.
  void warm_up() { executor_.warm_up(); }

  // From any thread.
  void interrupt();
  void pause() { executor_.order(sandbox::Control::Pause); }
  void resume() { executor_.order(sandbox::Control::Resume); }

 private:
  State& state_;
  bool has_sandbox_;
  Folders folders_;
  cache::Store store_;
  base::Snapshot snapshot_;
  Graph graph_;
  Reads reads_;
  Publisher publisher_;
  JournalWriter journal_writer_;
  std::string context_;
  std::vector<Product> products_;
  std::mutex listener_mutex_;
  Listener listener_;
  Executor executor_;
  Scheduler scheduler_;
};

}  // namespace engine
