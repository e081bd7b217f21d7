// One machine's view of a remote: an empty store, a remote::Remote, and the warnings that it gave.

#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

#include "remote/client.h"
#include "support/files.h"

namespace tenon::test {

// For tests that wait a fault out.
constexpr std::chrono::milliseconds short_timeout{500};

class Client {
 public:
  explicit Client(remote::RemoteSettings settings);

  remote::Client* operator->() { return &remote_; }
  cache::Store& store() { return store_; }
  Words warnings();

  // Writes a file that can be sent under `path`.
  remote::RemoteFile file(const std::string& path, const std::string& content, bool executable = false);
  // Puts an entry of one file, and waits for it to arrive.
  void upload(const std::string& name, const std::string& content);
  // The content of that entry's file, or "miss".
  std::string download(const std::string& name);
  // Fetches a file's blob. "miss" if that fails.
  std::string content_of(const remote::RemoteFile& file);

 private:
  TempFolder folder_;
  std::mutex mutex_;
  Words warnings_;
  cache::Store store_;
  remote::Client remote_;
};

inline base::Digest key(const std::string& name) { return base::Digest::of(name); }
inline std::string hash_of(const std::string& content) { return base::Digest::of(content).hex(); }

// Bytes in which a misplaced chunk would show.
std::string noise(size_t size);

// Runs `task` for each number below `count`, on `threads` threads, and returns the seconds that it took.
double at_once(int count, int threads, const std::function<void(int)>& task);

// Whether there is exactly one warning, of one line, and it holds `part`.
testing::AssertionResult warned_once(Client& client, const std::string& part);

}  // namespace tenon::test
