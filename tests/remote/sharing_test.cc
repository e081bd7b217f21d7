// One machine builds and uploads; another, with an empty cache, downloads. Faults never spoil a build.

#include <gtest/gtest.h>

#include <csignal>

#include "remote/builds.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

class RemoteCache : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, RemoteCache, testing::Values("nginx", "bazel", "http", "grpc"),
                         parameter_name);

// The two mocks take only real ActionResults whose blobs they hold.
TEST_P(RemoteCache, ANewMachineHitsEveryStepAtOnce) {
  const RemoteServer server{GetParam()};
  Project first;
  add_units(first, 3);
  const Record sent = first.build_report(uploading(server)).only("summary");
  EXPECT_EQ(sent["ran"], "6") << "the probe of the compiler, four compiles and the link";
  EXPECT_GT(std::stoul(sent["bytesUp"]), fs::file_size(first.output()));

  Project second{"value", "elsewhere"};
  add_units(second, 3);
  const Report report = second.build_report(reading(server));
  EXPECT_EQ(report.ran(), Words{});
  EXPECT_EQ(steps(report, "remote-cached", "compile"), 4);
  EXPECT_EQ(report.only("summary")["remoteCached"], "6");
  EXPECT_GT(std::stoul(report.only("summary")["bytesDown"]), fs::file_size(first.output()));
  EXPECT_TRUE(same_bytes(read_file(second.output()), read_file(first.output())));
  EXPECT_EQ(second.execute({second.output()}).out, "1\n");
}

TEST(Config, AHitIsOnlyForTheFilesThatTheStepRead) {
  const RemoteServer server{"nginx"};
  Project first;
  add_units(first, 2);
  first.build_report(uploading(server));

  Project second;
  add_units(second, 2);
  second.write("value.h", "#define VALUE 2\n");
  second.write("unread.h", "#error never read\n");
  const Report report = second.build_report(reading(server));
  EXPECT_EQ(report.ran("compile").size(), 1);
  EXPECT_EQ(steps(report, "remote-cached", "compile"), 2);
  EXPECT_EQ(second.run().out, "2\n");
}

TEST(Config, APrecompiledHeaderFromAnotherMachineServesANewUnit) {
  const RemoteServer server{"nginx"};
  for (const char* compiler : {"gcc", "clang-19"}) {
    Project first;
    Project second{"value", "elsewhere"};
    for (Project* project : {&first, &second}) {
      project->set_env("CC", need_program(compiler));
      project->extend_manifest("pch = 'value.h'\nflags = ['-Werror=invalid-pch']");
    }
    first.build_report(uploading(server));
    second.write("added.c", "int added = VALUE;\n");
    const Report report = second.build_report(reading(server));
    EXPECT_EQ(steps(report, "remote-cached", "precompile"), 1);
    EXPECT_EQ(report.ran("compile"), Words{"added.c"});
    EXPECT_EQ(second.execute({second.output()}).out, "1\n");
  }
}

TEST(Config, WhenTheLinkIsAHitNoObjectComesDown) {
  const RemoteServer server{"nginx"};
  Project first;
  add_units(first, 3);
  first.build_report(uploading(server));
  Project second;
  add_units(second, 3);
  second.build_report(reading(server));
  int binaries = 0;
  for (const Path& blob : server.blobs()) {
    if (!read_file(blob).starts_with("\177ELF")) continue;
    ++binaries;
    const std::string hash = blob.filename();
    EXPECT_EQ(server.requests("GET /cas/" + hash), hash == sha256_of(first.output()) ? 1 : 0);
  }
  EXPECT_EQ(binaries, 5);

  // The objects are still to be had when a later link needs them.
  second.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(second.run(reading(server)).out, "2\n");
}

TEST(Config, ObjectsThatNeverCameDownAreMadeHereOnceTheCacheIsGone) {
  RemoteServer server{"nginx"};
  Project first;
  add_units(first, 2);
  first.build_report(uploading(server));
  Project second;
  add_units(second, 2);
  second.build_report(reading(server));
  server.stop();
  second.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(second.run().out, "2\n");
}

TEST(Config, NothingGoesUpUnaskedOrFromOutsideTheSandbox) {
  const RemoteServer server{"nginx"};
  Project{}.build_report(reading(server));
  Project loose;
  loose.use_sandbox("none");
  loose.build_report(uploading(server));
  EXPECT_GT(server.requests("GET"), 0);
  EXPECT_EQ(server.requests("PUT"), 0);
}

TEST(Config, WhatWasBuiltEarlierIsUploadedToo) {
  const RemoteServer server{"nginx"};
  Project first;
  first.build_report();
  EXPECT_EQ(first.build_report(uploading(server)).ran(), Words{});
  EXPECT_EQ(Project{}.build_report(reading(server)).ran(), Words{});
}

TEST(Config, UploadsDoNotHoldUpTheBuildAndEndBeforeTenonDoes) {
  const RemoteServer server{"http"};
  server.misbehave("hold");
  Project first;
  first.set_env("TENON_REMOTE_TIMEOUT", "600");
  Process build = first.start("build", uploading(server));
  EXPECT_TRUE(eventually([&] { return fs::exists(first.output()); }));
  EXPECT_TRUE(build.running());
  EXPECT_TRUE(server.results().empty());
  server.misbehave("");
  EXPECT_EQ(build.wait().status, 0);
  EXPECT_EQ(Project{}.build_report(reading(server)).ran(), Words{});
}

