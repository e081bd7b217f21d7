// Many HTTP exchanges with one server at once, on connections that are kept. One thread drives them all.
// No redirect is followed, so the endpoint's credentials reach no other host.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/http.h"
#include "remote/program/blobs.h"
#include "remote/program/endpoint.h"
#include "remote/program/health.h"

namespace remote {

struct HttpExchange {
  std::string path;                  // below the endpoint's
  std::optional<UploadReader> body;  // makes it a PUT
  // Makes it a GET, and takes the body of a 200. Returning false ends the exchange without a failure.
  std::function<bool(std::string_view)> consume;

  long status = 0;
  std::chrono::seconds retry_after{0};
  std::exception_ptr failure;  // if there is no whole answer
};

// Its thread ends with the process, so a pool is never destroyed.
class HttpPool {
 public:
  HttpPool(const Endpoint& endpoint, Health& health);
  ~HttpPool();

  // Returns when each has a status or a failure.
  void perform(Use use, std::vector<HttpExchange>& exchanges);

 private:
  struct Batch {
    Use use;
    size_t unfinished;
    std::condition_variable finished;
  };
  struct Waiting {
    HttpExchange* exchange;
    Batch* batch;
  };
  // Uploads have their own, so that they never keep a lookup waiting.
  struct Lane {
    size_t free;
    std::deque<Waiting> waiting;
  };
  struct Transfer;

  Lane& lane_of(Use use) { return use == Use::Write ? writes_ : reads_; }
  [[noreturn]] void drive();
  void admit();
  void configure(Transfer& transfer);
  void conclude(Transfer& transfer, int code);
  void retire(Transfer& transfer);

  const Endpoint& endpoint_;
  Health& health_;
  void* multi_;
  curl_slist* headers_ = nullptr;
  std::list<Transfer> running_;
  std::vector<void*> idle_handles_;
  std::mutex mutex_;  // for the lanes and the batches
  Lane reads_{64};
  Lane writes_{32};
};

}  // namespace remote
