// One server's action results and blobs, whichever protocol it speaks.
// Every method blocks, is safe from many threads, and throws a Fault once retrying has not helped.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "remote/claims.h"
#include "remote/program/blobs.h"
#include "remote/program/endpoint.h"
#include "remote/program/health.h"

namespace remote {

// The most that is held in memory of a result, a log or the listing of a folder.
constexpr uint64_t largest_message = 64 << 20;

class Server {
 public:
  // Gets the files to be sent that are not on this machine, and brings them from elsewhere if it can.
  using Lender = std::function<void(std::vector<Download>&)>;

  Server(Endpoint endpoint, std::chrono::milliseconds timeout, Health::Warn warn);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  virtual ~Server() = default;

  const Endpoint& endpoint() const { return endpoint_; }
  Health& health() { return health_; }
  void borrow_from(Lender lender, std::string scratch);

  // Results are encoded ActionResults.
  virtual std::optional<std::string> get_result(Use use, const Blob& action) = 0;
  virtual void put_result(const Blob& action, const std::string& result) = 0;
  // Throws if the latest misses turn out to have been refusals.
  virtual void confirm_misses(Use /*use*/) {}
  // A few words on a server that works.
  virtual std::string describe(Use use) = 0;

  bool has_files(Use use, const std::vector<RemoteFile>& files);
  // Sees to it that the server holds the blobs. Each is checked and sent once, whoever else needs it.
  void send(Use use, const std::vector<const Upload*>& uploads);
  // Tries those that are not here yet.
  void receive(Use use, std::vector<Download>& downloads);
  std::string read_blob(Use use, const Blob& blob);

  // For when the server has evicted something. Each call starts a new era, which callers can compare.
  void forget_blobs();
  uint64_t era() const { return era_; }

 protected:
  // False where asking for the blob costs as much as sending it.
  virtual bool is_worth_asking_for(const Upload& /*upload*/) const { return true; }
  virtual std::vector<const Upload*> find_missing(Use use, const std::vector<const Upload*>& uploads) = 0;
  virtual void upload(Use use, const std::vector<const Upload*>& uploads) = 0;
  virtual void download(Use use, const std::vector<Download*>& downloads) = 0;

 private:
  void send_claimed(Use use, std::vector<const Upload*> uploads);

  Endpoint endpoint_;
  Health health_;
  Lender lender_;
  std::string scratch_;
  Claims sent_;
  std::atomic<uint64_t> era_ = 1;
  std::mutex mutex_;
  std::set<base::Digest> damaged_;  // sent again even though the server says that it has them
};

// Says what was wrong with a download that is not here.
Fault fault_of(const Download& download);

}  // namespace remote
