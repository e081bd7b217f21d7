#include "support/process.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <iostream>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

namespace tenon::test {
namespace {

// Keeps what the running test's commands said, and prints it if the test fails.
class Transcript : public testing::EmptyTestEventListener {
 public:
  static void add(const Command& command, const Result& result) {
    static Transcript* const transcript = [] {
      auto* listener = new Transcript;
      testing::UnitTest::GetInstance()->listeners().Append(listener);  // takes ownership
      return listener;
    }();
    std::string& text = transcript->text_;
    text += "$";
    for (const std::string& word : command.words) {
      text += " " + word;
    }
    text += "\n" + shortened(result.out) + shortened(result.err);
    text += "[status " + std::to_string(result.status) + "]\n";
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    if (test.result()->Failed()) {
      std::cout << "The test ran:\n" << text_ << std::flush;
    }
    text_.clear();
  }

 private:
  static std::string shortened(const std::string& text) {
    constexpr std::size_t half = 3000;
    if (text.size() <= 2 * half) {
      return text;
    }
    return text.substr(0, half) + "\n[...]\n" + text.substr(text.size() - half);
  }

  std::string text_;
};

std::vector<sock_filter> filter_for(Limit limit) {
  std::vector<sock_filter> filter{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)}};
  const auto refuse = [&filter](std::uint32_t call, std::uint32_t error) {
    filter.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, 1, call});
    filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error});
  };
  if (limit == Limit::NoMounts || limit == Limit::NoIsolation) {
    for (const int call : {SYS_mount, SYS_fsopen, SYS_open_tree, SYS_move_mount, SYS_mount_setattr}) {
      refuse(static_cast<std::uint32_t>(call), EPERM);
    }
  }
  if (limit == Limit::NoIsolation) {
    refuse(SYS_landlock_create_ruleset, ENOSYS);
  }
  if (limit == Limit::NoPtrace || limit == Limit::NoReadingMemory) {
    refuse(limit == Limit::NoPtrace ? SYS_ptrace : SYS_process_vm_readv, EPERM);
  }
  filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  return filter;
}

bool impose(Limit limit, const sock_fprog& filter) {
  if (limit == Limit::None) {
    return true;
  }
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
    return false;
  }
  if (limit != Limit::AlreadyObserved) {
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0;
  }
  // A listener counts only while it is open, so it has to outlive the exec.
  const long listener =
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
  return listener >= 0 && fcntl(static_cast<int>(listener), F_SETFD, 0) == 0;
}

bool become(std::optional<uid_t> user) {
  return !user || (setgroups(0, nullptr) == 0 && setgid(*user) == 0 && setuid(*user) == 0);
}

// A shell starts its background jobs with some signals ignored, and that is inherited.
bool restore_signals() {
  return std::signal(SIGINT, SIG_DFL) != SIG_ERR && std::signal(SIGTSTP, SIG_DFL) != SIG_ERR &&
         std::signal(SIGPIPE, SIG_DFL) != SIG_ERR;
}

bool connect_streams(int out, int err, bool terminal) {
  if (terminal) {
    const winsize size{.ws_row = 24, .ws_col = 100, .ws_xpixel = 0, .ws_ypixel = 0};
    if (unlockpt(err) != 0 || ioctl(err, TIOCSWINSZ, &size) != 0) {
      return false;
    }
    err = ioctl(err, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
  }
  return dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 && dup2(out, STDOUT_FILENO) >= 0 &&
         dup2(err, STDERR_FILENO) >= 0;
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

int open_capture() { return memfd_create("output", MFD_CLOEXEC); }

int open_terminal() { return posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC); }

void read_more(int source, bool terminal, std::string& text) {
  std::array<char, 16384> buffer{};
  while (true) {
    const ssize_t size = terminal
                             ? read(source, buffer.data(), buffer.size())
                             : pread(source, buffer.data(), buffer.size(), static_cast<off_t>(text.size()));
    if (size <= 0) {
      return;
    }
    text.append(buffer.data(), static_cast<std::size_t>(size));
  }
}

// Empty if the process is gone, which may happen at any moment.
std::string read_about(pid_t process, const char* subject) {
  const std::string file = "/proc/" + std::to_string(process) + "/" + subject;
  std::string text;
  if (const int number = open(file.c_str(), O_RDONLY | O_CLOEXEC); number >= 0) {
    read_more(Descriptor{number, "open"}.get(), false, text);
  }
  return text;
}

char state_of(pid_t process) {
  const std::string stat = read_about(process, "stat");
  return stat.empty() ? 'X' : stat.at(stat.rfind(')') + 2);
}

}  // namespace

