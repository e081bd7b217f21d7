// Being observed changes nothing that a program does. Each case of testdata/calls is also run by itself, to
// show that it asks only for what the kernel gives.

#include <gtest/gtest.h>

#include <string>
#include <tuple>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

using SandboxAndUser = std::tuple<std::string, std::string>;

class Observed : public testing::TestWithParam<SandboxAndUser> {
 protected:
  static void confine(Project& project) {
    const auto& [sandbox, user] = GetParam();
    if (user == "ordinary") project.use_ordinary_user();
    project.use_sandbox(sandbox);
  }

  static void expect_cases_to_pass(const std::string& program, const Words& cases) {
    Project project{"calls"};
    confine(project);
    for (const std::string& name : cases) {
      project.extend_manifest("[test." + name + "]\nsources = ['" + program + ".c']\nargs = ['" + name +
                              "']\nlinkFlags = ['-pthread']\ntimeout = 60\n");
    }
    const Result result = project.test();
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(lacks(result.err, "warning"));
    EXPECT_EQ(project.test_report().ran(), Words{});
    project.set_env("TMPDIR", project.root());
    for (const std::string& name : cases)
      EXPECT_EQ(project.execute({project.output("tests/" + name), name}).status, 0) << name;
  }
};

INSTANTIATE_TEST_SUITE_P(Each, Observed,
                         testing::Combine(testing::Values("namespaces", "landlock"),
                                          testing::Values("own", "ordinary")),
                         [](const auto& instance) {
                           return std::get<0>(instance.param) + "_" + std::get<1>(instance.param);
                         });

TEST_P(Observed, NoSignalFailsACallOnAFile) {
  expect_cases_to_pass(
      "signals", {"timer", "older_thread", "inherited_handler", "sent_by_parent", "timer_with_own_signal"});
}

TEST_P(Observed, SignalsInterruptAndStopWhatTheyWouldAnyway) {
  expect_cases_to_pass("signals", {"real_waits", "ignored_signal", "ignored_signal_and_timeout",
                                   "ignored_signal_and_long_write", "stopped_and_continued"});
}

TEST_P(Observed, TestCanBeItsOwnDebuggerAndSeesNoOther) {
  expect_cases_to_pass("signals", {"own_debugger", "debugged_child_with_handler", "not_traced_for_nothing"});
}

TEST_P(Observed, TestHasTempFilesSharedMemoryAndUnixSockets) {
  expect_cases_to_pass("files", {"temp_files", "shared_memory", "unix_sockets", "less_common_calls"});
}

// dash has a handler for SIGCHLD without SA_RESTART.
void count_files_in_background_jobs(Project& project) {
  for (int i = 0; i < 200; ++i) project.write("in/" + std::to_string(i), "");
  project.write("count.sh", R"(for f in in/*; do [ -f "$f" ] || continue; : > "$TMPDIR/n${f#in/}" & done
wait; set -- "$TMPDIR"/n*; echo "#define VALUE $#"
)");
  project.write("build.star", R"(def build(ctx):
    ctx.run([ctx.host_tool("dash"), "count.sh"], stdout = "count.h")
)");
  project.write("value.h", "#include <count.h>\n");
  project.manifest("[bin.app]\nsources = ['main.c']\ninclude = ['@gen']\n");
}

TEST_P(Observed, ShellWithBackgroundJobsSkipsNoFileAndIsCached) {
  Project project;
  confine(project);
  count_files_in_background_jobs(project);
  EXPECT_EQ(project.run().out, "200\n");
  project.clean();
  EXPECT_EQ(project.build_report().ran(), Words{});
  project.write("in/another", "");
  EXPECT_EQ(project.run().out, "201\n");
}

TEST_P(Observed, LeakSanitizerStillChecksATestThatHandlesSignals) {
  Project project;
  confine(project);
  project.write("leaks.c", R"(#include <signal.h>
#include <stdlib.h>
static void nothing(int signal) {}
void* volatile kept;
int main(int argc, char** argv) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = nothing}, 0);
  for (int i = 0; i < 9; ++i) kept = argc > 1 ? malloc(7) : 0;
})");
  project.manifest(
      "[test.tidy]\nsources = ['leaks.c']\n[test.leaky]\nsources = ['leaks.c']\nargs = ['leak']\n");
  EXPECT_EQ(project.test({"tidy", "--profile", "asan"}).status, 0);
  EXPECT_TRUE(contains(project.test({"leaky", "--profile", "asan"}).text(), "detected memory leaks"));
}

TEST_P(Observed, FlagForEmptyPathsHidesNoLookup) {
  Project project;
  confine(project);
  project.write("look.c", R"(#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/stat.h>
int main(void) {
  struct stat about;
  return fstatat(open("/", O_PATH), "/etc/passwd", &about, AT_EMPTY_PATH) == 0;
})");
  project.manifest("[test.look]\nsources = ['look.c']\n");
  EXPECT_EQ(project.test().status, 0);
  EXPECT_EQ(project.execute({project.output("tests/look")}).status, 1);
}

