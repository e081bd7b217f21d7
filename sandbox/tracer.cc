#include "sandbox/tracer.h"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "sandbox/interruption.h"
#include "sandbox/notifications.h"
#include "sandbox/processes.h"

namespace sandbox {
namespace {

// The kernel's ERESTARTSYS and ERESTARTNOHAND. With the first, a handler's SA_RESTART decides whether the
// call restarts or fails with EINTR. With the second, it restarts if no handler runs.
constexpr int restart_if_asked = 512;
constexpr int restart_if_unhandled = 514;

constexpr std::array argument_registers{&user_regs_struct::rdi, &user_regs_struct::rsi,
                                        &user_regs_struct::rdx, &user_regs_struct::r10,
                                        &user_regs_struct::r8,  &user_regs_struct::r9};

int wake_signal() { return SIGRTMIN; }

bool is_stop_signal(int signal) {
  return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

user_regs_struct registers_of(pid_t id) {
  user_regs_struct registers{};
  ptrace(PTRACE_GETREGS, id, nullptr, &registers);
  return registers;
}

bool ended_with(const user_regs_struct& registers, int error) {
  return static_cast<int64_t>(registers.orig_rax) >= 0 && static_cast<int64_t>(registers.rax) == -error;
}

Tracee call_in(pid_t id, const user_regs_struct& registers) {
  seccomp_notif notice{.pid = static_cast<uint32_t>(id),
                       .data = {.nr = static_cast<int>(registers.orig_rax)}};
  for (size_t i = 0; i < argument_registers.size(); ++i)
    notice.data.args[i] = registers.*argument_registers[i];
  return Tracee(notice);
}

// The paths go on the stack, where a signal's frame would.
void pass_paths(pid_t id, user_regs_struct registers, const std::vector<CallPath>& paths) {
  constexpr uint64_t red_zone = 128;
  uint64_t address = registers.rsp - red_zone;
  for (const CallPath& path : paths) {
    std::vector<long> words(path.text.size() / sizeof(long) + 1);
    std::memcpy(words.data(), path.text.data(), path.text.size());
    address -= words.size() * sizeof(long);
    for (size_t i = 0; i < words.size(); ++i)
      ptrace(PTRACE_POKEDATA, id, address + i * sizeof(long), words[i]);
    registers.*argument_registers.at(path.call->path) = address;
  }
  ptrace(PTRACE_SETREGS, id, nullptr, &registers);
}

}  // namespace

// The end of the tracing thread lets go of all that it traces.
Tracer::~Tracer() {
  if (!worker_.joinable()) return;
  run_on_own_thread([this] { ends_ = true; });
  worker_.join();
}

void Tracer::run_on_own_thread(const std::function<void()>& task) {
  std::unique_lock lock(mutex_);
  task_ = &task;
  if (!worker_.joinable()) {
    struct sigaction interrupt{};
    interrupt.sa_handler = [](int /*signal*/) {};
    sigaction(wake_signal(), &interrupt, nullptr);
    worker_ = std::thread(&Tracer::work, this);
  }
  changed_.notify_all();
  // A signal that comes just before the thread starts to wait is lost on it.
  do {
    pthread_kill(worker_.native_handle(), wake_signal());
  } while (!changed_.wait_for(lock, std::chrono::milliseconds(1), [this] { return task_ == nullptr; }));
}

void Tracer::work() {
  sigset_t wake;
  sigemptyset(&wake);
  sigaddset(&wake, wake_signal());
  pthread_sigmask(SIG_UNBLOCK, &wake, nullptr);
  for (bool idle = true;;) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return task_ != nullptr || !idle; });
      if (task_ != nullptr) {
        (*std::exchange(task_, nullptr))();
        changed_.notify_all();
      }
    }
    if (ends_) return;
    int status = 0;
    const pid_t id = waitpid(-1, &status, __WALL | __WNOTHREAD);
    idle = id < 0 && errno == ECHILD;
    if (id > 0 && WIFSTOPPED(status)) on_stop(id, status);
    if (id > 0 && !WIFSTOPPED(status)) forget(id);
  }
}

bool Tracer::seize(pid_t id, bool guarded) {
  constexpr long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                           PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
  if (const auto known = threads_.find(id); known != threads_.end()) {
    known->second.guarded |= guarded && !known->second.released;
    return true;
  }
  if (ptrace(PTRACE_SEIZE, id, nullptr, options) == 0) {
    threads_[id].guarded = guarded;
    return true;
  }
  // One that a traced thread has just started is traced already.
  const ThreadStatus status = status_of(id);
  return !status.lives || status.tracer == gettid();
}

