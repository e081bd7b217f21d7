// The environment variables that `tenon-fetch` takes, and its limits.
//
//   TENON_FETCH_URLS           the mirrors of one source, one on each line
//   TENON_FETCH_REPOSITORIES   the cache's folder for git objects
//   TENON_FETCH_REF            the ref at which to look for a commit first
//   TENON_FETCH_OFFLINE        1 to forbid the network
//   TENON_FETCH_PROGRESS       a file, which is replaced by "BYTES_DONE BYTES_TOTAL" up to ten times a second
//   TENON_FETCH_TIMEOUT        seconds without a byte; this is the only one that the user sets
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace actions {

// Of one download or one pack. LLVM's source archive has 150 MiB.
inline constexpr uint64_t most_transfer_bytes = uint64_t{8} << 30;
inline constexpr int most_redirects = 10;

struct FetchSettings {
  std::vector<std::string> urls;  // mirrors of one source, which may hold passwords
  bool offline = false;
  std::string repositories;
  std::string progress_file;
  std::string ref;                   // where a commit was when it was locked
  std::chrono::seconds timeout{30};  // without a byte

  // Also removes the URLs from the environment, so that no child inherits them.
  static FetchSettings take_from_environment();
};

}  // namespace actions
