// The process `tenon-remote`, as many threads of Tenon talk to it at once.
// It starts at the first request, and exits when its socket closes, however this process ends.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "base/file.h"
#include "base/process.h"
#include "remote/wire.h"

namespace remote {

class HelperLink {
 public:
  HelperLink(wire::Handshake handshake, std::function<void(const std::string&)> warn)
      : handshake_(std::move(handshake)), warn_(std::move(warn)) {}
  HelperLink(const HelperLink&) = delete;
  HelperLink& operator=(const HelperLink&) = delete;
  ~HelperLink();

  void tell(wire::Verb verb, std::string_view body);
  // Empty for a miss, and once the helper is gone.
  std::string ask(wire::Verb verb, std::string_view body);
  // Ends the helper, and with it every wait.
  void close();

  bool has_started() const;
  RemoteTraffic traffic() const;

 private:
  struct Waiter {
    std::condition_variable woken;
    std::optional<std::string> reply;
  };

  // With `mutex_` held. False if there is no helper to talk to.
  bool ensure_started();
  void spawn();
  void send(wire::Verb verb, uint64_t id, std::string_view body);
  void read_replies();

  wire::Handshake handshake_;
  std::function<void(const std::string&)> warn_;
  std::mutex send_mutex_;
  mutable std::mutex mutex_;
  base::Fd socket_;
  std::optional<base::Process> process_;
  std::thread reader_;
  bool is_closed_ = false;
  uint64_t last_id_ = 0;
  std::map<uint64_t, Waiter*> waiters_;
  RemoteTraffic traffic_;
};

}  // namespace remote
