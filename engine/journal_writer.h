// Writes a build's journal. An action that is up to date keeps the invocation that the last journal had for
// it.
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

namespace engine {

// An output that the user knows by its path.
struct Product {
  std::string path;
  ActionId action{};
};

// How one action's result came about.
struct Ending {
  Event::Kind how;
  bool observed = true;
  bool depends_on_location = false;
  bool kept = true;
  std::chrono::microseconds took{0};  // if it ran
};

// Safe for several threads, until `save`.
class JournalWriter {
 public:
  // `folder` is from the project's root. If it is empty, nothing is recorded.
  JournalWriter(Publisher& publisher, std::string folder);

  // Commands are recorded with the variable's name and a short hash in place of this value.
  void conceal(const std::string& name, const std::string& value);
  // Whether an action with this result may go without a new invocation.
  bool has_invocation(const Action& action, const base::Digest& key);
  void note(const Action& action, const base::Digest& key, const PreparedView& view,
            const std::vector<ResolvedInput>& inputs, const std::vector<FileInfo>& reads,
            const Ending& ending);
  // Zero if it is not known.
  std::chrono::microseconds last_duration(const Action& action);

  void save(const Graph& graph, std::string context, const std::vector<Product>& products);

 private:
  std::vector<std::string> concealed(std::vector<std::string> words, const Action& action) const;
  uint32_t add_view(const ViewSpec& view);
  std::string_view add_links(const Action& action, const Result* result, uint32_t view);
  void keep_older(const std::vector<std::string>& last_products);

  Publisher& publisher_;
  std::string folder_;
  std::map<std::string, std::string, std::greater<>>
      secrets_;  // what stands for each; a value before its start
  std::mutex mutex_;
  Journal journal_;
  std::vector<Journal::Entry> known_;
  std::unordered_map<std::string_view, size_t> by_name_;
};

}  // namespace engine
