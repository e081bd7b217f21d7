// The storage of the Remote Execution API v2. Small blobs travel in batches; large ones, and all where the
// server has no batches, as byte streams.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "remote/program/grpc_call.h"
#include "remote/program/server.h"

namespace remote {

// The full name of a method such as "Execution/Execute".
std::string reapi_method(const std::string& name);

class GrpcServer : public Server {
 public:
  GrpcServer(Endpoint endpoint, std::chrono::milliseconds timeout, Health::Warn warn);

  std::optional<std::string> get_result(Use use, const Blob& action) override;
  void put_result(const Blob& action, const std::string& result) override;
  std::string describe(Use use) override;

  GrpcChannel& channel() { return channel_; }
  // Throws unless the server says that it can be used so. It is asked once.
  void require(Use use);
  // Throws unless the server still answers.
  void ping(Use use) { ask_capabilities(use); }

 private:
  struct Abilities {
    bool takes_results = true;
    bool executes = true;
    uint64_t batch_size = 1 << 20;  // well below gRPC's 4 MiB, which counts the whole message
  };

  std::vector<const Upload*> find_missing(Use use, const std::vector<const Upload*>& uploads) override;
  void upload(Use use, const std::vector<const Upload*>& uploads) override;
  void download(Use use, const std::vector<Download*>& downloads) override;

  std::string call_once(Use use, const std::string& method, const std::string& request, uint64_t bytes = 0);
  std::string call(Use use, const std::string& method, const std::string& request);
  Abilities ask_capabilities(Use use);
  std::string resource(const std::string& kind, const Blob& blob) const;
  void write_batch(Use use, const std::vector<const Upload*>& uploads);
  void write_stream(Use use, const Upload& upload);
  void read_batch(Use use, const std::vector<Download*>& downloads);
  void read_stream(Use use, Download& download);

  GrpcChannel channel_;
  std::once_flag asked_;
  Abilities abilities_;
  std::exception_ptr unusable_;
  std::atomic<bool> writes_batches_ = true;
  std::atomic<bool> reads_batches_ = true;
};

}  // namespace remote
