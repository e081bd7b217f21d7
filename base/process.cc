#include "base/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

// Boost.Process 1.81 uses these without including them.
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>

// Paths are only passed through, so no helper need link Boost.Filesystem for them.
#define BOOST_PROCESS_USE_STD_FS
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <boost/process/v2/process.hpp>

#include "base/diagnostic.h"
#include "base/stamp.h"
#include "base/text.h"

namespace base {
namespace {

namespace process = boost::process::v2;
using Launcher = process::posix::vfork_launcher;
using ErrorCode = boost::system::error_code;

// Between vfork and exec the child shares our memory, so none of our handlers may run in it.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// The launcher calls its context's `notify_fork` in the child. Asio's own allocates there, and may wait for a
// lock that another thread held at the fork. This context serves one launch, and has nothing to be told.
class LaunchContext : public boost::asio::io_context {
 public:
  class Executor : public executor_type {
   public:
    explicit Executor(LaunchContext& context) : executor_type(context.get_executor()) {}
    LaunchContext& query(boost::asio::execution::context_t /*property*/) const noexcept {
      return static_cast<LaunchContext&>(context());
    }
  };

  static void notify_fork(fork_event /*event*/) {}
};

// An initialiser for Boost's launcher. Its `on_exec` functions run in the child, and must not allocate.
class ChildSetup {
 public:
  explicit ChildSetup(const ProcessOptions& options)
      : environment_(c_strings(options.environment)), own_session_(options.own_session) {
    if (!options.files.empty()) highest_ = std::max(highest_, options.files.rbegin()->first);
    for (const auto& [its, ours] : options.files) {
      // Copies above all of the child's numbers, so that placing one file cannot overwrite another.
      files_[its] = Fd(fcntl(ours, F_DUPFD_CLOEXEC, highest_ + 1));
      if (!files_[its]) throw_system_error("start", options.words.front());
    }
  }

  ErrorCode on_setup(Launcher& launcher, const std::filesystem::path& /*program*/,
                     const char* const*& /*words*/) {
    launcher.env = environment_.data();
    launcher.fd_whitelist.push_back(highest_);
    return {};
  }

  ErrorCode on_exec_setup(Launcher& /*launcher*/, const std::filesystem::path& /*program*/,
                          const char* const*& /*words*/) const {
    // Boost 1.81 leaves open all that lies between two whitelisted descriptors.
    for (int fd = 0; fd <= highest_; ++fd) {
      const auto given = files_.find(fd);
      if (given == files_.end()) close(fd);
      if (given != files_.end() && dup2(given->second.get(), fd) < 0) return last_error();
    }
    closefrom(highest_ + 1);
    for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      // `open` takes the lowest free number.
      if (!files_.contains(fd) && open("/dev/null", O_RDWR) != fd) return last_error();
    }
    if (own_session_) setsid();
    for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    return {};
  }

  // Boost would call `exit`, which runs our exit handlers on our memory.
  static void on_exec_error(Launcher& /*launcher*/, const std::filesystem::path& /*program*/,
                            const char* const*& /*words*/, const ErrorCode& /*error*/) {
    _exit(127);
  }

 private:
  static ErrorCode last_error() { return {errno, boost::system::system_category()}; }

  std::vector<char*> environment_;
  bool own_session_;
  int highest_ = STDERR_FILENO;
  std::map<int, Fd> files_;
};

[[noreturn]] void fail(int error, std::string_view verb, std::string_view program) {
  errno = error;
  throw_system_error(verb, program);
}

}  // namespace

Process::Process(const ProcessOptions& options) : own_session_(options.own_session) {
  const std::string& name = options.words.front();
  const std::optional<std::string> program = contains(name, "/") ? name : find_on_path(name);
  if (!program) fail(ENOENT, "start", name);
  const std::vector<std::string> arguments(options.words.begin() + 1, options.words.end());
  ChildSetup setup(options);
  LaunchContext context;
  Launcher launcher;
  ErrorCode error;
  try {
    const BlockedSignals blocked;
    // Only the id is kept. Boost's handle and its context hold four descriptors, and every job has a keeper.
    launcher(LaunchContext::Executor(context), error, *program, arguments, setup).detach();
  } catch (const boost::system::system_error&) {
    // The child runs, and only the handle could not be made, as where `pidfd_open` is refused.
  }
  id_ = launcher.pid;
  if (!error) return;
  if (id_ > 0) wait();
  fail(error.value(), "start", name);
}

Process::~Process() {
  kill();
  wait();
}

int Process::wait() {
  if (status_) return *status_;
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(id_, &status, 0)) != id_) return *(status_ = -1);
  return *(status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

std::optional<int> Process::wait_for(std::chrono::milliseconds limit) {
  if (status_) return status_;
  const auto pidfd = static_cast<int>(syscall(SYS_pidfd_open, id_, 0));
  if (pidfd < 0) throw_system_error("wait for", "a process");
  boost::asio::io_context context;
  boost::asio::posix::stream_descriptor ending(context, pidfd);
  ending.async_wait(boost::asio::posix::descriptor_base::wait_read, [this](const ErrorCode&) { wait(); });
  context.run_for(limit);
  return status_;
}

void Process::kill() const {
  if (!status_) ::kill(own_session_ ? -id_ : id_, SIGKILL);
}

MemoryFile::MemoryFile(std::string_view content) : fd_(memfd_create("tenon", MFD_CLOEXEC)) {
  if (!fd_) throw_system_error("create", "a file in memory");
  write_all(fd(), content, "a file in memory");
  lseek(fd(), 0, SEEK_SET);
}

uint64_t MemoryFile::size() const { return stamp_of_fd(fd()).size; }

std::string MemoryFile::text() const {
  std::string text;
  lseek(fd(), 0, SEEK_SET);
  read_chunks(fd(), "a file in memory", [&](std::string_view chunk) { text += chunk; });
  return text;
}

std::optional<std::string> find_on_path(const std::string& name) {
  const std::vector<std::string> path{"PATH=" + environment_variable("PATH").value_or("/bin:/usr/bin")};
  const std::filesystem::path found = process::environment::find_executable(name, path);
  return found.empty() ? std::nullopt : std::optional(found.string());
}

std::pair<Fd, Fd> connected_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_system_error("create", "a socket");
  return {Fd(ends[0]), Fd(ends[1])};
}

}  // namespace base
