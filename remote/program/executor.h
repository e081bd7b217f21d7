// Runs commands on a server of the Remote Execution API v2.
//
// A running action is silent, so its wait is bounded in other ways: the server must go on answering other
// calls, its queue must move, and the action must end within its timeout or a generous limit.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "remote/program/grpc_server.h"
#include "remote/program/input_tree.h"

namespace reapi {
class ExecuteResponse;
}

namespace remote {

class ExecutionService {
 public:
  ExecutionService(GrpcServer& server, std::vector<std::pair<std::string, std::string>> platform);

  RemoteOutcome run(const RemoteCommand& command, const std::vector<std::shared_ptr<InputList>>& inputs);

 private:
  struct Operation;

  std::optional<RemoteOutcome> look_up(const RemoteCommand& command, const Blob& action);
  reapi::ExecuteResponse execute(const RemoteCommand& command, const Blob& action);
  // Both return once the operation is done. The second makes one call.
  void complete(Operation& operation, const std::string& request);
  void follow(Operation& operation, const std::string& method, const std::string& request);
  // Follows an operation whose stream broke. False if there is none, or the server has forgotten it.
  bool rejoin(Operation& operation);
  void check_time(const Operation& operation);
  void check_on(const Operation& operation);

  GrpcServer& server_;
  std::vector<std::pair<std::string, std::string>> platform_;
  std::atomic<Clock::time_point> last_done_{};
  std::atomic<Clock::time_point> last_ping_{};
};

}  // namespace remote
