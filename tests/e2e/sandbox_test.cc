// What a step can and cannot do, under each back end and for each kind of user. Every attempt that must be
// refused is also made where it must succeed, to show that the attempt itself works.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <tuple>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

using SandboxAndUser = std::tuple<std::string, std::string>;

class Confinement : public testing::TestWithParam<SandboxAndUser> {
 protected:
  static void confine(Project& project) {
    const auto& [sandbox, user] = GetParam();
    if (user == "root") {
      need_root();
    } else {
      project.use_ordinary_user();
    }
    project.use_sandbox(sandbox);
  }
};

INSTANTIATE_TEST_SUITE_P(Each, Confinement,
                         testing::Combine(testing::Values("namespaces", "landlock"),
                                          testing::Values("root", "ordinary")),
                         [](const auto& instance) {
                           return std::get<0>(instance.param) + "_" + std::get<1>(instance.param);
                         });

// A compiler that tries a line of shell script in place of compiling, and says how that went.
class NosyCompiler {
 public:
  NosyCompiler(Project& project, const std::string& attempt)
      : project_{&project},
        script_{project.wrap_compile_of("main.c", "if (" + attempt +
                                                      ") >/dev/null 2>&1; then echo verdict: allowed;"
                                                      " else echo verdict: refused; fi >&2; exit 1")} {}

  [[nodiscard]] bool is_allowed_in_a_build() const { return verdict(project_->build()); }
  [[nodiscard]] bool is_allowed_outside() const { return verdict(project_->execute({script_, "main.c"})); }

 private:
  static bool verdict(const Result& result) {
    EXPECT_TRUE(contains(result.err, "verdict: "));
    return contains(result.err, "verdict: allowed");
  }

  Project* project_;
  Path script_;
};

// Runs testdata/probe as the package's test.
Result probe(Project& project, const std::string& verb, const std::string& operand,
             const std::string& keys = {}) {
  project.manifest("[test.probe]\nsources = ['probe.c']\nargs = ['" + verb + "', '" + operand + "']\n" +
                   keys);
  return project.test({"-v"});
}

void expect_only_an_unconfined_test_can(Project& project, const std::string& verb,
                                        const std::string& operand) {
  EXPECT_TRUE(contains(probe(project, verb, operand).text(), "probe: refused")) << verb << " " << operand;
  EXPECT_TRUE(
      contains(project.execute({project.output("tests/probe"), verb, operand}).out, "probe: allowed"));
}

TEST_P(Confinement, CompileReadsItsPackageAndWritesItsTempFolder) {
  Project project;
  confine(project);
  const NosyCompiler compiler{project, R"(cat main.c value.h > "$TMPDIR/copy" && chmod 600 "$TMPDIR/copy")"};
  EXPECT_TRUE(compiler.is_allowed_in_a_build());
}

TEST_P(Confinement, CompileCannotReadTheHomeFolder) {
  Project project;
  confine(project);
  project.write("../home/diary", "private\n");
  const NosyCompiler compiler{project, "cat ../home/diary || cat " + project.path("../home/diary").string()};
  EXPECT_FALSE(compiler.is_allowed_in_a_build());
  EXPECT_TRUE(compiler.is_allowed_outside());
}

TEST_P(Confinement, CompileCannotReadOrListThePackagesDotEnv) {
  Project project;
  confine(project);
  project.write(".env", "private\n");
  const NosyCompiler compiler{
      project, "cat .env || test -e .env || ls -A | grep -Fx .env || cat " + project.path(".env").string()};
  EXPECT_FALSE(compiler.is_allowed_in_a_build());
  EXPECT_TRUE(compiler.is_allowed_outside());
}

TEST_P(Confinement, CompileCannotReachAListenerOnLoopback) {
  Project project;
  confine(project);
  const Listener listener;
  const NosyCompiler compiler{project, "bash -c ': </dev/tcp/127.0.0.1/" + listener.port() + "'"};
  EXPECT_FALSE(compiler.is_allowed_in_a_build());
  EXPECT_FALSE(listener.was_reached());
  EXPECT_TRUE(compiler.is_allowed_outside());
  EXPECT_TRUE(listener.was_reached());
}

TEST_P(Confinement, CompileCannotSeeTheCallersEnvironment) {
  Project project;
  confine(project);
  project.set_env("CALLERS_NOTE", "private");
  const NosyCompiler compiler{project, R"(test -n "$CALLERS_NOTE")"};
  EXPECT_FALSE(compiler.is_allowed_in_a_build());
  EXPECT_TRUE(compiler.is_allowed_outside());
}

