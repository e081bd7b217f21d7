// Real servers on loopback, each with keys made for its test, that stop when they go away.
// server.py lists the ways in which the web server can be asked to misbehave.

#pragma once

#include <optional>
#include <string>

#include "support/files.h"
#include "support/process.h"

namespace tenon::test {

// Runs a program that must succeed, and returns its output without the last line break.
std::string output_of(Command command);

class Server {
 public:
  // One line for each request or connection so far.
  [[nodiscard]] std::string log() const { return read_file(state("log")); }
  [[nodiscard]] const std::string& port() const { return port_; }
  [[nodiscard]] Path state(const Path& name) const { return state_.path() / name; }
  void stop() { process_.reset(); }

 protected:
  void start(Words words);

  std::string port_;
  std::string refusing_port_;

 private:
  TempFolder state_;
  std::optional<Process> process_;
};

// Serves the files and git repositories below `root`.
class WebServer : public Server {
 public:
  explicit WebServer(const Path& root, std::string scheme = "http");

  // `login` is "user" or "user:password".
  [[nodiscard]] std::string url(const std::string& path, const std::string& login = {}) const;
  [[nodiscard]] std::string refusing_url(const std::string& path) const;
  [[nodiscard]] Path certificate() const { return state("certificate.pem"); }

  void require_login(const std::string& login) const { write_file(state("login"), login); }
  void redirect_to(const std::string& url) const { write_file(state("away"), url); }
  void hold() const { write_file(state("hold"), ""); }
  void wait_until_holding() const;
  void release() const { std::filesystem::remove(state("hold")); }

 private:
  std::string scheme_;
};

// OpenSSH's server, which lets the current user in with `key()`.
class SshServer : public Server {
 public:
  SshServer();

  [[nodiscard]] std::string url(const Path& repository) const;
  [[nodiscard]] Path key() const { return state("user_key"); }

  // A command that runs `ssh` with none of the real user's files, and with the server also as "forge".
  // No host name leads it anywhere else. `settings` are lines of ssh_config, which come first and so count.
  [[nodiscard]] std::string client(const std::string& settings) const;
};

}  // namespace tenon::test
