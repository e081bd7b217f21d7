#include "remote/program/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "base/url.h"

namespace remote {
namespace {

using std::chrono::milliseconds;

// The last is repeated for a busy server.
constexpr std::array pauses{milliseconds(50), milliseconds(200), milliseconds(600), milliseconds(1000)};
constexpr size_t most_attempts = 4;
constexpr int most_transient_in_a_row = 3;
constexpr int allowance_in_timeouts = 3;
constexpr size_t longest_reason = 300;

}  // namespace

Health::Health(std::string url, std::vector<std::string> secrets, milliseconds timeout, Warn warn)
    : url_(std::move(url)), secrets_(std::move(secrets)), timeout_(timeout), warn_(std::move(warn)) {
  // One secret may hold another.
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

Fault Health::stalled() const {
  return {Fault::Kind::Stalled,
          fmt::format("it made no progress for {:g} s", static_cast<double>(timeout_.count()) / 1000)};
}

void Health::retry(Use use, const std::function<void()>& attempt) {
  Clock::duration paused{};
  for (size_t attempts = 1;; ++attempts) {
    wait(use, {}, "it keeps asking for pauses");
    if (!allows(use)) throw abandoned();
    try {
      return attempt();
    } catch (const Fault& fault) {
      const Clock::time_point now = Clock::now();
      // One connection can die while the server answers on the others.
      const bool is_alone =
          fault.kind == Fault::Kind::Stalled && attempts == 1 && has_answered_within(timeout_ / 2);
      if (fault.kind != Fault::Kind::Transient && !is_alone) throw;
      if (is_alone) lose_time_since(use, now - timeout_, fault.reason);
      // The clock's last digits keep many threads from coming back together.
      Clock::duration pause = pauses[std::min(attempts, pauses.size()) - 1];
      pause += now.time_since_epoch() % (pause / 2);
      if (fault.asked_pause.count() > 0) {
        grant_pause(use, fault);
      } else {
        if (attempts >= most_attempts && (!fault.is_busy || paused >= timeout_)) throw;
        paused += pause;
      }
      wait(use, now + pause, fault.reason);
    }
  }
}

bool Health::has_answered_within(Clock::duration time) const {
  const Clock::time_point last = last_answer_;
  return last != Clock::time_point() && Clock::now() - last < time;
}

void Health::grant_pause(Use use, const Fault& fault) {
  const std::lock_guard lock(mutex_);
  Outage& outage = of(use);
  if (outage.lost + fault.asked_pause >= allowance_in_timeouts * timeout_) {
    throw Fault(Fault::Kind::Permanent, fmt::format("{}, and asks for a pause of {:g} s", fault.reason,
                                                    static_cast<double>(fault.asked_pause.count()) / 1000));
  }
  outage.paused_until = std::max(outage.paused_until.load(), Clock::now() + fault.asked_pause);
}

// Also waits out the pause that the server asked for, which another thread may lengthen meanwhile.
void Health::wait(Use use, Clock::time_point until, const std::string& reason) {
  while (allows(use)) {
    const Clock::time_point now = Clock::now();
    const Clock::duration left = std::max(until, of(use).paused_until.load()) - now;
    if (left <= Clock::duration::zero()) return;
    std::this_thread::sleep_for(std::min<Clock::duration>(left, poll_interval));
    lose_time_since(use, now, reason);
  }
}

void Health::note_answer(Use use, Clock::time_point began, uint64_t bytes) {
  const Clock::time_point now = Clock::now();
  last_answer_ = now;
  // An executor is slow to answer while it is busy, which is what it is for.
  if (use != Use::Execute && now - began > timeout_ / 4 * (1 + static_cast<int64_t>(bytes / least_progress)))
    lose_time_since(use, began, "it answers too slowly");
}

void Health::lose_time_since(Use use, Clock::time_point began, const std::string& reason) {
  std::unique_lock lock(mutex_);
  Outage& outage = of(use);
  const Clock::time_point now = Clock::now();
  // Waits that overlap cost the build their time once.
  outage.lost += now - std::max(began, outage.lost_until);
  outage.lost_until = now;
  if (outage.lost < allowance_in_timeouts * timeout_) return;
  lock.unlock();
  stop(use, reason);
}

void Health::note_failure(Use use, const Fault& fault) {
  // A server that answers may have trouble with this request alone.
  const bool may_be_alone =
      fault.kind == Fault::Kind::Transient && !fault.is_busy && has_answered_within(timeout_);
  if (may_be_alone ? ++of(use).transient_in_a_row >= most_transient_in_a_row
                   : fault.kind != Fault::Kind::Single)
    return stop(use, fault.reason);
  constexpr std::array consequences{"the remote cache {} is faulty, so some steps run here: {}",
                                    "the remote cache {} did not take a result: {}",
                                    "the remote executor {} failed at a step, which runs here: {}"};
  warn_once(fmt::format(fmt::runtime(consequences[static_cast<size_t>(use)]), url_, printable(fault.reason)));
  // Gaps in a cache cost little, and uploads mend them, so they never end the reading.
  const int most_in_a_row = use == Use::Write ? 64 : 8;
  if (use != Use::Read && ++of(use).failures_in_a_row >= most_in_a_row) stop(use, fault.reason);
}

void Health::stop(Use use, const std::string& reason) {
  constexpr std::array consequences{"the remote cache {} is no longer used: {}",
                                    "the remote cache {} is no longer written to: {}",
                                    "the remote executor {} is no longer used: {}"};
  // First, so that no request is answered as a miss before its reason is out.
  warn_once(fmt::format(fmt::runtime(consequences[static_cast<size_t>(use)]), url_, printable(reason)));
  of(use).is_stopped = true;
  if (use == Use::Read) of(Use::Write).is_stopped = true;
}

void Health::warn_once(const std::string& line) {
  std::call_once(warned_, [&] { warn_(line); });
}

std::string Health::printable(std::string text) const {
  for (const std::string& secret : secrets_) {
    if (!secret.empty()) text = base::replace_all(text, secret, "***");
  }
  text = base::mask_credentials(text);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, ' ');
  if (text.size() > longest_reason) text.replace(longest_reason, std::string::npos, "...");
  return text;
}

}  // namespace remote
