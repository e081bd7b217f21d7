// Records every path that a command uses, found or not, through seccomp notifications.
//
// Each path is resolved in the view. What the view lacks is refused here, so the command sees absence
// exactly as its key will. What the view has is let through, after a check that the kernel is about to
// open that very file. The observer decides what goes in a key; the back end is the security boundary.
#pragma once

#include <optional>
#include <string>
#include <unordered_set>

#include "base/file.h"
#include "sandbox/command.h"
#include "sandbox/protocol.h"
#include "sandbox/tracee.h"

namespace sandbox {

class Observer {
 public:
  // `root` is the sandbox's root, under namespaces. Elsewhere the work folder is staged below `slot`.
  Observer(View& view, const Command& command, Backend backend, std::string slot, base::Fd listener,
           base::Fd root, Observation& observation);

  // Answers one waiting call.
  void serve();

 private:
  // Nullopt lets the call go on; otherwise it returns at once with this `errno`, or with success for 0.
  using Answer = std::optional<int>;

  struct Access {
    Call::Use use;
    bool follow = true;
    bool creates = false;
    std::string real;  // the path as this process could open it, when the work folder is staged
  };

  Answer answer(const Tracee& tracee, const Call& call);
  Answer access(const Tracee& tracee, const std::string& path, const Access& how, int depth);
  Answer refuse(const Walk& walk, const Access& how);
  Answer enter_scratch(const Tracee& tracee, const Walk& walk, const Access& how, int depth);
  Answer enter_processes(const Tracee& tracee, const Walk& walk, const Access& how, int depth);
  void execute(const Tracee& tracee, const std::string& file, int depth);
  void confirm_file(const Node& file, const Access& how);
  void confirm_folder(const Node& folder, const Access& how);
  void confirm_way(const Node& node);
  base::Stamp shown(const Node& node, const Access& how) const;
  void confirm_listing(const Node& folder, const std::string& link);

  std::optional<std::string> folder_behind(const std::string& link);
  std::string to_view(std::string real);
  bool leads_to_view(std::string_view real) const;

  View& view_;
  const Command& command_;
  Backend backend_;
  std::string slot_;
  std::string stage_;
  base::Fd listener_;
  base::Fd root_;
  Observation& observation_;

  std::vector<const Node*> seen_;
  std::unordered_set<const Node*> recorded_;
  std::unordered_set<const Node*> confirmed_;
  std::unordered_set<const Node*> created_;  // outside the scratch folders, with no sandbox
  bool changed_folder_ = false;
  bool made_links_ = false;
};

}  // namespace sandbox
