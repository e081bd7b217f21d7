// Gives a step under Landlock Unix sockets of its own, and no way to any other.
//
// Landlock does not govern where a socket connects, and a process could change an address after the observer
// had checked it. So the broker makes each socket, keeps a descriptor of it, and binds and connects it for
// the step: to files in its writable folders, and to abstract names that only this step has. Datagram sockets
// are refused, since each message can carry an address.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "sandbox/file_broker.h"
#include "sandbox/notifications.h"

namespace sandbox {

class SocketBroker {
 public:
  // Turns a path of the step's into one that this process can open, or refuses it.
  using Resolver = std::function<Answer(std::string& path)>;

  // `refused` gets the kinds of socket that the step asked for in vain.
  SocketBroker(Notifications& notifications, const FileBroker& files, pid_t keeper,
               std::vector<std::string>& refused)
      : notifications_(notifications), files_(files), keeper_(keeper), refused_(refused) {}

  // Answers one of `socket_calls`.
  void serve(const Tracee& tracee, const Resolver& resolve);

 private:
  struct Socket {
    base::Fd fd;  // until it listens or is connected: from then on, the step's `close` must be the last
    // As the step spelt them. An abstract one starts with a zero.
    std::string name;
    std::string peer;
  };

  void create(const Tracee& tracee);
  void forget_closed();
  Answer bind(const Tracee& tracee, Socket& socket, const Resolver& resolve);
  void connect(const Tracee& tracee, Socket& socket, const Resolver& resolve);
  std::string abstract_name(const std::string& name);

  Notifications& notifications_;
  const FileBroker& files_;
  pid_t keeper_;
  std::vector<std::string>& refused_;

  std::map<std::string, Socket> sockets_;  // by what a descriptor's link says, "socket:[INODE]"
  size_t created_ = 0;
  std::map<std::string, std::string> abstract_names_;
  std::vector<std::jthread> waits_;
};

}  // namespace sandbox