Descriptor::Descriptor(int number, const char* call) : number_{number} {
  if (number < 0) {
    throw std::system_error(errno, std::generic_category(), call);
  }
}

Descriptor::~Descriptor() { close(number_); }

Process::Process(Command command)
    : command_{std::move(command)},
      out_{open_capture(), "memfd_create"},
      err_{command_.terminal ? open_terminal() : open_capture(), "opening standard error"} {
  // Other threads may be running, so all that allocates comes before the fork.
  Words variables;
  for (const auto& [name, value] : command_.env) {
    variables.emplace_back(name).append("=").append(value);
  }
  const std::vector<char*> argv = pointers_to(command_.words);
  const std::vector<char*> envp = pointers_to(variables);
  std::vector<sock_filter> instructions = filter_for(command_.limit);
  const sock_fprog filter{static_cast<unsigned short>(instructions.size()), instructions.data()};

  id_ = fork();
  if (id_ < 0) {
    throw std::system_error(errno, std::generic_category(), "fork");
  }
  if (id_ == 0) {
    umask(command_.umask);
    if (setpgid(0, 0) == 0 && connect_streams(out_.get(), err_.get(), command_.terminal) &&
        restore_signals() && become(command_.user) && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
        chdir(command_.folder.c_str()) == 0 && impose(command_.limit, filter)) {
      execvpe(argv.front(), argv.data(), envp.data());
    }
    std::perror(argv.front());
    _exit(127);
  }
  setpgid(id_, id_);
}

Process::~Process() {
  if (!ended_) {
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
    collect_output();
    result_.status = 128 + SIGKILL;
    Transcript::add(command_, result_);
  }
}

void Process::send(int signal) const {
  if (ended_ || kill(id_, signal) != 0) {
    throw std::runtime_error(command_.words.front() + " ended before it could be signalled");
  }
}

void Process::collect_output() {
  read_more(out_.get(), false, result_.out);
  read_more(err_.get(), command_.terminal, result_.err);
}

bool Process::running() {
  if (ended_) {
    return false;
  }
  int status = 0;
  ended_ = waitpid(id_, &status, WNOHANG) == id_;
  collect_output();
  if (ended_) {
    result_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result_.status = WIFSIGNALED(status) ? 128 + result_.signal : WEXITSTATUS(status);
    Transcript::add(command_, result_);
  }
  return !ended_;
}

void Process::wait_for_text(std::string_view part) {
  eventually([&] { return !running() || contains(result_.text(), part); }, command_.patience);
  if (!contains(result_.text(), part)) {
    throw std::runtime_error(command_.words.front() + " did not say: " + std::string{part});
  }
}

Result Process::wait() {
  if (!eventually([this] { return !running(); }, command_.patience)) {
    throw std::runtime_error(command_.words.front() + " did not end");
  }
  return result_;
}

Result run(Command command) { return Process{std::move(command)}.wait(); }

Result run(Words words) {
  Command command;
  command.words = std::move(words);
  return run(std::move(command));
}

bool eventually(const std::function<bool()>& condition, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{4});
  }
  return true;
}

std::vector<pid_t> processes_with(std::string_view word) {
  const std::string argument = '\0' + std::string{word} + '\0';
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc"}) {
    const std::string name = entry.path().filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) {
      continue;
    }
    const pid_t process = std::stoi(name);
    if (read_about(process, "cmdline").find(argument) != std::string::npos) {
      found.push_back(process);
    }
  }
  return found;
}

bool is_alive(pid_t process) {
  const char state = state_of(process);
  return state != 'X' && state != 'Z';
}

bool is_paused(pid_t process) { return std::toupper(state_of(process)) == 'T'; }  // 't' if it is traced

}  // namespace tenon::test
