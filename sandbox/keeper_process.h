// Tenon's end of one keeper.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "base/file.h"
#include "base/process.h"
#include "sandbox/protocol.h"

namespace sandbox {

class KeeperProcess {
 public:
  // Returns at once; the keeper sets itself up meanwhile.
  KeeperProcess(Backend backend, const std::string& slot);
  KeeperProcess(const KeeperProcess&) = delete;
  KeeperProcess& operator=(const KeeperProcess&) = delete;
  // Waits for the keeper, and so for all that it started.
  ~KeeperProcess();

  const Handshake& handshake();
  pid_t id() const { return process_->id(); }
  int socket() const { return socket_.get(); }
  // Safe from any thread.
  void order(Control control) const;
  // Lets the keeper end while others do.
  void dismiss() const;

 private:
  std::optional<base::Process> process_;
  base::Fd socket_;
  base::Fd control_;
  std::optional<Handshake> handshake_;
};

}  // namespace sandbox
