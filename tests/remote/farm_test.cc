// Which steps go to an executor. Whole builds on a real one take minutes, and are in slow_test.cc.

#include <gtest/gtest.h>

#include <thread>

#include "remote/builds.h"

namespace tenon::test {
namespace {

TEST(Farm, AProgramIsCompiledAndLinkedOnBazelsWorker) {
  const RemoteServer server{"bazel"};
  Project project;
  use_zig_afresh(project);
  const Report report = project.build_report(executing(server));
  EXPECT_EQ(steps(report, "remote-ran", "compile"), 1);
  EXPECT_EQ(steps(report, "remote-ran", "link"), 1);
  EXPECT_EQ(report.only("summary")["remoteRan"], "2");
  EXPECT_EQ(project.execute({project.output()}).out, "1\n");
}

TEST(Farm, ModulesAreCompiledOnBazelsWorker) {
  const RemoteServer server{"bazel"};
  Project project;
  project.use_toolchain("zig");
  project.manifest("[bin.app]\nsources = ['a.cppm', 'main.cc']");
  project.write("a.cppm",
                "export module a;\nexport int a() { return 7; }\nexport int a_" + unique_word() + ";\n");
  project.write("main.cc", "#include <cstdio>\nimport a;\nint main() { std::printf(\"%d\\n\", a()); }\n");
  EXPECT_EQ(steps(project.build_report(executing(server)), "remote-ran", "compile"), 2);
  EXPECT_EQ(project.execute({project.output()}).out, "7\n");
}

// A test that fails there would run again here.
TEST(Farm, TestsThatHandleSignalsOrUseTmpPassOnBazelsWorker) {
  const RemoteServer server{"bazel"};
  Project project{"calls"};
  project.use_toolchain("zig");
  for (const auto& [program, name] : {std::pair("signals", "timer"),
                                      {"signals", "sent_by_parent"},
                                      {"signals", "real_waits"},
                                      {"files", "shared_memory"}}) {
    project.extend_manifest(std::string("[test.") + name + "]\nsources = ['" + program + ".c']\nargs = ['" +
                            name + "']\nenv = { MARK = '" + unique_word() + "' }\ntimeout = 60\n");
  }
  ASSERT_EQ(project.build({"timer", "sent_by_parent", "real_waits", "shared_memory"}).status, 0);
  EXPECT_EQ(steps(project.test_report(executing(server)), "remote-ran", "test"), 4);
}

TEST(Farm, AStepThatNeedsThisMachineStaysAndSaysWhy) {
  const RemoteServer server{"grpc"};
  Project project;
  const Result result = project.run(executing(server) + Words{"-v"});
  EXPECT_EQ(result.out, "1\n");
  EXPECT_TRUE(contains(result.err, "running here: main.c: it needs files of this machine"));
  EXPECT_EQ(server.requests("Execute"), 0);
}

TEST(Farm, AFileThatGitIgnoresKeepsItsViewersHere) {
  const RemoteServer server{"grpc"};
  server.misbehave("cache-only");
  Project project;
  use_zig_afresh(project);
  ASSERT_EQ(project.execute({need_program("git"), "init", "-q"}).status, 0);
  project.write(".gitignore", "out\nsecret.txt\n");
  project.write("secret.txt", "not for the farm");
  const Result result = project.run(executing(server) + Words{"-v"});
  EXPECT_EQ(result.out, "1\n");
  EXPECT_TRUE(contains(line_with(result.err, "running here: "), "secret.txt"));
}

TEST(Farm, AnExecutorThatIsDownCostsOneWarning) {
  RemoteServer server{"grpc"};
  server.stop();
  Project project;
  use_zig_afresh(project);
  const Result result = project.run(executing(server));
  EXPECT_EQ(result.out, "1\n");
  EXPECT_EQ(remote_warnings(result), 1);
}

TEST(Farm, RemoteJobsHaveTheirOwnLimit) {
  const RemoteServer server{"grpc"};
  server.misbehave("queue");
  Project project;
  use_zig_afresh(project);
  add_units(project, 8, unique_word());
  Process build = project.start("build", executing(server) + Words{"-j", "1", "--remote-jobs", "3"});
  EXPECT_TRUE(eventually([&] { return server.requests("Execute") >= 3; }, std::chrono::minutes{15}));
  std::this_thread::sleep_for(std::chrono::milliseconds{500});
  EXPECT_EQ(server.requests("Execute"), 3);
}

}  // namespace
}  // namespace tenon::test
