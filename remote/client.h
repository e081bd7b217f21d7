// A shared cache and an executor, reached through Bazel's protocols.
//
// The network is the business of one helper program, `tenon-remote`, which starts at the first call and ends
// with this process. No fault of a server is an error here: it reads as a miss, after a bounded wait.
// Nothing that a server says is believed unchecked, except that an entry belongs to its key.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/digest.h"
#include "cache/store.h"

namespace remote {

struct RemoteSettings {
  std::string cache_url;     // http(s):// or grpc(s)://; may be empty; may hold a login
  std::string executor_url;  // grpc(s)://; may be empty
  std::string instance;
  std::vector<std::pair<std::string, std::string>> cache_headers, executor_headers, platform;
  std::string ca_file, certificate_file, key_file;
  bool cache_may_use_certificate = false;
  std::chrono::milliseconds timeout{10000};  // without progress, before a server is given up
};

struct Blob {
  base::Digest digest;
  uint64_t size = 0;
};

struct RemoteFile {
  std::string path;  // relative, without `.` or `..`
  Blob blob;
  bool executable = false;
  // Where it lies here, when it is sent. If empty, it is in the store or on one of the servers.
  std::string source;
};

// Travels as a valid ActionResult: output files, and the note as its stdout, inline where the server allows.
struct RemoteEntry {
  std::vector<RemoteFile> files;
  std::string note;
};

struct RemoteCommand {
  std::vector<std::string> arguments, environment /* NAME=value */;
  // Regular files. Each list object is digested and checked once, however many commands share it.
  std::vector<std::shared_ptr<const std::vector<RemoteFile>>> inputs;
  std::vector<std::string> output_files, output_folders;  // from the input root, which is the working folder
  std::chrono::milliseconds timeout{0};
};

struct RemoteLink {
  std::string path, target;
};

// A declared output that the command did not make is simply absent.
struct RemoteOutcome {
  int exit_code = 0;
  bool timed_out = false;
  std::string log;                   // standard output, then standard error
  std::vector<RemoteFile> files;     // with those of output folders, flattened
  std::vector<RemoteLink> links;     // none leads out of the outputs
  std::vector<std::string> folders;  // the output folders and all below them, parents first
};

struct RemoteTraffic {
  uint64_t down = 0, up = 0;
  bool has_lost_uploads = false;  // some result was not taken, for whatever reason
};

struct RemoteCheck {
  std::string url;  // without credentials
  bool works = false;
  std::string detail;
};

// Every method is safe from many threads, and blocks only its caller.
class Client {
 public:
  // `warn` gets one line at most for each server, on a thread of ours. It never holds a secret.
  Client(RemoteSettings settings, cache::Store& store, std::function<void(const std::string&)> warn);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  // Does not wait for uploads.
  ~Client();

  // What is malformed is a miss.
  std::optional<RemoteEntry> get(const base::Digest& key);
  // Returns at once. The blobs go first, then the entry; puts do not wait for each other.
  void put(const base::Digest& key, RemoteEntry entry);
  // Whether the cache has every file of the entry. Many servers let a blob expire and keep its entry.
  bool has_files(const RemoteEntry& entry);
  // Brings blobs into the store, from the cache or the executor. False if any is missing or wrong.
  bool fetch(const std::vector<Blob>& blobs);
  // Uploads what is missing. Outputs stay remote until `fetch`. Nullopt if the executor failed.
  std::optional<RemoteOutcome> execute(const RemoteCommand& command);
  // Waits for the uploads, for a bounded time without progress.
  void finish();
  // Every call returns as a miss from now on.
  void interrupt();
  RemoteTraffic traffic() const;
  // Tries the cache, then the executor. It writes nothing, and does not warn.
  std::vector<RemoteCheck> check();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace remote
