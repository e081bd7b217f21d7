#include "remote/servers.h"

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "support/machine.h"

namespace tenon::test {

namespace fs = std::filesystem;

Certificates::Certificates() {
  const auto make = [&](const std::string& name, const Words& more) {
    Words words{need_program("openssl"), "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt"};
    words.insert(words.end(), {"ec_paramgen_curve:prime256v1", "-subj", "/CN=" + name, "-keyout",
                               file(name + ".key"), "-out", file(name + ".pem")});
    words.insert(words.end(), more.begin(), more.end());
    if (const Result result = run(words); result.status != 0) throw std::runtime_error(result.err);
  };
  make("ca", {});
  for (const char* name : {"server", "client"})
    make(name, {"-CA", file("ca.pem"), "-CAkey", file("ca.key"), "-addext", "subjectAltName=IP:127.0.0.1"});
}

RemoteServer::RemoteServer(const std::string& kind, const Certificates* certificates, Limit limit)
    : limit_{limit},
      scheme_{std::string{kind == "nginx" || kind == "http" ? "http" : "grpc"} + (certificates ? "s" : "")} {
  if (kind == "http" || kind.ends_with("grpc")) {
    need(kind == "http" || fs::exists("/usr/lib/python3/dist-packages/grpc"), "Debian's python3-grpcio");
    // Another python3 on the PATH would not see Debian's modules.
    Words words{"/usr/bin/python3", "-B", checkout() / "tests/remote/mock", state_.path(), kind};
    if (certificates) words.push_back(certificates->folder());
    if (!start(words, state("port"))) throw std::runtime_error("the mock did not start");
    port_ = read_file(state("port"));
    return;
  }
  need(kind != "nginx" || fs::exists("/usr/sbin/nginx"), "nginx");
  need(kind != "bazel" || fs::exists("/usr/src/bazel-bootstrap"), "Debian's bazel-bootstrap-source");
  const char* script = kind == "nginx"   ? "nginx-cache"
                       : kind == "bazel" ? "reapi-worker"
                                         : "justbuild-worker";
  // These cannot pick a port, and another test may take ours before they do.
  for (int attempt = 0; attempt < 3; ++attempt) {
    port_ = Listener{}.port();
    Words words{checkout() / "scripts" / script, port_, state_.path()};
    if (certificates) {
      words.insert(words.end(),
                   {"ssl_certificate " + certificates->file("server.pem") + ";",
                    "ssl_certificate_key " + certificates->file("server.key") + ";",
                    "ssl_client_certificate " + certificates->file("ca.pem") + ";", "ssl_verify_client on;"});
    }
    if (start(words, state("pid"))) return;
  }
  throw std::runtime_error(kind + " did not start");
}

bool RemoteServer::start(Words words, const Path& sign_of_life) {
  Command command{.words = std::move(words), .limit = limit_};
  // The scripts keep what they compile where the other scripts do.
  for (const char* name : {"HOME", "XDG_CACHE_HOME", "TENON_DEV_DIR"}) {
    if (const auto value = variable(name)) command.env[name] = *value;
  }
  process_.emplace(std::move(command));
  eventually([&] { return fs::exists(sign_of_life) || !process_->running(); }, std::chrono::minutes{5});
  return fs::exists(sign_of_life) && process_->running();
}

std::string RemoteServer::url(const std::string& login) const {
  return scheme_ + "://" + login + (login.empty() ? "" : "@") + "127.0.0.1:" + port_;
}

int RemoteServer::requests(const std::string& part) const { return count_lines_with(log(), part); }

int count_lines_with(const std::string& text, const std::string& part) {
  std::istringstream lines{text};
  int count = 0;
  for (std::string line; std::getline(lines, line);) count += line.find(part) != std::string::npos ? 1 : 0;
  return count;
}

std::vector<pid_t> helpers_of(pid_t parent) {
  std::vector<pid_t> found;
  for (const auto& entry : fs::directory_iterator{"/proc"}) {
    pid_t id = 0;
    pid_t its_parent = 0;
    std::string name;
    std::string state;
    std::ifstream{entry.path() / "stat"} >> id >> name >> state >> its_parent;
    if (name == "(tenon-remote)" && its_parent == parent) found.push_back(id);
  }
  return found;
}

}  // namespace tenon::test
