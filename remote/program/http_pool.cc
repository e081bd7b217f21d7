#include "remote/program/http_pool.h"

#include <algorithm>
#include <cstdio>
#include <thread>

#include "net/http.h"

namespace remote {
namespace {

constexpr uint64_t most_ignored_bytes = 1 << 16;

Fault fault_of(CURL* curl, CURLcode code, const net::ErrorBuffer& errors) {
  const std::string reason = net::describe_failure(code, errors);
  // A cache has no mirror to turn to, and may only be restarting.
  if (code == CURLE_COULDNT_CONNECT || net::is_transient_failure(curl, code))
    return {Fault::Kind::Transient, reason};
  if (code == CURLE_PEER_FAILED_VERIFICATION)
    return {Fault::Kind::Permanent, "its certificate cannot be verified: " + reason};
  return {Fault::Kind::Permanent, reason};
}

}  // namespace

struct HttpPool::Transfer {
  // Counting every byte as progress would let a trickle go on for ever.
  void count(uint64_t bytes) {
    if ((moved + bytes) / least_progress != moved / least_progress) progressed = Clock::now();
    moved += bytes;
  }

  static size_t on_data(char* data, size_t /*one*/, size_t size, void* pointer) {
    auto& self = *static_cast<Transfer*>(pointer);
    self.health->bytes_down += size;
    self.count(size);
    try {
      const bool is_wanted = self.exchange->consume && net::status_of(self.curl) == 200;
      self.has_enough =
          is_wanted ? !self.exchange->consume({data, size}) : (self.ignored += size) > most_ignored_bytes;
      return self.has_enough ? 0 : size;
    } catch (...) {
      self.exchange->failure = std::current_exception();  // it cannot pass through libcurl's frames
      return 0;
    }
  }

  static size_t on_room(char* to, size_t /*one*/, size_t size, void* pointer) {
    auto& self = *static_cast<Transfer*>(pointer);
    try {
      size = self.exchange->body->read(to, size);
      self.health->bytes_up += size;
      self.count(size);
      return size;
    } catch (...) {
      self.exchange->failure = std::current_exception();
      return CURL_READFUNC_ABORT;
    }
  }

  // For a kept connection that the server turns out to have closed.
  static int on_seek(void* pointer, curl_off_t offset, int origin) {
    if (offset != 0 || origin != SEEK_SET) return CURL_SEEKFUNC_CANTSEEK;
    static_cast<Transfer*>(pointer)->exchange->body->rewind();
    return CURL_SEEKFUNC_OK;
  }

  HttpExchange* exchange;
  Batch* batch;
  Health* health;
  CURL* curl = nullptr;
  std::list<Transfer>::iterator place;
  Clock::time_point began = Clock::now();
  Clock::time_point progressed = began;
  uint64_t moved = 0;
  uint64_t ignored = 0;
  bool has_enough = false;
  net::ErrorBuffer errors{};
};

HttpPool::HttpPool(const Endpoint& endpoint, Health& health) : endpoint_(endpoint), health_(health) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  multi_ = curl_multi_init();
  curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, static_cast<long>(reads_.free + writes_.free));
  // Waiting for a "100 Continue" would add a round trip to each upload.
  headers_ = curl_slist_append(headers_, "Expect:");
  for (const auto& [name, value] : endpoint.headers)
    headers_ = curl_slist_append(headers_, (value.empty() ? name + ";" : name + ": " + value).c_str());
  std::thread([this] { drive(); }).detach();
}

HttpPool::~HttpPool() = default;

void HttpPool::perform(Use use, std::vector<HttpExchange>& exchanges) {
  if (!endpoint_.flaw.empty()) throw Fault(Fault::Kind::Permanent, endpoint_.flaw);
  if (exchanges.empty()) return;
  Batch batch{use, exchanges.size()};
  std::unique_lock lock(mutex_);
  for (HttpExchange& exchange : exchanges) lane_of(use).waiting.push_back({&exchange, &batch});
  lock.unlock();
  curl_multi_wakeup(multi_);
  lock.lock();
  batch.finished.wait(lock, [&] { return batch.unfinished == 0; });
}

