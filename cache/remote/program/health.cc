#include "cache/remote/program/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "base/url.h"

namespace cache {
namespace {

using std::chrono::milliseconds;

constexpr std::array pauses{milliseconds(50), milliseconds(200), milliseconds(600)};
constexpr int allowance_in_patiences = 3;
constexpr size_t longest_reason = 300;

}  // namespace

Health::Health(std::string url, std::vector<std::string> secrets, milliseconds patience, Warn warn)
    : url_(std::move(url)), secrets_(std::move(secrets)), patience_(patience), warn_(std::move(warn)) {
  // One secret may hold another.
  std::ranges::sort(secrets_, std::greater(), &std::string::size);
}

Fault Health::stalled() const {
  return {Fault::Kind::Stalled,
          fmt::format("it made no progress for {:g} s", static_cast<double>(patience_.count()) / 1000)};
}

void Health::retry(Use use, const std::function<void()>& attempt) {
  for (size_t failures = 0;; ++failures) {
    if (!allows(use)) throw abandoned();
    try {
      return attempt();
    } catch (const Fault& fault) {
      const Clock::time_point now = Clock::now();
      // One connection can die while the server answers on the others.
      const bool is_alone =
          fault.kind == Fault::Kind::Stalled && failures == 0 && now - last_answer_.load() < patience_ / 2;
      if (failures == pauses.size() || (fault.kind != Fault::Kind::Passing && !is_alone)) throw;
      // The clock's last digits keep many threads from coming back together.
      const Clock::duration pause = pauses[failures];
      std::this_thread::sleep_for(pause + now.time_since_epoch() % (pause / 2));
      lose_time_since(use, is_alone ? now - patience_ : now, fault.reason);
    }
  }
}

void Health::note_answer(Use use, Clock::time_point began, uint64_t bytes) {
  const Clock::time_point now = Clock::now();
  last_answer_ = now;
  // An executor is slow to answer while it is busy, which is what it is for.
  if (use != Use::Execute && now - began > patience_ / 4 * (1 + static_cast<int64_t>(bytes / least_progress)))
    lose_time_since(use, began, "it answers too slowly");
}

void Health::lose_time_since(Use use, Clock::time_point began, const std::string& reason) {
  std::unique_lock lock(mutex_);
  Account& account = of(use);
  const Clock::time_point now = Clock::now();
  // Waits that overlap cost the build their time once.
  account.lost += now - std::max(began, account.lost_until);
  account.lost_until = now;
  if (account.lost < allowance_in_patiences * patience_) return;
  lock.unlock();
  stop(use, reason);
}

void Health::note_failure(Use use, const Fault& fault) {
  if (fault.kind != Fault::Kind::Single) return stop(use, fault.reason);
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

}  // namespace cache
