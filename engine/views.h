// Turns what an action declares that it may read into a view, once for all the actions that share it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "cache/store.h"
#include "engine/graph.h"
#include "remote/input_root.h"
#include "sandbox/layout.h"

namespace engine {

// A part of a first key, under the name that `why` gives it.
struct Setting {
  std::string name;
  std::vector<std::string> values;
};

// Views that are alike, or differ only in their staged mounts, have one layout, which a keeper then mounts
// once.
struct SharedLayouts {
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<const sandbox::Layout> layout;
  };

  std::mutex mutex;
  std::map<base::Digest, Entry> by_mounts;
};

class PreparedView {
 public:
  // The producers have their results. `unconfined` shows the whole machine, as the lack of a sandbox does.
  PreparedView(const Action& action, const Graph& graph, cache::Store& store, base::Snapshot& snapshot,
               bool unconfined, std::shared_ptr<SharedLayouts> layouts);

  sandbox::View& view() { return *view_; }
  // Where the trees appear, and which tools they hold. That is the same on every machine, and enters the
  // first key.
  const std::vector<Setting>& settings() const { return settings_; }
  const base::Digest& settings_digest() const { return settings_digest_; }
  // A hash of where the trees come from on this machine. While that and the files stay the same, so does all
  // that an action reads.
  const base::Digest& origin() const { return origin_; }

  // Puts on disk what a local run needs. Throws Lost.
  const sandbox::Layout& layout();
  // What an executor gets in its place.
  const remote::InputRoot& input_root(remote::InputRootBuilder& builder);
  // Hashes the checkouts of tree objects and removes those that were changed. Throws Lost.
  void check_trees();

 private:
  struct Checkout {
    std::shared_ptr<const cache::Tree> tree;
    const ProducedTree* produced = nullptr;
    const AssembledTree* assembled = nullptr;
  };

  sandbox::Mount resolve(const ViewMount& mount);
  sandbox::Mount resolve(const std::string& path, const ProducedTree& produced);
  sandbox::Mount resolve(const std::string& path, const LayeredTree& layered);
  void assemble(const AssembledTree& assembled);

  const Graph& graph_;
  cache::Store& store_;
  std::string start_;
  std::optional<sandbox::View> view_;
  std::vector<Setting> settings_;
  base::Digest settings_digest_;
  base::Digest origin_;
  std::vector<Checkout> checkouts_;
  std::vector<const LayeredTree*> layered_;
  std::shared_ptr<SharedLayouts> layouts_;
  base::Digest layout_key_;
  std::mutex mutex_;
  std::shared_ptr<const sandbox::Layout> layout_;
  std::optional<remote::InputRoot> input_root_;
};

// Safe for several threads.
class Views {
 public:
  Views(const Graph& graph, cache::Store& store, base::Snapshot& snapshot, bool unconfined)
      : graph_(graph), store_(store), snapshot_(snapshot), unconfined_(unconfined) {}

  base::Snapshot& snapshot() const { return snapshot_; }

  std::shared_ptr<PreparedView> of(const Action& action);
  // After a producer ran again, or the disk was not as a view said.
  void forget();

 private:
  void clear();

  const Graph& graph_;
  cache::Store& store_;
  base::Snapshot& snapshot_;
  bool unconfined_;
  std::mutex mutex_;
  uint64_t generation_ = 0;  // the snapshot's
  uint64_t times_cleared_ = 0;
  std::map<const ViewSpec*, std::shared_ptr<PreparedView>> prepared_;
  std::shared_ptr<SharedLayouts> layouts_ = std::make_shared<SharedLayouts>();
};

}  // namespace engine