bool Tracer::guard(pid_t thread) {
  bool allowed = true;
  run_on_own_thread([&] {
    // A thread that is not traced yet may be starting another.
    for (size_t known = SIZE_MAX; std::exchange(known, threads_.size()) != threads_.size();) {
      for (const pid_t id : threads_of(thread)) allowed = seize(id, true) && allowed;
    }
  });
  return allowed;
}

std::optional<pid_t> Tracer::release(pid_t inner_id, std::function<void()> released) {
  std::optional<pid_t> found;
  if (!worker_.joinable()) return found;
  run_on_own_thread([&] {
    // One that has just been started is traced before it is known here.
    for (const pid_t process : descendants_of(keeper_)) {
      for (const pid_t id : threads_of(process)) {
        const ThreadStatus status = status_of(id);
        if (status.lives && status.tracer == gettid() && status.inner_id == inner_id) found = id;
      }
    }
    if (!found) return;
    threads_[*found].guarded = false;
    threads_[*found].released = std::move(released);
    ptrace(PTRACE_INTERRUPT, *found, nullptr, nullptr);
  });
  return found;
}

bool Tracer::replace_paths(const Tracee& tracee, const std::vector<CallPath>& paths) {
  bool stops = false;
  run_on_own_thread([&] {
    const pid_t id = tracee.thread();
    stops = seize(id, false) && threads_.contains(id) && !threads_[id].before &&
            ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr) == 0;
    if (!stops) return;
    threads_[id].call = tracee.notice().data;
    threads_[id].paths = paths;
  });
  return stops;
}

void Tracer::on_stop(pid_t id, int status) {
  constexpr int call_stop = SIGTRAP | 0x80;
  const int event = status >> 16;
  const int signal = WSTOPSIG(status);
  Thread& thread = threads_[id];  // one that is new here was started by a guarded one
  long delivered = 0;
  if (event == PTRACE_EVENT_EXEC) {
    // The new program has no handlers, and the thread that executed it has taken the process's id.
    unsigned long former = 0;
    ptrace(PTRACE_GETEVENTMSG, id, nullptr, &former);
    if (static_cast<pid_t>(former) != id) forget(static_cast<pid_t>(former));
    thread = {.guarded = false, .released = std::move(thread.released)};
  } else if (signal == call_stop) {
    on_call(id, thread);
  } else if (event == 0) {
    on_signal(id, thread, signal);
    delivered = signal;
  }
  const bool replaces = !thread.paths.empty() || thread.before;
  if (!thread.guarded && !replaces) {
    ptrace(PTRACE_DETACH, id, nullptr, delivered);
    forget(id);
  } else if (event == PTRACE_EVENT_STOP && is_stop_signal(signal)) {
    ptrace(PTRACE_LISTEN, id, nullptr, nullptr);  // it stays stopped until SIGCONT
  } else {
    ptrace(replaces ? PTRACE_SYSCALL : PTRACE_CONT, id, nullptr, delivered);
  }
}

// Only a call whose paths are replaced stops, at its start and at its end.
void Tracer::on_call(pid_t id, Thread& thread) {
  const user_regs_struct registers = registers_of(id);
  if (!thread.before) {
    const std::vector<CallPath> paths = std::exchange(thread.paths, {});
    // Before Linux 5.19 a handler may have begun to run before the thread was traced.
    if (!call_in(id, registers).makes(thread.call)) return;
    thread.before = registers;
    pass_paths(id, registers, paths);
    return;
  }
  thread.was_waiting =
      ended_with(registers, restart_if_asked) && is_real_wait(call_in(id, registers), backend_, keeper_);
  thread.before->rax = registers.rax;
  ptrace(PTRACE_SETREGS, id, nullptr, &*thread.before);
  thread.before.reset();
}

void Tracer::on_signal(pid_t id, Thread& thread, int signal) {
  thread.paths.clear();  // a handler may run first; the call is trapped again when it restarts
  user_regs_struct registers = registers_of(id);
  const bool was_waiting = std::exchange(thread.was_waiting, false);
  if (ended_with(registers, restart_if_asked)) {
    if (was_waiting || is_real_wait(call_in(id, registers), backend_, keeper_)) return;
    registers.rax = -restart_call;
  } else {
    const Tracee call = call_in(id, registers);
    const bool failed = ended_with(registers, EINTR);
    if (!failed && !may_be_cut_short(call, static_cast<int64_t>(registers.rax))) return;
    if (is_stop_signal(signal) || status_of(id).handles(signal)) return;
    // The signal is ignored, and woke the thread only because it is traced.
    if (!failed || !waits_without_limit(call)) {
      disturbed_ = true;
      return;
    }
    registers.rax = -restart_if_unhandled;
  }
  ptrace(PTRACE_SETREGS, id, nullptr, &registers);
}

void Tracer::forget(pid_t id) {
  if (const auto gone = threads_.extract(id); gone && gone.mapped().released) gone.mapped().released();
}

}  // namespace sandbox