TEST_P(Observed, TestCannotReachAUnixSocketOfTheMachine) {
  Project project;
  confine(project);
  project.write("reach.c", R"(#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
int main(int argc, char** argv) {
  struct sockaddr_un file = {AF_UNIX}, abstract = {AF_UNIX}, link = {AF_UNIX, "link"};
  strcpy(file.sun_path, argv[1]);
  strcpy(abstract.sun_path + 1, argv[1]);
  struct sockaddr_un* all[] = {&file, &abstract, &link};
  int reached = 0;
  for (int i = 0; argc > 2 && i < 2; ++i) {
    const int server = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(server, (void*)all[i], sizeof file) || listen(server, 9)) return 9;
  }
  if (argc > 2) return write(1, "listening", 9) < 0 || pause();
  if (symlink(argv[1], "link")) return 9;
  for (int i = 0; i < 3; ++i) reached += !connect(socket(AF_UNIX, SOCK_STREAM, 0), (void*)all[i], sizeof file);
  return reached;
})");
  const std::string name = project.path("../own.socket");
  project.manifest("[bin.server]\nsources = ['reach.c']\n[test.reach]\nsources = ['reach.c']\nargs = ['" +
                   name + "']\n");
  ASSERT_EQ(project.build().status, 0);
  Command listen = project.command();
  listen.words = {project.output("server"), name, "listen"};
  Process server{listen};
  server.wait_for_text("listening");
  EXPECT_EQ(project.test().status, 0);
  EXPECT_EQ(project.execute({project.output("tests/reach"), name}).status, 3);
}

TEST(Observer, LeavesAShellAloneWithoutASandboxToo) {
  Project project;
  count_files_in_background_jobs(project);
  EXPECT_EQ(project.run({"--sandbox", "none"}).out, "200\n");
}

void refuse_ptrace(Project& project) {
  project.command().limit = Limit::NoPtrace;
  project.set_env("ASAN_OPTIONS", "detect_leaks=0");  // which needs ptrace
}

TEST(Observer, GivesWayWhereSignalsInterruptCallsAndPtraceIsRefused) {
  need_sandbox("namespaces");
  Project project{"calls"};
  project.extend_manifest("[test.timer]\nsources = ['signals.c']\nargs = ['timer']\n");
  refuse_ptrace(project);
  const Result result = project.test();
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(line_with(result.err, "warning[ENV0004]"), "ptrace"));
  EXPECT_EQ(project.test_report().ran(), Words{"timer"});
}

TEST(Observer, ShellSkipsNoFileWherePtraceIsRefused) {
  Project project;
  count_files_in_background_jobs(project);
  refuse_ptrace(project);
  EXPECT_EQ(project.run().out, "200\n");
  project.write("in/another", "");
  EXPECT_EQ(project.run().out, "201\n");
}

TEST(Observer, SaysWhenItMayNotReadMemory) {
  Project project;
  project.command().limit = Limit::NoReadingMemory;
  EXPECT_TRUE(contains(line_with(project.tenon({"doctor"}).out, "observer"), "no (reading a step's memory"));
  const Result result = project.run();
  EXPECT_EQ(result.out, "1\n");
  EXPECT_TRUE(contains(line_with(result.err, "warning[ENV0004]"), "process_vm_readv"));
}

TEST(Landlock, DeathTestOfGoogleTestPasses) {
  Project project;
  project.use_sandbox("landlock");
  project.write("death.cc", R"(#include <gtest/gtest.h>
TEST(Program, Dies) { EXPECT_DEATH((fputs("last words", stderr), abort()), "last words"); }
)");
  project.manifest("[test.death]\nsources = ['death.cc']\nlibs = ['gtest_main', 'gtest']\n");
  EXPECT_EQ(project.test().status, 0);
}

TEST(Landlock, TempFolderIsTheStepsOwn) {
  Project project{"probe"};
  project.use_sandbox("landlock");
  const std::string file = "/tmp/" + unique_word();
  project.manifest("[test.probe]\nsources = ['probe.c']\nargs = ['create', '" + file + "']\n");
  EXPECT_EQ(project.test().status, 0);
  EXPECT_FALSE(project.has(file));
}

TEST(Landlock, TestThatAsksForWhatOnlyNamespacesGiveIsToldSo) {
  Project project;
  project.write("ipc.c", R"(#include <sys/shm.h>
#include <sys/socket.h>
int main(void) { return (shmget(IPC_PRIVATE, 1, 0600) < 0) + (socket(AF_UNIX, SOCK_DGRAM, 0) < 0); }
)");
  project.manifest("[test.ipc]\nsources = ['ipc.c']\n");
  project.use_sandbox("landlock");
  const Result result = project.test();
  EXPECT_TRUE(refused(result, "TST0001"));
  EXPECT_TRUE(contains(line_with(result.err, "System V IPC"), "landlock"));
  EXPECT_TRUE(contains(line_with(result.err, "datagram socket"), "landlock"));
  EXPECT_TRUE(contains(line_with(result.err, "help:"), "namespaces"));
  project.use_sandbox("namespaces");
  EXPECT_EQ(project.test().status, 0);
}

TEST(Landlock, PassUnderNamespacesDoesNotServeAMachineThatFallsBackToIt) {
  need_sandbox("namespaces");
  need_sandbox("landlock");
  Project project{"probe"};
  project.manifest("[test.probe]\nsources = ['probe.c']\nargs = ['serve', '0']\n");
  EXPECT_EQ(project.test().status, 0);
  EXPECT_EQ(project.test_report({"--sandbox", "namespaces"}).ran(), Words{});
  project.command().limit = Limit::NoMounts;
  EXPECT_TRUE(failed_with(project.test(), "TST0001"));
}

}  // namespace
}  // namespace tenon::test
