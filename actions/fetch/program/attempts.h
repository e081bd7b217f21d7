// Trying again: the same server after a fault that may pass, and the next mirror after any other.
// Also the faults that every kind of transfer shares, so that they read the same.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "actions/fetch/program/settings.h"
#include "actions/fetch/program/url.h"
#include "base/diagnostic.h"

namespace actions {

// A broken transfer or a busy server.
class TransientError : public base::Error {
 public:
  TransientError(const Url& url, const std::string& cause, std::chrono::seconds asked_pause = {});

  std::chrono::seconds asked_pause() const { return asked_pause_; }

 private:
  std::chrono::seconds asked_pause_;
};

base::Error unreachable(const Url& url, const std::string& cause, const std::string& help);
base::Error stalled(const Url& url, const FetchSettings& settings);
base::Error too_large(const Url& url);
base::Error not_cached(const Url& url);
base::Error unverified(const Url& url, const std::string& cause);
base::Error too_many_redirects(const Url& url);
base::Error no_repository(const Url& url);

// Runs `attempt` up to four times, with growing pauses, while it throws TransientError.
void with_retries(const FetchSettings& settings, const std::function<void()>& attempt);

// Runs `attempt` on each URL until one works. If none does, throws the gravest fault, with the others as
// notes.
void with_mirrors(const FetchSettings& settings, const std::function<void(const std::string& url)>& attempt);

}  // namespace actions
