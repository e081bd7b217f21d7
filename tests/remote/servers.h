// Caches and executors on loopback, which start empty and stop when they go away.

#pragma once

#include <optional>
#include <string>

#include "support/files.h"
#include "support/process.h"

namespace tenon::test {

// An authority made for one test, and what it signed: server.pem for 127.0.0.1, and client.pem, each with
// its .key.
class Certificates {
 public:
  Certificates();

  [[nodiscard]] const Path& folder() const { return folder_.path(); }
  [[nodiscard]] std::string file(const Path& name) const { return folder() / name; }

 private:
  TempFolder folder_;
};

class RemoteServer {
 public:
  // `kind` is one of:
  //   "nginx"               a plain HTTP cache, which stores any bytes under any name
  //   "bazel", "justbuild"  those tools' own executors
  //   "http", "grpc"        the mocks in mock/, which validate uploads and can be told to misbehave
  //   "narrow-grpc"         the gRPC mock, with two streams on each connection
  // With certificates, nginx and the gRPC mock speak TLS, and demand a certificate of the client.
  explicit RemoteServer(const std::string& kind, const Certificates* certificates = nullptr,
                        Limit limit = Limit::None);

  // `login` is "user:password".
  [[nodiscard]] std::string url(const std::string& login = {}) const;
  void stop() { process_.reset(); }

  // For nginx and the mocks.
  [[nodiscard]] Path blob(const std::string& hash) const { return state("data/cas") / hash; }
  [[nodiscard]] std::vector<Path> blobs() const { return files_below(state("data/cas")); }
  [[nodiscard]] std::vector<Path> results() const { return files_below(state("data/ac")); }
  [[nodiscard]] std::string log() const { return read_file(state("log")); }
  // How many lines of the log hold `part`.
  [[nodiscard]] int requests(const std::string& part) const;

  // For the mocks, whose files list their faults.
  void misbehave(const std::string& fault) const { write_file(state("fault"), fault); }
  void require_authorization(const std::string& value) const { write_file(state("login"), value); }

 private:
  [[nodiscard]] Path state(const Path& name) const { return state_.path() / name; }
  bool start(Words words, const Path& sign_of_life);

  TempFolder state_;
  Limit limit_;
  std::string scheme_;
  std::string port_;
  std::optional<Process> process_;
};

int count_lines_with(const std::string& text, const std::string& part);

// The children of `parent` that run tenon-remote.
std::vector<pid_t> helpers_of(pid_t parent);

}  // namespace tenon::test
