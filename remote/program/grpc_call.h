// Blocking gRPC calls that carry encoded messages. gRPC's own headers, which are slow to compile, stay
// behind this one. Every call bears the endpoint's headers, and no wait outlasts its deadline.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "remote/program/endpoint.h"
#include "remote/program/health.h"

namespace reapi {
class Status;
}

namespace remote {

namespace rpc {
enum Code : int {
  Ok = 0,
  Cancelled = 1,
  Unknown = 2,
  InvalidArgument = 3,
  DeadlineExceeded = 4,
  NotFound = 5,
  AlreadyExists = 6,
  PermissionDenied = 7,
  ResourceExhausted = 8,
  FailedPrecondition = 9,
  Aborted = 10,
  Unimplemented = 12,
  Internal = 13,
  Unavailable = 14,
  Unauthenticated = 16,
};
}  // namespace rpc

Fault fault_of_status(const reapi::Status& status);

// A server limits the calls that one connection carries at once, and the rest wait. Calls that last as long
// as a step are therefore spread over connections of their own, where they hold up no short call.
enum class CallLength : uint8_t { Short, Long };

class GrpcChannel {
 public:
  // `metadata` is an encoded RequestMetadata, without which some servers refuse every call.
  GrpcChannel(const Endpoint& endpoint, Health& health, std::string metadata);
  ~GrpcChannel();

 private:
  friend class GrpcCall;
  struct State;
  std::unique_ptr<State> state_;
};

class GrpcCall {
 public:
  // `bytes` is about how much will travel. gRPC shows progress only in whole messages, so a large call gets
  // more time for each, and waits its turn so that it has a fair part of the line.
  GrpcCall(GrpcChannel& channel, Use use, const std::string& method, uint64_t bytes = 0,
           CallLength length = CallLength::Short);
  // Cancels a call that has not finished.
  ~GrpcCall();

  // For a call that is rightly silent for long: `check` runs after each timeout, and throws to end the wait.
  void on_silence(std::function<void()> check);

  // False if the server has ended the call.
  bool write(const std::string& message, bool is_last);
  std::optional<std::string> read();
  // Once `read` has found the end. Throws the Fault of any status but OK.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace remote
