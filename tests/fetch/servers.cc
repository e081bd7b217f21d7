#include "fetch/servers.h"

#include <unistd.h>

#include <sstream>
#include <stdexcept>
#include <utility>

#include "support/machine.h"

namespace tenon::test {

std::string output_of(Command command) {
  Result result = run(std::move(command));
  if (result.status != 0) throw std::runtime_error("a program that prepares the test failed: " + result.err);
  if (result.out.ends_with('\n')) result.out.pop_back();
  return result.out;
}

void Server::start(Words words) {
  need_program("python3");
  words.insert(words.begin(), {"python3", "-IS", checkout() / "tests/fetch/server.py", state_.path()});
  process_.emplace(Command{.words = std::move(words)});
  const auto is_ready = [&] { return std::filesystem::exists(state("ports")); };
  eventually([&] { return is_ready() || !process_->running(); });
  if (!is_ready()) throw std::runtime_error("the server did not start");
  std::istringstream{read_file(state("ports"))} >> port_ >> refusing_port_;
}

WebServer::WebServer(const Path& root, std::string scheme) : scheme_{std::move(scheme)} {
  Words words{"http", root};
  if (scheme_ == "https") {
    output_of({.words = {need_program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt",
                         "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=tests", "-addext",
                         "subjectAltName=IP:127.0.0.1", "-keyout", state("key.pem"), "-out", certificate()}});
    words.insert(words.end(), {certificate(), state("key.pem")});
  }
  start(words);
}

std::string WebServer::url(const std::string& path, const std::string& login) const {
  return scheme_ + "://" + login + (login.empty() ? "" : "@") + "127.0.0.1:" + port_ + "/" + path;
}

std::string WebServer::refusing_url(const std::string& path) const {
  return scheme_ + "://127.0.0.1:" + refusing_port_ + "/" + path;
}

void WebServer::wait_until_holding() const {
  if (!eventually([&] { return contains(log(), "holding"); })) throw std::runtime_error("no request came");
}

SshServer::SshServer() {
  const Path sshd = "/usr/sbin/sshd";
  need(std::filesystem::exists(sshd), "OpenSSH's server");
  // Started by root, it drops its rights in this folder, which only its service would make.
  if (geteuid() == 0) std::filesystem::create_directories("/run/sshd");
  for (const Path& file : {state("host_key"), key()})
    output_of({.words = {need_program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", file}});
  write_file(state("known_hosts"), "tests " + read_file(state("host_key.pub")));
  write_file(state("sshd_config"),
             "HostKey " + state("host_key").string() + "\nAuthorizedKeysFile " +
                 state("user_key.pub").string() +
                 "\nSetEnv GIT_CONFIG_NOSYSTEM=1 HOME=" + state("home").string() +
                 "\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n"
                 "KbdInteractiveAuthentication no\nPermitUserRC no\nAcceptEnv GIT_PROTOCOL\n");
  start({"ssh", sshd, "-i", "-e", "-f", state("sshd_config")});
}

std::string SshServer::url(const Path& repository) const {
  return "ssh://127.0.0.1:" + port_ + repository.string();
}

std::string SshServer::client(const std::string& settings) const {
  const Path file = state("ssh_config-" + unique_word());
  write_file(file, settings + "\nHostName 127.0.0.1\nHostKeyAlias tests\nUserKnownHostsFile " +
                       state("known_hosts").string() + "\nGlobalKnownHostsFile /dev/null\nIdentityFile " +
                       state("no_key").string() + "\nKexAlgorithms curve25519-sha256\nHost forge\nPort " +
                       port_ + "\nHost *\nPort " + refusing_port_ + "\n");
  return need_program("ssh").string() + " -F " + file.string();
}

}  // namespace tenon::test
