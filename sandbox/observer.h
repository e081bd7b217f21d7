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
#include "sandbox/file_broker.h"
#include "sandbox/protocol.h"
#include "sandbox/signal_guard.h"
#include "sandbox/socket_broker.h"
#include "sandbox/staging.h"

namespace sandbox {

// Where one command runs.
struct Confinement {
  Backend backend = Backend::Namespaces;
  Observing observing = Observing::WithTracer;
  int landlock_version = 0;
  std::string slot;  // without namespaces, the work folder is staged below it
  pid_t keeper = 0;
  base::Fd listener;
  base::Fd root;  // the sandbox's, under namespaces
};

class Observer {
 public:
  Observer(View& view, const Command& command, Confinement confinement, Staging& staging,
           Observation& observation);

  // Answers one waiting call.
  void serve();
  // When the command has ended.
  void finish();

 private:
  // How much of a staged folder a call must find on disk.
  enum class Reach : uint8_t { Name, Entries, Subtree };

  struct Access {
    Call::Use use;
    bool follow = true;
    bool creates = false;
    std::string real;  // the path as this process could open it, when the work folder is staged
    Staging::Need need = Staging::Need::Content;
    Reach reach = Reach::Name;
  };

  void serve_paths(const Tracee& tracee);
  void serve_socket(const Tracee& tracee);
  void serve_working_folder(const Tracee& tracee);
  Answer answer(const Tracee& tracee, const Call& call, const std::string& path);
  Answer access(const Tracee& tracee, const std::string& path, const Access& how, int depth);
  Answer access_absolute(const Tracee& tracee, const std::string& path, Access how, int depth);
  Answer follow_link(const Tracee& tracee, const std::string& folder, const std::string& target,
                     const Access& how, int depth);
  void record(const Node& node, Staging::Need need);
  void pass_stage_link(const Node& node, const Access& how);
  Answer redirect(const Tracee& tracee, const Walk& walk, const Access& how, int depth);
  Answer refuse(const Walk& walk, const Access& how);
  Answer enter_scratch(const Tracee& tracee, const Walk& walk, const Access& how, int depth);
  Answer enter_processes(const Tracee& tracee, const Walk& walk, const Access& how, int depth);
  void execute(const Tracee& tracee, const std::string& file, int depth);
  void confirm_file(const Node& file, const Access& how);
  void confirm_folder(const Node& folder, const Access& how);
  void confirm_way(const Node& node);
  base::Stamp shown(const Node& node, const Access& how) const;
  void confirm_listing(const Node& folder, const std::string& link);

  // In observer_staged.cc.
  static void add_needs(const Call& call, uint64_t open_flags, Access& how);
  Answer enter_staged(const Tracee& tracee, const Walk& walk, const Access& how, int depth);
  void stage(const Node& node, Staging::Need need, Reach reach);

  std::optional<std::string> folder_behind(const std::string& link);
  std::string to_view(std::string real);
  bool leads_to_view(std::string_view real) const;

  View& view_;
  const Command& command_;
  Backend backend_;
  std::string slot_;
  std::string stage_;
  base::Fd root_;
  Observing observing_;
  bool moves_files_;
  Staging& staging_;
  Observation& observation_;

  Notifications notifications_;
  Tracer tracer_;
  SignalGuard signals_;
  FileBroker files_;
  SocketBroker sockets_;

  std::vector<const Node*> seen_;
  std::string redirected_;    // what the kernel must be given in place of the path that was just resolved
  std::string staged_place_;  // where that path lies on the stage, if it is in a staged mount
  std::unordered_set<const Node*> recorded_;
  std::unordered_set<const Node*> probed_;
  std::unordered_set<const Node*> confirmed_;
  std::unordered_set<const Node*> created_;  // outside the scratch folders, with no sandbox
  pid_t first_process_ = 0;
  bool ignores_sizes_ = false;  // the caller at hand
  bool changed_folder_ = false;
  bool made_links_ = false;
};

}  // namespace sandbox