TEST_P(Confinement, CompileCannotChangeItsSources) {
  for (const std::string attempt : {"echo >> value.h", "true > value.h", "mv value.h moved.h", "rm value.h",
                                    "chmod 777 value.h", "touch -d 2001-01-01 value.h"}) {
    SCOPED_TRACE(attempt);
    Project project;
    confine(project);
    const auto mode = fs::status(project.path("value.h")).permissions();
    const auto time = fs::last_write_time(project.path("value.h"));
    const NosyCompiler compiler{project, attempt};
    EXPECT_FALSE(compiler.is_allowed_in_a_build());
    EXPECT_EQ(project.read("value.h"), "#define VALUE 1\n");
    EXPECT_EQ(fs::status(project.path("value.h")).permissions(), mode);
    EXPECT_TRUE(fs::last_write_time(project.path("value.h")) == time);
    EXPECT_TRUE(compiler.is_allowed_outside());
  }
}

TEST_P(Confinement, CompileCannotAddToItsPackage) {
  Project project;
  confine(project);
  const NosyCompiler compiler{project, "echo > added.h"};
  EXPECT_FALSE(compiler.is_allowed_in_a_build());
  EXPECT_FALSE(project.has("added.h"));
  EXPECT_TRUE(compiler.is_allowed_outside());
}

TEST_P(Confinement, TestCannotReadOrChangeTheUsersFiles) {
  Project project{"probe"};
  confine(project);
  project.write("../home/diary", "private\n");
  project.write(".env", "private\n");
  project.write("notes.txt", "mine\n");
  expect_only_an_unconfined_test_can(project, "read", project.path("../home/diary"));
  expect_only_an_unconfined_test_can(project, "read", project.path(".env"));
  expect_only_an_unconfined_test_can(project, "append", project.path("notes.txt"));
  expect_only_an_unconfined_test_can(project, "chmod", project.path("notes.txt"));
  expect_only_an_unconfined_test_can(project, "create", project.path("added.txt"));
}

TEST_P(Confinement, TestCannotSeeTheCallersEnvironmentOrReachItsListener) {
  Project project{"probe"};
  confine(project);
  project.set_env("CALLERS_NOTE", "private");
  const Listener listener;
  expect_only_an_unconfined_test_can(project, "getenv", "CALLERS_NOTE");
  expect_only_an_unconfined_test_can(project, "connect", listener.port());
}

TEST_P(Confinement, NoProcessOutlivesATest) {
  Project project{"probe"};
  confine(project);
  const std::string mark = unique_word();
  const Result result = probe(project, "detach", mark);
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.text(), "probe: allowed"));
  EXPECT_EQ(processes_with(mark).size(), 0U);
}

class Sandbox : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Sandbox, testing::Values("namespaces", "landlock"), parameter_name);

TEST_P(Sandbox, HeaderOutsideTheProjectSeemsNotToExist) {
  Project project;
  project.write("../outside.h", "#define VALUE 7\n");
  project.write("value.h", "#include \"" + project.path("../outside.h").string() + "\"\n");
  project.use_sandbox("none");
  EXPECT_EQ(project.run().out, "7\n");

  // This also shows that what was built without a sandbox is not reused.
  project.use_sandbox(GetParam());
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0001"));
  EXPECT_TRUE(contains(result.err, "No such file or directory"));
}

TEST_P(Sandbox, LinkOutOfThePackageLeadsNowhere) {
  Project project;
  project.write("../outside.h", "#define VALUE 7\n");
  project.remove("value.h");
  fs::create_symlink(project.path("../outside.h"), project.path("value.h"));
  project.use_sandbox(GetParam());
  EXPECT_EQ(project.build().status, 1);
  EXPECT_EQ(project.execute({"cc", "-fsyntax-only", "main.c"}).status, 0);
}

