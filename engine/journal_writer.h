// Writes a build's journal. An action that is up to date keeps its invocation from the last journal.
//
// The folder holds the newest journal, and each older one that still vouches for a product which later builds
// did not look at.
#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <vector>

#include "engine/graph.h"
#include "engine/journal.h"
#include "engine/keys.h"
#include "engine/publisher.h"
#include "engine/secrets.h"

namespace engine {

// How one action's result came about.
struct Outcome {
  Event::Kind how;
  bool observed = true;
  bool depends_on_location = false;
  bool kept = true;
  std::chrono::microseconds took{0};  // if it ran
  uint64_t peak_memory = 0;
};

// Safe for several threads, until `save`.
class JournalWriter {
 public:
  // `folder` is from the project's root. If it is empty, nothing is recorded.
  JournalWriter(Publisher& publisher, std::string folder,
                std::function<bool(std::string_view)> is_public_variable);

  // Commands are recorded with the variable's name and a short hash in place of this value.
  void conceal(const std::string& name, const std::string& value) { secrets_.add(name, value); }
  // Whether an action with this result may go without a new invocation.
  bool has_invocation(const Action& action, const base::Digest& key);
  void note(const KeyedAction& keyed, const base::Digest& key, const std::vector<FileInfo>& reads,
            const Outcome& outcome);

  LastCost last_cost(const Action& action);

  // For a build from a saved graph, before all else: the whole journal is not read. The graph knows the
  // costs. Throws base::Malformed.
  void note_only_changes();
  void remember(std::string_view name, LastCost cost);
  // When that graph has been dropped.
  void note_all();

  void save(const Graph& graph, cache::Store& store, std::string context,
            const std::vector<Product>& products);

  // In place of `save`, when only changes are noted.
  void save_changes(const Graph& graph, const std::vector<ActionId>& looked_up);

 private:
  void begin(Journal last);
  void index_entries();
  // Under the lock. It reads the last journal, if that has not been done.
  Journal::Entry* find(std::string_view name);
  Journal::Entry& entry_for(std::string_view name);
  uint32_t add_view(const ViewSpec& view, const Graph& graph, cache::Store& store);
  void add_layers(const std::string& path, const LayeredTree& tree, const Graph& graph, cache::Store& store);
  std::string_view add_links(const Action& action, const Result* result, uint32_t view);
  void keep_older(const std::vector<std::string>& last_products);

  Publisher& publisher_;
  std::string folder_;
  Secrets secrets_;
  std::mutex mutex_;
  Journal journal_;
  bool has_begun_ = false;
  bool notes_only_changes_ = false;
  std::vector<Journal::Entry> known_;
  std::unordered_map<std::string_view, size_t> by_name_;
};

}  // namespace engine
