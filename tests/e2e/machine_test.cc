// Machines that are set up otherwise than most: few open files, and a cache from which nothing may run.

#include <gtest/gtest.h>

#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

Result under(Project& project, const Words& wrapper, const std::string& verb, const Words& words = {}) {
  Command command = project.command_for(verb, words);
  command.words.insert(command.words.begin(), wrapper.begin(), wrapper.end());
  return run(command);
}

void add_slow_units(Project& project, int count) {
  for (int i = 0; i < count; ++i) project.write("u" + std::to_string(i) + ".c", "");
  project.wrap_compile_of("u*.c", R"(sleep 0.5; cc "$@")");
}

TEST(OpenFiles, ManyJobsFitUnderALowSoftLimitWhichProgramsKeep) {
  Project project;
  add_slow_units(project, 40);
  project.write("main.c", program_printing("(int)sysconf(_SC_OPEN_MAX)", "#include <unistd.h>\n"));
  const Words low{need_program("prlimit"), "--nofile=64:1024"};
  EXPECT_EQ(under(project, low, "run", {"-j", "40"}).out, "64\n");
  project.extend_manifest("[test.limit]\nsources = ['main.c']\n");
  EXPECT_TRUE(contains(under(project, low, "test", {"-v"}).text(), "64\n"));
}

TEST(OpenFiles, LowHardLimitMeansFewerJobs) {
  Project project;
  add_slow_units(project, 40);
  EXPECT_EQ(under(project, {need_program("prlimit"), "--nofile=128:128"}, "run", {"-j", "512"}).out, "1\n");
}

TEST(NoexecCache, IsNamedByTheTestThatCannotRunAndByDoctor) {
  need_sandbox("namespaces");
  Project project;
  project.extend_manifest("[test.t]\nsources = ['main.c']\n");
  const Words noexec{
      need_program("unshare"),
      "-rm",
      "sh",
      "-c",
      R"(mkdir -p "$TENON_CACHE_DIR" && mount -t tmpfs -o noexec x "$TENON_CACHE_DIR" && exec "$@")",
      "sh"};
  EXPECT_EQ(under(project, noexec, "run").out, "1\n");
  const Result result = under(project, noexec, "test");
  EXPECT_TRUE(refused(result, "ENV0003", 2));
  EXPECT_TRUE(contains(result.err, "noexec"));

  Words doctor = noexec;
  doctor.insert(doctor.end(), {tenon_program(), "doctor"});
  const Result told = project.execute(doctor);
  EXPECT_EQ(told.status, 2);
  EXPECT_TRUE(contains(line_with(told.out, "cache:"), "noexec"));
}

}  // namespace
}  // namespace tenon::test
