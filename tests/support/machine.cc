#include "support/machine.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/landlock.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <stdexcept>

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

// CMake writes the paths beside the test program, one a line.
Path configured_path(int line_number) {
  std::istringstream lines{read_file(fs::read_symlink("/proc/self/exe") += ".paths")};
  std::string line;
  for (int count = 0; count < line_number; ++count) {
    std::getline(lines, line);
  }
  return line;
}

void report_missing(const std::string& what) {
  if (variable("CI") == "true") {
    FAIL() << "This test needs " << what << ", and CI skips nothing.";
  }
  GTEST_SKIP() << "This test needs " << what << ".";
}

}  // namespace

const Path& tenon_program() {
  static const Path program = configured_path(1);
  return program;
}

const Path& checkout() {
  static const Path folder = configured_path(2);
  return folder;
}

std::optional<std::string> variable(const char* name) {
  const char* value = secure_getenv(name);
  if (value == nullptr || *value == '\0') {
    return std::nullopt;
  }
  return value;
}

bool is_sanitized() { return variable("TENON_SANITIZE").has_value(); }

void need(bool met, const std::string& what) {
  if (!met) {
    report_missing(what);
    // GoogleTest takes this exception to mean that the outcome is already recorded.
    throw testing::AssertionException{{testing::TestPartResult::kSkip, nullptr, 0, what.c_str()}};
  }
}

void need_root() { need(geteuid() == 0, "to run as root"); }

void need_sandbox(const std::string& sandbox, std::optional<uid_t> user) {
  if (sandbox == "landlock") {
    need(syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0, "Landlock");
    return;
  }
  Command trial;
  trial.words = {need_program("unshare"),
                 "--map-root-user",
                 "--mount",
                 "--net",
                 "mount",
                 "-t",
                 "tmpfs",
                 "trial",
                 "/tmp"};
  trial.user = user;
  need(run(trial).status == 0, "user namespaces that allow mounts");
}

Path need_program(const std::string& name) {
  std::istringstream folders{variable("PATH").value_or("/usr/bin:/bin")};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (const Path program = Path{folder} / name; access(program.c_str(), X_OK) == 0) {
      return fs::absolute(program);
    }
  }
  need(false, name + " on the PATH");
  return {};
}

Path need_zig() {
  const Path installed = tenon_program().parent_path().parent_path() / "libexec/tenon/toolchain";
  const Path folder = variable("TENON_TOOLCHAIN_DIR").value_or(installed);
  need(fs::is_directory(folder), "the zig toolchain, which scripts/test installs");
  return fs::canonical(folder);
}

Path need_tools_of(const std::string& script) {
  Command install{.words = {checkout() / "scripts" / script}, .patience = std::chrono::minutes{10}};
  for (const char* name : {"PATH", "HOME", "XDG_CACHE_HOME", "TENON_DEV_DIR", "MAMBA_ROOT_PREFIX"}) {
    if (const auto value = variable(name)) install.env[name] = *value;
  }
  const Result installed = run(install);
  need(installed.status == 0, "the tools of scripts/" + script + ": " + installed.err);
  return installed.out.substr(0, installed.out.find('\n'));
}

Path need_corpus() {
  const Path folder = variable("TENON_TEST_CORPUS").value_or("");
  need(fs::is_directory(folder) && !fs::is_empty(folder),
       "the source archives in $TENON_TEST_CORPUS, which scripts/test fetches");
  return fs::canonical(folder);
}

Listener::Listener() : socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"} {
  addrinfo hints{};
  hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  addrinfo* address = nullptr;
  if (getaddrinfo("127.0.0.1", "0", &hints, &address) != 0) {
    throw std::runtime_error("there is no loopback address");
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner{address, &freeaddrinfo};
  std::array<char, NI_MAXSERV> port{};
  if (bind(socket_.get(), address->ai_addr, address->ai_addrlen) != 0 || listen(socket_.get(), 8) != 0 ||
      getsockname(socket_.get(), address->ai_addr, &address->ai_addrlen) != 0 ||
      getnameinfo(address->ai_addr, address->ai_addrlen, nullptr, 0, port.data(), port.size(),
                  NI_NUMERICSERV) != 0) {
    throw std::runtime_error("cannot listen on loopback");
  }
  port_ = port.data();
}

bool Listener::was_reached() const {
  pollfd pending{.fd = socket_.get(), .events = POLLIN, .revents = 0};
  return poll(&pending, 1, 0) > 0;
}

}  // namespace tenon::test