TEST_P(Sandbox, ReadsAndFailedProbesAreObserved) {
  Project project{"two-include-folders"};
  project.use_sandbox(GetParam());
  EXPECT_EQ(project.run().out, "1\n");
  project.write("second/unused.h", "");
  EXPECT_EQ(project.build_report().ran(), Words{});
  project.write("second/value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
  project.write("first/value.h", "#define VALUE 3\n");
  EXPECT_EQ(project.run().out, "3\n");
}

TEST_P(Sandbox, ListingOfAFolderIsObserved) {
  Project project;
  project.use_sandbox(GetParam());
  project.write("value.h", "");
  project.write("items/a", "");
  project.wrap_compile_of("main.c", R"sh(cc -DVALUE="$(ls items | wc -l)" "$@")sh");
  EXPECT_EQ(project.run().out, "1\n");
  project.write("items/b", "");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST_P(Sandbox, LinkInPlaceOfAnOutputFailsTheStepAndStoresNothing) {
  Project project;
  project.use_sandbox(GetParam());
  const std::string content = unique_word();
  project.write("../outside.txt", content);
  project.wrap_compile_of("main.c", "ln -s " + project.path("../outside.txt").string() + " out/new/unit.o");
  EXPECT_TRUE(failed_with(project.build(), "BLD0007"));
  for (const Path& folder : {project.cache(), project.path("out")}) {
    for (const Path& file : files_below(folder)) {
      EXPECT_TRUE(lacks(read_file(file), content)) << file;
    }
  }
}

TEST_P(Sandbox, StepThatLeavesNoOutputFails) {
  Project project;
  project.use_sandbox(GetParam());
  project.wrap_compile_of("main.c", "true");
  EXPECT_TRUE(failed_with(project.build(), "BLD0007"));
}

TEST(Loopback, TestHasItsOwnUnderNamespaces) {
  Project project{"probe"};
  project.use_sandbox("namespaces");
  EXPECT_TRUE(contains(probe(project, "serve", "0").text(), "probe: allowed"));
}

TEST(Loopback, TestHasNoneUnderLandlockAndTheMessageSaysSo) {
  Project project{"probe"};
  project.use_sandbox("landlock");
  const Result result = probe(project, "serve", "0");
  EXPECT_TRUE(failed_with(result, "TST0001"));
  EXPECT_TRUE(contains(result.text(), "probe: refused"));
  EXPECT_TRUE(contains(result.err, "network"));
  EXPECT_EQ(probe(project, "serve", "0", "sandbox = false").status, 0);
}

TEST(Doctor, ReportsOnTheMachineAndPicksNamespacesFirst) {
  need_sandbox("namespaces");
  Project project;
  const Result doctor = project.tenon({"doctor"});
  for (const char* subject : {"landlock", "observer", "zig", "host", "cache", "builds use: namespaces"}) {
    EXPECT_TRUE(contains(doctor.text(), subject));
  }
}

TEST(Doctor, SaysWhyLandlockIsPickedWhereMountsAreRefused) {
  need_sandbox("namespaces");
  need_sandbox("landlock");
  Project project;
  project.command().limit = Limit::NoMounts;
  const Result doctor = project.tenon({"doctor"});
  EXPECT_TRUE(contains(doctor.text(), "builds use: landlock"));
  EXPECT_TRUE(contains(line_with(doctor.text(), "namespaces"), "mount"));
}

TEST(Fallback, BuildIsStillConfinedWhereMountsAreRefused) {
  need_sandbox("landlock");
  Project project;
  project.command().limit = Limit::NoMounts;
  EXPECT_EQ(project.run().out, "1\n");
  project.write(".env", "private\n");
  const NosyCompiler compiler{project, "cat .env"};
  EXPECT_FALSE(compiler.is_allowed_in_a_build());
  EXPECT_TRUE(compiler.is_allowed_outside());
}

TEST(Fallback, BackEndThatWasAskedForIsNeverReplaced) {
  Project project;
  project.command().limit = Limit::NoMounts;
  EXPECT_TRUE(refused(project.build({"--sandbox", "namespaces"}), "ENV0001", 2));
}

TEST(Fallback, WithNoBackEndNothingRunsUntilTheUserSaysSo) {
  Project project;
  project.command().limit = Limit::NoIsolation;
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "ENV0001", 2));
  EXPECT_TRUE(contains(result.err, "--sandbox none"));
  EXPECT_FALSE(project.has(project.output()));
  EXPECT_EQ(project.run({"--sandbox", "none"}).out, "1\n");
}

TEST(Fallback, UnobservedHostBuildSaysSoAndIsNeverStale) {
  Project project;
  project.command().limit = Limit::AlreadyObserved;
  const Result first = project.run();
  EXPECT_EQ(first.out, "1\n");
  EXPECT_TRUE(contains(first.err, "warning[ENV0004]"));
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
  project.clean();
  EXPECT_EQ(project.build_report().ran("compile"), Words{"main.c"});
}

TEST(Fallback, UnobservedZigBuildCountsAllThatIsVisibleAsRead) {
  Project project;
  project.use_toolchain("zig");
  project.write("main.c", project.read("main.c") + "// " + unique_word() + "\n");  // the cache is shared
  project.command().limit = Limit::AlreadyObserved;
  const Result first = project.run();
  EXPECT_EQ(first.out, "1\n");
  EXPECT_TRUE(contains(first.err, "warning[ENV0004]"));
  EXPECT_EQ(project.build_report().ran("compile"), Words{});
  project.write("unread.txt", unique_word());
  EXPECT_EQ(project.build_report().ran("compile"), Words{"main.c"});
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
}

}  // namespace
}  // namespace tenon::test
