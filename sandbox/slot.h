// One job slot: a folder on the store's file system, and the keeper that runs commands from it.
//
// The folder holds what is particular to one action: exact inputs, outputs and temporary files, at their
// paths in the view. Under namespaces those are mounted into the sandbox. Elsewhere the folder is the
// stage itself, and the rest of the view is linked into it.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/command.h"
#include "sandbox/keeper_process.h"
#include "sandbox/layout.h"
#include "sandbox/staging.h"

namespace sandbox {

class Slot {
 public:
  Slot(Backend backend, std::string folder);

  Backend backend() const { return backend_; }
  KeeperProcess& keeper() { return keeper_; }

  // Removes all that the last command had, and makes ready for one with this layout.
  void prepare(const Layout& layout);
  // Where a path below the work folder lies on disk: for inputs before `run`, and outputs after it.
  std::string on_disk(std::string_view path) const;
  // Returns when the last of the command's processes has ended.
  Outcome run(const Command& command, View& view, const Layout& layout, Observing observing,
              Staging& staging);

 private:
  void stage(const Layout& layout);
  Request request_for(const Command& command, const Layout& layout, Observing observing);

  Backend backend_;
  std::string folder_;
  KeeperProcess keeper_;

  uint64_t staged_id_ = 0;
  std::vector<std::string> staged_;
  std::vector<std::string> used_;  // folders that the last command may have filled
  std::set<uint64_t> kept_layouts_;
  size_t kept_placements_ = 0;
  // The slot's folders that the kept layouts hold on to. If one is removed, they must be made anew.
  std::set<std::string> held_;
  bool lost_held_folder_ = false;
};

}  // namespace sandbox
