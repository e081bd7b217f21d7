#include "sandbox/keeper_process.h"

#include <sys/socket.h>

#include "base/diagnostic.h"
#include "base/installation.h"
#include "base/path.h"
#include "sandbox/open_files.h"
#include "sandbox/tracee.h"

namespace sandbox {

KeeperProcess::KeeperProcess(Backend backend, const std::string& slot) {
  auto [socket, its_socket] = base::connected_pair();
  auto [control, its_control] = base::connected_pair();
  socket_ = std::move(socket);
  control_ = std::move(control);

  process_.emplace(base::ProcessOptions{
      .words = {base::join(base::libexec_folder(), "tenon-keeper"), std::string(name_of(backend)), slot,
                std::to_string(usual_open_file_limit())},
      .files = {{keeper_socket_fd, its_socket.get()}, {keeper_control_fd, its_control.get()}},
      .own_session = true});
}

KeeperProcess::~KeeperProcess() {
  dismiss();
  process_->wait();
}

const Handshake& KeeperProcess::handshake() {
  if (!handshake_) {
    const std::optional<Message> message = receive_message(socket_.get());
    handshake_ = message ? decode_handshake(message->bytes)
                         : Handshake{.error = "its helper was killed while it set up"};
    if (handshake_->error.empty() && handshake_->observer_error.empty())
      handshake_->observer_error = why_unreadable(id());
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
