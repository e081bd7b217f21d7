// The system calls that are trapped, on x86-64. The keeper's filter traps exactly these, and the
// observer reads their arguments by the same tables.
#pragma once

#include <sys/syscall.h>

#include <csignal>
#include <cstdint>

#ifndef __x86_64__
#error "the observer knows only the system calls of x86-64"
#endif

namespace sandbox {

struct Call {
  enum class Use : uint8_t {
    Look,      // follows a final link, unless the flags say not to
    LookLink,  // never follows it
    Open,
    ReadLink,
    Execute,
    Create,
    CreateLink,
    Enter,
    List,
    // Landlock does not govern these, so under it the observer does them or refuses them.
    SetMode,
    SetOwner,
    SetTimes,
  };
  static constexpr int none = -1;

  int number;
  Use use;
  // Which argument is which. Without a path, the call is about the descriptor itself.
  int path = 0;
  int folder = none;
  int flags = none;
  int value = none;

  bool sets_attributes() const { return use >= Use::SetMode; }
};

inline constexpr int fchmodat2_call = 452;  // newer than Debian 12's headers

// A call with two paths has two rows.
inline constexpr Call path_calls[] = {
    {SYS_openat, Call::Use::Open, 1, 0, 2},
    {SYS_newfstatat, Call::Use::Look, 1, 0, 3},
    {SYS_access, Call::Use::Look},
    {SYS_readlink, Call::Use::ReadLink},
    {SYS_execve, Call::Use::Execute},
    {SYS_open, Call::Use::Open, 0, Call::none, 1},
    {SYS_openat2, Call::Use::Open, 1, 0, 2},
    {SYS_stat, Call::Use::Look},
    {SYS_lstat, Call::Use::LookLink},
    {SYS_statx, Call::Use::Look, 1, 0, 2},
    {SYS_statfs, Call::Use::Look},
    {SYS_faccessat, Call::Use::Look, 1, 0},
    {SYS_faccessat2, Call::Use::Look, 1, 0, 3},
    {SYS_readlinkat, Call::Use::ReadLink, 1, 0},
    {SYS_execveat, Call::Use::Execute, 1, 0, 4},
    {SYS_getxattr, Call::Use::Look},
    {SYS_lgetxattr, Call::Use::LookLink},
    {SYS_listxattr, Call::Use::Look},
    {SYS_llistxattr, Call::Use::LookLink},
    {SYS_inotify_add_watch, Call::Use::Look, 1},
    {SYS_truncate, Call::Use::Look},
    {SYS_unlink, Call::Use::LookLink},
    {SYS_unlinkat, Call::Use::LookLink, 1, 0},
    {SYS_rmdir, Call::Use::LookLink},
    {SYS_creat, Call::Use::Create},
    {SYS_mkdir, Call::Use::Create},
    {SYS_mkdirat, Call::Use::Create, 1, 0},
    {SYS_mknod, Call::Use::Create},
    {SYS_mknodat, Call::Use::Create, 1, 0},
    {SYS_rename, Call::Use::LookLink},
    {SYS_rename, Call::Use::Create, 1},
    {SYS_renameat, Call::Use::LookLink, 1, 0},
    {SYS_renameat, Call::Use::Create, 3, 2},
    {SYS_renameat2, Call::Use::LookLink, 1, 0},
    {SYS_renameat2, Call::Use::Create, 3, 2},
    {SYS_link, Call::Use::LookLink},
    {SYS_link, Call::Use::Create, 1},
    {SYS_linkat, Call::Use::LookLink, 1, 0, 4},
    {SYS_linkat, Call::Use::Create, 3, 2},
    {SYS_symlink, Call::Use::CreateLink, 1},
    {SYS_symlinkat, Call::Use::CreateLink, 2, 1},
    {SYS_chdir, Call::Use::Enter},
    {SYS_fchdir, Call::Use::Enter, Call::none, 0},
    {SYS_getdents, Call::Use::List, Call::none, 0},
    {SYS_getdents64, Call::Use::List, Call::none, 0},
    {SYS_chmod, Call::Use::SetMode, 0, Call::none, Call::none, 1},
    {SYS_fchmod, Call::Use::SetMode, Call::none, 0, Call::none, 1},
    {SYS_fchmodat, Call::Use::SetMode, 1, 0, Call::none, 2},
    {fchmodat2_call, Call::Use::SetMode, 1, 0, 3, 2},
    {SYS_chown, Call::Use::SetOwner},
    {SYS_lchown, Call::Use::SetOwner},
    {SYS_fchown, Call::Use::SetOwner, Call::none, 0},
    {SYS_fchownat, Call::Use::SetOwner, 1, 0, 4},
    {SYS_utimensat, Call::Use::SetTimes, 1, 0, 3, 2},
    {SYS_futimesat, Call::Use::SetTimes, 1, 0, Call::none, 2},
    {SYS_utimes, Call::Use::SetTimes, 0, Call::none, Call::none, 1},
    {SYS_utime, Call::Use::SetTimes, 0, Call::none, Call::none, 1},
};

// See sandbox/signal_guard.h. Compilers and test frameworks all have handlers for these signals, which they
// hardly ever get: each comes from a fault of the thread's own, or from a call that names it.
inline constexpr uint32_t rare_signals = 1U << SIGHUP | 1U << SIGINT | 1U << SIGQUIT | 1U << SIGILL |
                                         1U << SIGTRAP | 1U << SIGABRT | 1U << SIGBUS | 1U << SIGFPE |
                                         1U << SIGUSR1 | 1U << SIGSEGV | 1U << SIGUSR2 | 1U << SIGPIPE |
                                         1U << SIGTERM | 1U << SIGXCPU | 1U << SIGXFSZ | 1U << SIGSYS;

// A call that sends a signal, and which of its arguments name the signal and the process.
struct SendCall {
  int number;
  int signal;
  int process = Call::none;
};

inline constexpr SendCall send_calls[] = {
    {SYS_kill, 1, 0}, {SYS_tgkill, 2, 0},        {SYS_rt_sigqueueinfo, 1, 0}, {SYS_rt_tgsigqueueinfo, 2, 0},
    {SYS_tkill, 1},   {SYS_pidfd_send_signal, 1}};

inline constexpr int other_signal_calls[] = {SYS_rt_sigaction, SYS_timer_create, SYS_ptrace};

// The rest are trapped only under Landlock. See sandbox/socket_broker.h.
inline constexpr int socket_calls[] = {SYS_socket,  SYS_socketpair,  SYS_bind,       SYS_listen,
                                       SYS_connect, SYS_getsockname, SYS_getpeername};

// System V IPC and message queues, which only a namespace can make private.
inline constexpr int ipc_calls[] = {SYS_shmget,     SYS_shmat,   SYS_shmctl,   SYS_semget, SYS_semop,
                                    SYS_semtimedop, SYS_semctl,  SYS_msgget,   SYS_msgsnd, SYS_msgrcv,
                                    SYS_msgctl,     SYS_mq_open, SYS_mq_unlink};

}  // namespace sandbox
