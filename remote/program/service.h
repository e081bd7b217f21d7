// Carries out Tenon's requests on the cache and the executor. Every Fault is caught here: it counts against
// its server's Health, and the request becomes a miss.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "remote/program/executor.h"
#include "remote/wire.h"

namespace remote {

class Service {
 public:
  Service(const wire::Handshake& handshake, const Health::Warn& warn);

  std::optional<RemoteEntry> get(const base::Digest& key);
  void put(const base::Digest& key, const RemoteEntry& entry);
  bool has_files(const std::vector<RemoteFile>& files);
  void fetch(std::vector<Download>& downloads);
  std::optional<RemoteOutcome> execute(const RemoteCommand& command,
                                       const std::vector<std::shared_ptr<InputList>>& inputs);
  // After the last lookup and upload.
  void finish();
  std::vector<RemoteCheck> check();
  RemoteTraffic traffic() const;

 private:
  // The two are one object where one server does both jobs, so that it warns once and gets each blob once.
  std::shared_ptr<Server> cache_;
  std::shared_ptr<GrpcServer> executor_server_;
  std::optional<ExecutionService> executor_;
  std::atomic<bool> has_lost_uploads_ = false;
  std::mutex mutex_;
  std::set<base::Digest> made_by_executor_;
};

}  // namespace remote
