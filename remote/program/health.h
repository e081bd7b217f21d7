// Decides how long a server is waited for, when it is tried again, and when it is given up.
//
// A server costs one warning at most, and its faults a bounded time: a transfer that moves less than
// `least_progress` within the timeout has stalled, and all the time spent on stalls, slow answers and
// pauses between attempts comes out of one allowance.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace remote {

using Clock = std::chrono::steady_clock;

constexpr uint64_t least_progress = 16 << 10;
// How often a wait checks whether it is still wanted.
constexpr std::chrono::milliseconds poll_interval{100};
// A server may ask for any pause, but a clock cannot count that far.
constexpr std::chrono::seconds longest_asked_pause = std::chrono::days(7);

// Each is given up by itself: a cache that refuses writes is still read.
enum class Use : uint8_t { Read, Write, Execute };

struct Fault : std::exception {
  enum class Kind : uint8_t {
    Transient,  // worth another attempt
    Stalled,
    Permanent,  // every such request would fail
    Single,     // about this request alone
  };

  Fault(Kind kind, std::string reason, int code = 0) : kind(kind), reason(std::move(reason)), code(code) {}
  const char* what() const noexcept override { return reason.c_str(); }

  Kind kind;
  std::string reason;
  int code;  // gRPC's status, if it is one
  // For a transient fault: the server itself says that it has too much to do, and perhaps for how long.
  bool is_busy = false;
  std::chrono::milliseconds asked_pause{0};
};

class Health {
 public:
  using Warn = std::function<void(const std::string&)>;

  Health(std::string url, std::vector<std::string> secrets, std::chrono::milliseconds timeout, Warn warn);

  Clock::duration timeout() const { return timeout_; }
  bool allows(Use use) const { return !of(use).is_stopped; }
  Fault stalled() const;
  static Fault abandoned() { return {Fault::Kind::Permanent, "it was given up"}; }

  // Repeats `attempt` while its Fault is transient: a few times, or for one timeout if the server is busy. A
  // pause that the server asks for holds back every request of that use, if the allowance covers it.
  void retry(Use use, const std::function<void()>& attempt);
  // For every exchange that the server answered, whatever it said.
  void note_answer(Use use, Clock::time_point began, uint64_t bytes);
  // For a whole request of Tenon's.
  void note_success(Use use) { of(use).failures_in_a_row = of(use).transient_in_a_row = 0; }
  void note_failure(Use use, const Fault& fault);

  // Text that may quote the server, made fit for one line of output.
  std::string printable(std::string text) const;

  std::atomic<uint64_t> bytes_down = 0;
  std::atomic<uint64_t> bytes_up = 0;

 private:
  struct Outage {
    std::atomic<bool> is_stopped = false;
    std::atomic<int> failures_in_a_row = 0;
    std::atomic<int> transient_in_a_row = 0;  // requests that used up their attempts
    Clock::duration lost{};
    Clock::time_point lost_until;
    std::atomic<Clock::time_point> paused_until{};
  };

  Outage& of(Use use) { return outages_[static_cast<size_t>(use)]; }
  const Outage& of(Use use) const { return outages_[static_cast<size_t>(use)]; }
  bool has_answered_within(Clock::duration time) const;
  void grant_pause(Use use, const Fault& fault);
  void wait(Use use, Clock::time_point until, const std::string& reason);
  void lose_time_since(Use use, Clock::time_point began, const std::string& reason);
  void stop(Use use, const std::string& reason);
  void warn_once(const std::string& line);

  std::string url_;
  std::vector<std::string> secrets_;
  std::chrono::milliseconds timeout_;
  Warn warn_;
  std::once_flag warned_;
  std::mutex mutex_;
  std::array<Outage, 3> outages_;
  std::atomic<Clock::time_point> last_answer_{};
};

}  // namespace remote
