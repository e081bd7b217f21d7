#include "remote/helper_link.h"

#include <sys/socket.h>

#include <csignal>

#include "base/diagnostic.h"
#include "base/installation.h"
#include "base/path.h"
#include "base/text.h"

namespace remote {

HelperLink::~HelperLink() {
  close();
  if (!process_) return;
  process_->kill();
  reader_.join();
  // It writes into the store's scratch folder, which is about to be removed.
  process_->wait();
}

void HelperLink::spawn() {
  auto [socket, its_socket] = base::connected_pair();
  socket_ = std::move(socket);
  // What gRPC logs is not for the user, and could hold a header. In a session of its own, Ctrl-C reaches it
  // only through Tenon, and so is not taken for a crash.
  process_.emplace(base::ProcessOptions{.words = {base::join(base::libexec_folder(), "tenon-remote")},
                                        .environment = base::environment_variables(),
                                        .files = {{wire::helper_socket_fd, its_socket.get()}},
                                        .own_session = true});
}

bool HelperLink::ensure_started() {
  if (is_closed_ || process_) return !is_closed_;
  try {
    spawn();
  } catch (const base::Error& error) {
    is_closed_ = true;
    warn_(std::string("no remote server is used: ") + error.what());
    return false;
  }
  reader_ = std::thread([this] { read_replies(); });
  send(wire::Verb::Start, 0, wire::encode(handshake_));
  return true;
}

void HelperLink::send(wire::Verb verb, uint64_t id, std::string_view body) {
  const std::lock_guard lock(send_mutex_);
  // If this fails, the reader sees the end of the socket too.
  wire::send_frame(socket_.get(), base::Writer().choice(verb).number(id).bytes(), body);
}

void HelperLink::tell(wire::Verb verb, std::string_view body) {
  std::unique_lock lock(mutex_);
  if (!ensure_started()) return;
  lock.unlock();
  send(verb, 0, body);
}

std::string HelperLink::ask(wire::Verb verb, std::string_view body) {
  Waiter waiter;
  std::unique_lock lock(mutex_);
  if (!ensure_started()) return {};
  const uint64_t id = ++last_id_;
  waiters_[id] = &waiter;
  lock.unlock();
  send(verb, id, body);
  lock.lock();
  waiter.woken.wait(lock, [&] { return waiter.reply || is_closed_; });
  waiters_.erase(id);
  return std::move(waiter.reply).value_or("");
}

void HelperLink::read_replies() {
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  wire::FrameReader frames(socket_.get());
  while (const std::optional<std::string_view> frame = frames.next()) {
    base::Reader in(*frame);
    const uint64_t id = in.number();
    const RemoteTraffic traffic{in.number(), in.number(), in.flag()};
    std::string body(in.text());
    if (id == 0) warn_(body);
    const std::lock_guard lock(mutex_);
    traffic_ = traffic;
    if (const auto found = waiters_.find(id); found != waiters_.end()) {
      found->second->reply = std::move(body);
      found->second->woken.notify_one();
    }
  }
  std::unique_lock lock(mutex_);
  if (is_closed_) return;
  lock.unlock();
  warn_("no remote server is used any more: tenon-remote ended unexpectedly");
  close();
}

void HelperLink::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  if (socket_) shutdown(socket_.get(), SHUT_RDWR);
  for (const auto& [id, waiter] : waiters_) waiter->woken.notify_one();
}

bool HelperLink::has_started() const {
  const std::lock_guard lock(mutex_);
  return process_.has_value();
}

RemoteTraffic HelperLink::traffic() const {
  const std::lock_guard lock(mutex_);
  return {traffic_.down, traffic_.up, traffic_.has_lost_uploads || is_closed_};
}

}  // namespace remote
