// The tests of CTest and of Meson, as Tenon's own.

#include "foreign/foreign.h"

namespace tenon::test {
namespace {

void write_ctests(const Project& project, const std::string& tests) {
  project.remove("tenon.toml");
  need_program("ctest");
  project.write("CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.22)\nproject(app NONE)\nenable_testing()\n"
                R"(
function(shell_test name script)
  add_test(NAME ${name} COMMAND sh -c "${script}")
  if(ARGN)
    set_tests_properties(${name} PROPERTIES ${ARGN})
  endif()
endfunction()
)" + tests);
}

TEST(CTest, PropertiesDecideTheVerdict) {
  Project project;
  write_ctests(project, R"(shell_test(expected "exit 3" WILL_FAIL ON)
shell_test(surprise "true" WILL_FAIL ON)
shell_test(matches "echo all 12 well && exit 1" PASS_REGULAR_EXPRESSION "[0-9]+ well")
shell_test(barred "echo oh no" FAIL_REGULAR_EXPRESSION "no")
shell_test(declines "exit 9" SKIP_RETURN_CODE 9)
shell_test(off "false" DISABLED ON)
shell_test(slow "sleep 30" TIMEOUT 0.2)
shell_test(placed "test $WORD = yes -a -f value.h" ENVIRONMENT WORD=yes WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}))");
  EXPECT_EQ(project.test_report({}, 1).tests(),
            (Words{"barred failed", "declines skipped", "expected passed", "matches passed", "placed passed",
                   "slow timeout", "surprise failed"}));
}

TEST(CTest, ATestFindsWhatItsFixtureAndEarlierTestsLeft) {
  Project project;
  write_ctests(project, R"(shell_test(start "echo up >server" FIXTURES_SETUP server)
shell_test(client "grep up server" FIXTURES_REQUIRED server)
shell_test(stop "rm server" FIXTURES_CLEANUP server)
shell_test(write "echo 1 >file")
shell_test(read "grep 1 file" DEPENDS write)
shell_test(broken "false" FIXTURES_SETUP other)
shell_test(helpless "true" FIXTURES_REQUIRED other))");
  EXPECT_EQ(project.test_report({"client"}).tests(), Words{"client passed"});
  EXPECT_EQ(project.test_report({}, 1).tests(),
            (Words{"broken failed", "client passed", "helpless failed", "read passed", "start passed",
                   "stop passed", "write passed"}));
}

TEST(CTest, ATestRunsAgainOnlyForWhatItReadAndLeavesTheSourcesAlone) {
  Project project;
  project.write("data/one", "1");
  project.write("data/two", "2");
  write_ctests(project, R"(shell_test(one "cp one copy" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/data)
shell_test(two "grep 2 two" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/data LABELS even))");
  must(project.test());
  EXPECT_FALSE(project.has("data/copy"));
  project.write("data/two", "3");
  const Report report = project.test_report({}, 1);
  EXPECT_EQ(report.ran("test"), Words{});
  EXPECT_EQ(report.failed(), Words{"two"});
  EXPECT_EQ(project.test_report({"--skip-tag", "even"}).tests(), Words{"one passed"});
  EXPECT_EQ(project.test({"--list"}).out, "one\ntwo\n");
  EXPECT_TRUE(contains(project.test({"twoo"}).err, "two"));
}

TEST(CTest, ATestCanLookUpLocalhost) {
  Project project;
  write_ctests(project, "shell_test(name \"getent hosts localhost\")");
  EXPECT_EQ(project.test_report().tests(), Words{"name passed"});
}

TEST(CTest, AProjectWithoutTestsIsAnError) {
  Project project;
  write_ctests(project, "");
  EXPECT_TRUE(refused(project.test(), "TST0002"));
}

TEST(MesonTest, PropertiesDecideTheVerdict) {
  Project project;
  write_app(project, "meson", R"(sh = find_program('sh')
test('expected', sh, args: ['-c', 'exit 3'], should_fail: true)
test('declines', sh, args: ['-c', 'exit 77'])
test('tap', sh, args: ['-c', 'echo 1..2; echo ok; echo not ok'], protocol: 'tap')
test('placed', sh, args: ['-c', 'test $WORD = yes -a -f value.h'], env: {'WORD': 'yes'}, workdir: meson.project_source_root())
test('later', executable('later', 'main.c', include_directories: 'lib', link_with: answer, build_by_default: false)))");
  EXPECT_EQ(project.test_report({}, 1).tests(), (Words{"declines skipped", "expected passed", "later passed",
                                                       "placed passed", "prints passed", "tap failed"}));
}

TEST(MesonTest, AScriptGetsThePythonOnTheUsersPath) {
  Project project;
  must(project.execute({need_program("python3"), "-m", "venv", "--without-pip", project.path("../venv")}));
  project.set_env("PATH", project.path("../venv/bin").string() + ":/usr/bin:/bin");
  project.write("check.py",
                "#!/usr/bin/env python3\nimport sys\nassert sys.prefix.endswith('venv'), sys.prefix\n");
  write_app(project, "meson", "test('script', find_program('python3'), args: files('check.py'))");
  EXPECT_EQ(project.test_report({"script"}).tests(), Words{"script passed"});
}

}  // namespace
}  // namespace tenon::test
