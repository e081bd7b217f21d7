#include "sandbox/keeper/filter_program.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/fs.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <map>
#include <span>

#include "base/text.h"
#include "sandbox/calls.h"

namespace sandbox {
namespace {

using Rules = std::map<uint32_t, FilterProgram>;

constexpr sock_filter answer(uint32_t action) { return {BPF_RET | BPF_K, 0, 0, action}; }
constexpr sock_filter refuse(int error) { return answer(SECCOMP_RET_ERRNO | error); }
constexpr sock_filter allow = answer(SECCOMP_RET_ALLOW);
constexpr sock_filter notify = answer(SECCOMP_RET_USER_NOTIF);

constexpr sock_filter load(size_t offset) {
  return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<uint32_t>(offset)};
}
constexpr sock_filter load_argument(int index) {
  return load(offsetof(seccomp_data, args) + sizeof(uint64_t) * index);
}
constexpr sock_filter mask(uint32_t bits) { return {BPF_ALU | BPF_AND | BPF_K, 0, 0, bits}; }
// Skips `yes` instructions if the test holds, else `no`.
constexpr sock_filter jump(uint16_t test, uint32_t value, size_t yes, size_t no) {
  return {static_cast<uint16_t>(BPF_JMP | test | BPF_K), static_cast<uint8_t>(yes), static_cast<uint8_t>(no),
          value};
}

// The kernel runs the program for every call number when it installs it, so a search is worth having.
FilterProgram search(std::span<const Rules::value_type> rules) {
  FilterProgram program;
  if (rules.size() <= 3) {
    for (const auto& [number, body] : rules) {
      program.push_back(jump(BPF_JEQ, number, 0, body.size()));
      base::append(program, body);
    }
    program.push_back(allow);
    return program;
  }
  const size_t half = rules.size() / 2;
  const FilterProgram lower = search(rules.first(half));
  program.push_back(jump(BPF_JGE, rules[half].first, 0, 1));
  program.push_back({BPF_JMP | BPF_JA, 0, 0, static_cast<uint32_t>(lower.size())});
  base::append(program, lower);
  base::append(program, search(rules.subspan(half)));
  return program;
}

void add_observation(Rules& rules, const FilterPolicy& policy) {
  for (const Call& call : path_calls) {
    if (policy.observes()) {
      rules[call.number] = {notify};
    } else if (policy.backend == Backend::Landlock && call.sets_attributes()) {
      rules[call.number] = {refuse(EPERM)};
    }
    if (!policy.observes() || !policy.is_compiler) continue;
    if (call.number != SYS_newfstatat && call.number != SYS_statx) continue;
    // This is how libc spells fstat, on a file that was seen being opened. A filter cannot tell it from the
    // same call with a path, which no compiler makes.
    rules[call.number] = {load_argument(call.flags),
                          jump(BPF_JSET, AT_EMPTY_PATH, 0, 3),
                          load_argument(0),
                          jump(BPF_JSET, 0x80000000, 1, 0),
                          allow,
                          notify};
  }
  if (policy.observes() && policy.has_fixed_paths && policy.backend != Backend::Namespaces)
    rules[SYS_getcwd] = {notify};
  // It opens files without a system call. Many machines turn it off, so programs can do without.
  rules[SYS_io_uring_setup] = {refuse(ENOSYS)};
  for (const int number :
       {SYS_chroot, SYS_pivot_root, SYS_mount, SYS_open_tree, SYS_move_mount, SYS_fsopen, SYS_fspick,
        SYS_setns, SYS_name_to_handle_at, SYS_open_by_handle_at, SYS_fanotify_init, SYS_uselib}) {
    rules[number] = {refuse(EPERM)};
  }
}

// Gives `if_rare` when the argument is one of `rare_signals`, else `otherwise`.
FilterProgram by_signal(int argument, sock_filter if_rare, sock_filter otherwise) {
  constexpr sock_filter move_to_index{BPF_MISC | BPF_TAX, 0, 0, 0};
  constexpr sock_filter load_one{BPF_LD | BPF_IMM, 0, 0, 1};
  constexpr sock_filter shift_by_index{BPF_ALU | BPF_LSH | BPF_X, 0, 0, 0};
  return {load_argument(argument),
          jump(BPF_JGE, 32, 5, 0),
          move_to_index,
          load_one,
          shift_by_index,
          jump(BPF_JSET, rare_signals, 0, 1),
          if_rare,
          otherwise};
}

void add_signals(Rules& rules) {
  for (const SendCall& call : send_calls) rules[call.number] = by_signal(call.signal, notify, allow);
  // With a null pointer, it only asks what the handler is.
  const sock_filter load_high_half = load(load_argument(1).k + sizeof(uint32_t));
  rules[SYS_rt_sigaction] = {load_argument(1), jump(BPF_JEQ, 0, 0, 3), load_high_half, jump(BPF_JEQ, 0, 0, 1),
                             allow};
  base::append(rules[SYS_rt_sigaction], by_signal(0, allow, notify));
  rules[SYS_timer_create] = {notify};
  rules[SYS_ptrace] = {load_argument(0),
                       jump(BPF_JEQ, PTRACE_TRACEME, 3, 0),
                       jump(BPF_JEQ, PTRACE_ATTACH, 2, 0),
                       jump(BPF_JEQ, PTRACE_SEIZE, 1, 0),
                       allow,
                       notify};
}

void add_isolation(Rules& rules, const FilterPolicy& policy) {
  // Keyrings have no namespace, and hold the user's secrets.
  for (const int number : {SYS_keyctl, SYS_add_key, SYS_request_key, SYS_bpf})
    rules[number] = {refuse(EPERM)};
  for (const int number :
       {SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr}) {
    rules[number] = {refuse(ENOTSUP)};
  }
  if (policy.backend == Backend::Namespaces) {
    // A virtual machine's sockets to its host are in no network namespace.
    rules[SYS_socket] = {load_argument(0), jump(BPF_JEQ, AF_VSOCK, 0, 1), refuse(EAFNOSUPPORT), allow};
    if (policy.own_network) return;
  }
  // The observer refuses them too, and can then say why a test failed.
  const bool explains = policy.observes() && policy.backend == Backend::Landlock;
  for (const int number : ipc_calls) rules[number] = {explains ? notify : refuse(ENOSYS)};
}

void add_what_landlock_lacks(Rules& rules, const FilterPolicy& policy) {
  rules[SYS_socket] = {refuse(EACCES)};
  if (policy.observes()) {
    for (const int number : socket_calls) rules[number] = {notify};
  }
  // One of a pair of datagram sockets can send to any other socket.
  rules[SYS_socketpair] = {load_argument(1),
                           mask(0xf),
                           jump(BPF_JEQ, SOCK_STREAM, 2, 0),
                           jump(BPF_JEQ, SOCK_SEQPACKET, 1, 0),
                           policy.observes() ? notify : refuse(EACCES),
                           allow};
  rules[SYS_ioctl] = {load_argument(1), jump(BPF_JEQ, FS_IOC_SETFLAGS, 2, 0),
                      jump(BPF_JEQ, FS_IOC_FSSETXATTR, 1, 0), allow, refuse(EPERM)};
  if (policy.landlock_version >= 3) return;
  // Before version 3 Landlock lets a file that may only be read be truncated.
  rules[SYS_truncate] = {refuse(EPERM)};
  for (const Call& call : path_calls) {
    if (call.use != Call::Use::Open) continue;
    rules[call.number] = {load_argument(call.flags),          mask(O_ACCMODE | O_TRUNC),
                          jump(BPF_JEQ, O_TRUNC, 2, 0),       jump(BPF_JEQ, O_ACCMODE | O_TRUNC, 1, 0),
                          policy.observes() ? notify : allow, refuse(EACCES)};
  }
  rules[SYS_openat2] = {refuse(ENOSYS)};  // its flags are out of a filter's sight
}

}  // namespace