TEST(Config, AWrongOrMissingBlobCostsAWarningAndAnUploadMendsIt) {
  const RemoteServer server{"http"};
  Project first;
  first.build_report(uploading(server));
  const Path blob = server.blob(sha256_of(first.output()));
  for (const bool is_missing : {false, true}) {
    write_file(blob, read_file(blob).replace(1000, 5, "wrong"));
    if (is_missing) fs::remove(blob);
    Project second;
    const Result result = second.run(uploading(server));
    EXPECT_EQ(result.out, "1\n");
    EXPECT_EQ(remote_warnings(result), 1);
    EXPECT_TRUE(same_bytes(read_file(second.output()), read_file(first.output())));
    EXPECT_EQ(Project{}.build_report(reading(server)).ran(), Words{});
  }
}

TEST(Config, AResultThatNamesAnotherPathIsAMiss) {
  const RemoteServer server{"nginx"};
  Project first;
  first.build_report(uploading(server));
  const std::string program = sha256_of(first.output());
  for (const Path& file : server.results()) {
    std::string result = read_file(file);
    // The byte before an output's digest, and its four bytes of framing, is the last of its path.
    if (const size_t at = result.find(program); at != std::string::npos) result[at - 5] = 'X';
    write_file(file, result);
  }
  Project second;
  EXPECT_EQ(second.build_report(reading(server)).ran("link").size(), 1);
  EXPECT_EQ(second.run().out, "1\n");
}

TEST(Config, AWellFormedButWrongResultCanBeReplaced) {
  const RemoteServer server{"nginx"};
  Project project;
  project.write("value.h", "");
  project.wrap_compile_of("main.c", R"(cc "$@" -DVALUE=1$(date +%N))");
  const auto on_a_new_machine = [&](const Words& words) {
    project.clean();
    project.use_cache(project.path("../" + unique_word()));
    return project.run(words).out;
  };
  const std::string wrong = on_a_new_machine(uploading(server));
  EXPECT_EQ(on_a_new_machine(uploading(server)), wrong);
  const std::string right = on_a_new_machine(reading(server) + Words{"--remote-replace"});
  EXPECT_NE(right, wrong);
  EXPECT_EQ(on_a_new_machine(reading(server)), right);
}

class BadCache : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, BadCache, testing::Values("refuses", "stall", "trickle"), parameter_name);

TEST_P(BadCache, TwoHundredUnitsCostOneWarningAndFewRequests) {
  const RemoteServer server{"http"};
  server.misbehave(GetParam() == "refuses" ? "status 403" : GetParam());
  Project project;
  // Assembly, because it is quick to translate.
  project.manifest("[bin.app]\nsources = [\"main.c\", \"*.s\"]");
  for (int n = 0; n < 200; ++n)
    project.write(std::to_string(n) + ".s",
                  ".section .note.GNU-stack\n.data\n.long " + std::to_string(n) + "\n");
  project.set_env("TENON_REMOTE_TIMEOUT", "1");
  const Result result = project.run(uploading(server));
  EXPECT_EQ(result.out, "1\n");
  EXPECT_EQ(remote_warnings(result), 1);
  // One round of requests is waited for. The clock would say the same, but not on a busy machine.
  EXPECT_LT(server.requests("headers:"), 130);
}

TEST(Config, TheHelperEndsWithTenonHoweverThatEnds) {
  const RemoteServer server{"http"};
  server.misbehave("stall");
  for (const int signal : {SIGINT, SIGKILL}) {
    Project project;
    project.set_env("TENON_REMOTE_TIMEOUT", "600");
    const int before = server.requests("headers:");
    Process build = project.start("build", reading(server));
    ASSERT_TRUE(eventually([&] { return server.requests("headers:") > before; }));
    const pid_t helper = helpers_of(build.id()).at(0);
    build.send(signal);
    EXPECT_EQ(remote_warnings(build.wait()), 0);
    EXPECT_TRUE(eventually([&] { return !is_alive(helper); }));
  }
}

TEST(Config, ABuildWithNoRemoteLoadsNeitherCurlNorGrpc) {
  Project project;
  const Path trace = project.path("../trace");
  project.command().words = {need_program("strace"), "-f", "-e", "trace=openat,execve", "-o", trace};
  project.set_env("ASAN_OPTIONS", "detect_leaks=0");  // which cannot work in a traced process
  EXPECT_EQ(project.build().status, 0);
  EXPECT_TRUE(contains(read_file(trace), "libc.so"));
  for (const char* name : {"libcurl", "libgrpc", "libprotobuf", "tenon-remote"})
    EXPECT_EQ(line_with(read_file(trace), name), "");
}

TEST(Config, AnotherUserGetsLuaForLinuxAndWindowsWithoutACompileOrALink) {
  const RemoteServer server{"nginx"};
  Project first{Example{"lua"}};
  first.use_toolchain("zig");
  Project second{Example{"lua"}};
  second.use_toolchain("zig");
  second.use_cache(second.path("../empty-cache"));
  second.use_ordinary_user();
  // The corpus may lie where that user cannot look.
  const std::string archive = "lua5.4_5.4.4.orig.tar.gz";
  second.write("../distdir/" + archive, read_file(need_corpus() / archive));

  for (const auto& [target, name] :
       {std::pair{"x86_64-linux-gnu", "lua"}, {"x86_64-windows-gnu", "lua.exe"}}) {
    first.build_report(from_corpus() + uploading(server) + Words{"--target", target});
    const Report report = second.build_report(
        reading(server) + Words{"--offline", "--distdir", second.path("../distdir"), "--target", target});
    for (const char* kind : {"compile", "link", "runtime"}) EXPECT_EQ(report.ran(kind), Words{});
    EXPECT_EQ(steps(report, "remote-cached", "link"), 2);
    const Path program = Path{"out/debug"} / target / name;
    EXPECT_TRUE(same_bytes(second.read(program), first.read(program)));
  }
}

}  // namespace
}  // namespace tenon::test
