#include "actions/fetch/program/attempts.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <vector>

namespace actions {

TransientError::TransientError(const Url& url, const std::string& cause, std::chrono::seconds asked_pause)
    : base::Error(unreachable(url, cause, "try again later, or name a mirror")), asked_pause_(asked_pause) {}

base::Error unreachable(const Url& url, const std::string& cause, const std::string& help) {
  return {"PKG0007", fmt::format("cannot fetch {}: {}", url.shown(), cause), help};
}

base::Error stalled(const Url& url, const FetchSettings& settings) {
  return unreachable(url, fmt::format("timed out, as nothing came for {} s", settings.timeout.count()),
                     "try again later, or allow more seconds with TENON_FETCH_TIMEOUT");
}

base::Error too_large(const Url& url) {
  return {"PKG0013",
          fmt::format("{} is larger than the limit of {} GiB", url.shown(), most_transfer_bytes >> 30),
          "check the URL; a source of that size can be used through `path`"};
}

base::Error not_cached(const Url& url) {
  return {"PKG0007", fmt::format("{} is not in the cache, and --offline forbids fetching it", url.shown()),
          "run `tenon fetch` where there is a network, or pass `--distdir` a folder that holds its archive"};
}

base::Error unverified(const Url& url, const std::string& cause) {
  return unreachable(url, "its certificate cannot be verified: " + cause,
                     "if the server has a private CA, name that CA's certificate in SSL_CERT_FILE");
}

base::Error too_many_redirects(const Url& url) {
  return unreachable(url, fmt::format("it redirects more than {} times", most_redirects),
                     "check the URL; a loop often means that the server wants a login");
}

base::Error no_repository(const Url& url) {
  return unreachable(url, "it gave a web page, not a git repository",
                     "use the URL that `git clone` takes; a login page may also be in the way");
}

void with_retries(const FetchSettings& settings, const std::function<void()>& attempt) {
  constexpr int most_attempts = 4;
  std::chrono::milliseconds pause(250);
  for (int count = 1;; ++count, pause *= 3) {
    try {
      return attempt();
    } catch (const TransientError& fault) {
      if (count == most_attempts) {
        base::Diagnostic diagnostic = fault.diagnostic();
        diagnostic.message += fmt::format(" (tried {} times)", count);
        throw base::Error(diagnostic);
      }
      const std::chrono::milliseconds asked = std::min(fault.asked_pause(), settings.timeout);
      std::this_thread::sleep_for(std::max(pause, asked));
    }
  }
}

void with_mirrors(const FetchSettings& settings, const std::function<void(const std::string&)>& attempt) {
  std::vector<base::Diagnostic> faults;
  for (const std::string& url : settings.urls) {
    try {
      return attempt(url);
    } catch (const base::Error& error) {
      if (error.diagnostic().code == "ENV0003") throw;  // no mirror mends a full disk
      faults.push_back(error.diagnostic());
    }
  }
  if (faults.empty()) throw base::Error("PKG0002", "the source has no URL", "give it one");

  // Wrong content matters more than a server that is down.
  auto gravest = std::ranges::find(faults, "PKG0008", &base::Diagnostic::code);
  if (gravest == faults.end()) gravest = faults.begin();
  base::Diagnostic diagnostic = *gravest;
  faults.erase(gravest);
  for (const base::Diagnostic& other : faults) diagnostic.notes.push_back("another mirror: " + other.message);
  throw base::Error(diagnostic);
}

}  // namespace actions