void HttpPool::configure(Transfer& transfer) {
  if (idle_handles_.empty()) idle_handles_.push_back(curl_easy_init());
  CURL* curl = transfer.curl = idle_handles_.back();
  idle_handles_.pop_back();
  const HttpExchange& exchange = *transfer.exchange;
  const std::string url = (endpoint_.is_secure ? "https://" : "http://") + endpoint_.authority +
                          endpoint_.path + exchange.path + endpoint_.query;
  net::prepare_transfer(curl, url, endpoint_.tls, transfer.errors);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_);
  // Over TLS the server may offer HTTP/2, and then one connection serves all.
  curl_easy_setopt(curl, CURLOPT_PIPEWAIT, endpoint_.is_secure ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_PRIVATE, &transfer);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Transfer::on_data);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  if (exchange.body) {
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(exchange.body->size()));
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, Transfer::on_room);
    curl_easy_setopt(curl, CURLOPT_READDATA, &transfer);
    curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, Transfer::on_seek);
    curl_easy_setopt(curl, CURLOPT_SEEKDATA, &transfer);
  } else if (!exchange.consume) {
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
  }
}

void HttpPool::admit() {
  std::vector<Waiting> admitted;
  {
    const std::lock_guard lock(mutex_);
    for (Lane* lane : {&reads_, &writes_}) {
      for (; lane->free > 0 && !lane->waiting.empty(); lane->waiting.pop_front()) {
        const Waiting next = lane->waiting.front();
        if (health_.allows(next.batch->use)) {
          admitted.push_back(next);
          --lane->free;
          continue;
        }
        next.exchange->failure = std::make_exception_ptr(Health::abandoned());
        if (--next.batch->unfinished == 0) next.batch->finished.notify_one();
      }
    }
  }
  for (const Waiting& next : admitted) {
    const auto place = running_.insert(running_.end(), Transfer{next.exchange, next.batch, &health_});
    place->place = place;
    configure(*place);
    curl_multi_add_handle(multi_, place->curl);
  }
}

void HttpPool::conclude(Transfer& transfer, int code) {
  HttpExchange& exchange = *transfer.exchange;
  exchange.status = net::status_of(transfer.curl);
  exchange.retry_after = std::min<std::chrono::seconds>(net::retry_after(transfer.curl), longest_asked_pause);
  // A server that refuses an upload may hang up before it has all been sent.
  if (code == CURLE_OK || transfer.has_enough || exchange.status >= 300) {
    health_.note_answer(transfer.batch->use, transfer.began, transfer.moved);
  } else if (!exchange.failure) {
    exchange.failure =
        std::make_exception_ptr(fault_of(transfer.curl, static_cast<CURLcode>(code), transfer.errors));
  }
  retire(transfer);
}

void HttpPool::retire(Transfer& transfer) {
  curl_multi_remove_handle(multi_, transfer.curl);
  curl_easy_reset(transfer.curl);
  idle_handles_.push_back(transfer.curl);
  Batch& batch = *transfer.batch;
  const HttpExchange* failed =
      !transfer.has_enough && transfer.exchange->failure ? transfer.exchange : nullptr;
  running_.erase(transfer.place);

  const std::lock_guard lock(mutex_);
  Lane& lane = lane_of(batch.use);
  ++lane.free;
  // The rest of its batch would each wait for the same fault in turn.
  if (failed != nullptr) {
    batch.unfinished -= std::erase_if(lane.waiting, [&](const Waiting& waiting) {
      if (waiting.batch == &batch) waiting.exchange->failure = failed->failure;
      return waiting.batch == &batch;
    });
  }
  if (--batch.unfinished == 0) batch.finished.notify_one();
}

void HttpPool::drive() {
  while (true) {
    admit();
    int count = 0;
    curl_multi_perform(multi_, &count);
    const size_t before = running_.size();
    while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
      Transfer* transfer = nullptr;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
      conclude(*transfer, message->data.result);
    }
    const Clock::time_point overdue = Clock::now() - health_.timeout();
    for (auto next = running_.begin(); next != running_.end();) {
      Transfer& transfer = *next++;
      const bool is_wanted = health_.allows(transfer.batch->use);
      if (is_wanted && transfer.progressed > overdue) continue;
      transfer.exchange->failure =
          std::make_exception_ptr(is_wanted ? health_.stalled() : Health::abandoned());
      retire(transfer);
    }
    if (running_.size() < before) continue;
    curl_multi_poll(multi_, nullptr, 0, running_.empty() ? 60'000 : static_cast<int>(poll_interval.count()),
                    nullptr);
  }
}

}  // namespace remote