FilterProgram filter_program(const FilterPolicy& policy) {
  Rules rules;
  add_observation(rules, policy);
  if (policy.observing == Observing::WithTracer) add_signals(rules);
  // An interruption shows only at the next trapped call, so there must be one more.
  if (policy.observing == Observing::WithoutTracer) rules[SYS_exit_group] = rules[SYS_exit] = {notify};
  if (policy.backend != Backend::None) add_isolation(rules, policy);
  if (policy.backend == Backend::Landlock) add_what_landlock_lacks(rules, policy);
  // Other ABIs have other numbers, and a newer call may take a path.
  constexpr uint32_t first_unknown_call = 463;
  FilterProgram program{load(offsetof(seccomp_data, arch)), jump(BPF_JEQ, AUDIT_ARCH_X86_64, 0, 2),
                        load(offsetof(seccomp_data, nr)), jump(BPF_JGE, first_unknown_call, 0, 1),
                        refuse(ENOSYS)};
  base::append(program, search(std::vector<Rules::value_type>(rules.begin(), rules.end())));
  return program;
}

int install_filter(const FilterProgram& program, bool observe) {
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return -1;
  const sock_fprog code{static_cast<uint16_t>(program.size()), const_cast<sock_filter*>(program.data())};
  const auto install = [&](unsigned long flags) {
    // Older kernels would otherwise slow the command with a guard against speculative stores.
    return static_cast<int>(
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &code));
  };
  if (!observe) return install(0);
  // Linux 5.19: once the observer has received a call, only a fatal signal interrupts it.
  constexpr unsigned long wait_killable = 1UL << 5;
  const int listener = install(SECCOMP_FILTER_FLAG_NEW_LISTENER | wait_killable);
  return listener < 0 && errno == EINVAL ? install(SECCOMP_FILTER_FLAG_NEW_LISTENER) : listener;
}

}  // namespace sandbox
