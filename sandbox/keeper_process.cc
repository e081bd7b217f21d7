#include "sandbox/keeper_process.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/diagnostic.h"
#include "base/installation.h"
#include "base/path.h"
#include "base/spawn.h"
#include "sandbox/open_files.h"
#include "sandbox/tracee.h"

namespace sandbox {

KeeperProcess::KeeperProcess(Backend backend, const std::string& slot) {
  auto [socket, its_socket] = base::connected_pair();
  auto [control, its_control] = base::connected_pair();
  socket_ = std::move(socket);
  control_ = std::move(control);

  pid_ = base::spawn({.words = {base::join(base::libexec_folder(), "tenon-keeper"),
                                std::string(name_of(backend)), slot, std::to_string(usual_open_file_limit())},
                      .files = {{keeper_socket_fd, its_socket.get()}, {keeper_control_fd, its_control.get()}},
                      .own_session = true});
}

KeeperProcess::~KeeperProcess() {
  dismiss();
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

const Handshake& KeeperProcess::handshake() {
  if (!handshake_) {
    const std::optional<Message> message = receive_message(socket_.get());
    handshake_ = message ? decode_handshake(message->bytes)
                         : Handshake{.error = "its helper was killed while it set up"};
    if (handshake_->error.empty() && handshake_->observer_error.empty())
      handshake_->observer_error = why_unreadable(pid_);
  }
  return *handshake_;
}

void KeeperProcess::order(Control control) const {
  send(control_.get(), &control, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void KeeperProcess::dismiss() const {
  shutdown(socket_.get(), SHUT_RDWR);
  shutdown(control_.get(), SHUT_RDWR);
}

}  // namespace sandbox
