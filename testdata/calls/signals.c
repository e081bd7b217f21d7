// Calls that meet signals. No handler here has SA_RESTART.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

static _Atomic int signals;

static void count(int signal) {
  (void)signal;
  ++signals;
}

static void handle(int signal) {
  CHECK(sigaction(signal, &(struct sigaction){.sa_handler = count}, NULL) == 0);
}

static void start_timer(long microseconds) {
  handle(SIGALRM);
  CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL) == 0);
}

static void* look_at_files(void* unused) {
  struct stat about;
  for (const int last = signals + 300; signals < last;) {
    CHECK(stat(".", &about) == 0);
    CHECK(access("absent", F_OK) < 0 && errno == ENOENT);
    CHECK(close(open("/dev/null", O_RDONLY)) == 0);
    CHECK(stat("/tmp/.", &about) == 0);
  }
  return unused;
}

static void expect_success_of(pid_t child) {
  int status = 0;
  CHECK(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0);
}

static void timer(void) {
  start_timer(500);
  look_at_files(NULL);
}

static void* look_when_told(void* pipe_end) {
  char byte;
  CHECK(TEMP_FAILURE_RETRY(read(*(int*)pipe_end, &byte, 1)) == 1);
  return look_at_files(NULL);
}

// The thread that gets the signals is older than the handler.
static void older_thread(void) {
  int ends[2];
  pthread_t thread;
  CHECK(pipe(ends) == 0 && pthread_create(&thread, NULL, look_when_told, ends) == 0);
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  start_timer(500);
  CHECK(write(ends[1], "", 1) == 1 && pthread_join(thread, NULL) == 0);
}

static void inherited_handler(void) {
  handle(SIGALRM);
  const pid_t child = fork();
  if (child > 0) return expect_success_of(child);
  CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL) == 0);
  look_at_files(NULL);
}

static void sent_by_parent(void) {
  handle(SIGTERM);
  const pid_t child = fork();
  if (child == 0) exit(look_at_files(NULL) != NULL);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) CHECK(kill(child, SIGTERM) == 0 && usleep(300) == 0);
  CHECK(status == 0);
}

static void timer_with_own_signal(void) {
  handle(SIGUSR1);
  timer_t id;
  CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1}, &id) == 0);
  CHECK(timer_settime(id, 0, &(struct itimerspec){{0, 500000}, {0, 500000}}, NULL) == 0);
  look_at_files(NULL);
}

static void real_waits(void) {
  int ends[2];
  char byte;
  char folder[] = "/tmp/waits.XXXXXX";
  CHECK(pipe(ends) == 0 && mkdtemp(folder) != NULL);
  char absolute[64];
  sprintf(absolute, "%s/pipe", folder);
  CHECK(mkfifo(absolute, 0600) == 0 && chdir(folder) == 0);
  start_timer(5000);
  CHECK(read(ends[0], &byte, 1) < 0 && errno == EINTR);
  CHECK(pause() < 0 && errno == EINTR);
  CHECK(open("pipe", O_RDONLY) < 0 && errno == EINTR);
  CHECK(open(absolute, O_WRONLY) < 0 && errno == EINTR);
  // With its other end open, nothing is waited for.
  CHECK(open("pipe", O_RDWR) >= 0);
  start_timer(500);
  for (const int last = signals + 200; signals < last;) CHECK(close(open("pipe", O_WRONLY)) == 0);
  CHECK(unlink(absolute) == 0 && rmdir(folder) == 0);
}

// Each child's end is a SIGCHLD, which this process ignores.
static void start_children(int count) {
  for (int i = 1; i <= count; ++i) {
    if (fork() == 0) _exit(usleep(20000 * i));
  }
}

static void ignored_signal(void) {
  int ends[2];
  struct epoll_event event = {EPOLLIN};
  const int poll = epoll_create1(0);
  handle(SIGALRM);
  CHECK(pipe(ends) == 0 && epoll_ctl(poll, EPOLL_CTL_ADD, ends[0], &event) == 0);
  start_children(3);
  if (fork() == 0) _exit(usleep(100000) || write(ends[1], "", 1) != 1);
  CHECK(epoll_wait(poll, &event, 1, -1) == 1);
}

static void ignored_signal_and_timeout(void) {
  handle(SIGALRM);
  start_children(3);
  struct epoll_event event;
  CHECK(epoll_wait(epoll_create1(0), &event, 1, 200) == 0);
}

static void ignored_signal_and_long_write(void) {
  static char bytes[1 << 20];
  int ends[2];
  handle(SIGALRM);
  start_children(3);
  CHECK(pipe(ends) == 0);
  if (fork() == 0) {
    for (close(ends[1]), usleep(150000); read(ends[0], bytes, sizeof bytes) > 0;) continue;
    _exit(0);
  }
  CHECK(write(ends[1], bytes, sizeof bytes) == sizeof bytes);
}

static void stopped_and_continued(void) {
  handle(SIGALRM);
  const pid_t child = fork();
  if (child == 0) _exit(raise(SIGSTOP));
  int status = 0;
  CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
  CHECK(usleep(20000) == 0 && waitpid(child, &status, WNOHANG) == 0 && kill(child, SIGCONT) == 0);
  expect_success_of(child);
}

static void own_debugger(void) {
  handle(SIGALRM);
  pid_t child = fork();
  if (child == 0) _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0);
  expect_success_of(child);
  child = fork();
  if (child == 0) _exit(pause());
  int status = 0;
  CHECK(ptrace(PTRACE_ATTACH, child, NULL, NULL) == 0);
  CHECK(waitpid(child, &status, 0) == child && WIFSTOPPED(status) && kill(child, SIGKILL) == 0);
}

static void debugged_child_with_handler(void) {
  const pid_t child = fork();
  if (child > 0) return expect_success_of(child);
  CHECK(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
  handle(SIGCHLD);
  CHECK(fchmod(creat("own", 0600), 0700) == 0);
}

// As a test framework does, which then asks whether a debugger is there.
static void not_traced_for_nothing(void) {
  handle(SIGINT);
  handle(SIGSEGV);
  char text[4096] = "";
  CHECK(read(open("/proc/self/status", O_RDONLY), text, sizeof text - 1) > 0);
  CHECK(strstr(text, "TracerPid:\t0\n") != NULL);
}

int main(int argc, char** argv) {
  CASE(timer)
  CASE(older_thread)
  CASE(inherited_handler)
  CASE(sent_by_parent)
  CASE(timer_with_own_signal)
  CASE(real_waits)
  CASE(ignored_signal)
  CASE(ignored_signal_and_timeout)
  CASE(ignored_signal_and_long_write)
  CASE(debugged_child_with_handler)
  CASE(stopped_and_continued)
  CASE(own_debugger)
  CASE(not_traced_for_nothing)
  return 2;
}
