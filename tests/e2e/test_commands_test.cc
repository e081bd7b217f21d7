// Tests that are scripts, and the built programs that they start.

#include <gtest/gtest.h>

#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// Starts `app`, which prints 1, in each of the three ways.
constexpr const char* python_script = R"(import subprocess, sys
for program in sys.argv[1], "./app", "app":
    assert subprocess.check_output([program]).strip() == b"1", program
)";

void add_python_test(const Project& project) {
  need_program("python3");
  project.write("tests/cli.py", python_script);
  project.extend_manifest(
      "[test.cli]\ncommand = ['python3', 'tests/cli.py', '@bin/app']\ndata = ['tests/*', '@bin/app']");
}

void add_script(const Project& project, const std::string& text) {
  project.write("tests/run", text);
  project.extend_manifest("[test.cli]\ncommand = ['tests/run']\ndata = ['tests/*']");
}

class Scripts : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Scripts, testing::Values("namespaces", "landlock"), parameter_name);

TEST_P(Scripts, StartBuiltProgramsAndAreCachedUntilOneChanges) {
  Project project;
  project.use_sandbox(GetParam());
  add_python_test(project);
  EXPECT_EQ(project.test_report().tests(), Words{"cli passed"});
  EXPECT_EQ(project.test_report().only("test")["cached"], "true");
  project.write("value.h", "#define VALUE 2\n");
  const Record failed = project.test_report({}, 1).only("test");
  EXPECT_TRUE(project.has(Path{failed["kept"]} / "tests/cli.py"));
}

TEST_P(Scripts, StartProgramsUnderTheRunner) {
  Project project;
  project.use_sandbox(GetParam());
  add_python_test(project);
  project.write("value.h", "#include <stdlib.h>\n#define VALUE (getenv(\"EMULATED\") != 0)\n");
  EXPECT_EQ(project.test_report({}, 1).tests(), Words{"cli failed"});
  EXPECT_EQ(project.test_report({"--runner", "env EMULATED=yes"}).tests(), Words{"cli passed"});
}

TEST(Script, NeedsNoExecutableBitAndNoFirstLineAndIsConfined) {
  Project project;
  project.write("secret", "");
  add_script(project, "test ! -e '" + project.path("secret").string() + "' && echo a | grep -q a\n");
  EXPECT_EQ(project.test_report().tests(), Words{"cli passed"});
  project.write("tests/run", "#!/usr/bin/env bash\n[[ -n $BASH_VERSION ]] && exit 77\n");
  EXPECT_EQ(project.test_report().tests(), Words{"cli skipped"});
  project.write("tests/run", "#!/usr/bin/env no-such-language\n");
  EXPECT_TRUE(refused(project.test(), "TST0005"));
}

TEST(Script, RunsInTheVirtualEnvironmentOnPath) {
  Project project;
  need_program("python3");
  ASSERT_EQ(project.execute({"python3", "-m", "venv", "--without-pip", ".venv"}).status, 0);
  const Path module =
      std::filesystem::directory_iterator(project.path(".venv/lib"))->path() / "site-packages/mine.py";
  project.write(module, "status = 0\n");
  project.set_env("PATH", project.path(".venv/bin").string() + ":/usr/bin:/bin");
  add_script(project, "#!/usr/bin/env python3\nimport mine, sys\nsys.exit(mine.status)\n");
  EXPECT_EQ(project.test_report().tests(), Words{"cli passed"});
  project.write(module, "status = 12\n");
  EXPECT_EQ(project.test_report({}, 1).tests(), Words{"cli failed"});
}

TEST(Script, RunsUnderWhatAShimOfPyenvWouldChoose) {
  Project project;
  const auto add_program = [&](const std::string& path, const std::string& text) {
    project.write("../pyenv/" + path, "#!/bin/sh\n" + text + "\n");
    std::filesystem::permissions(project.path("../pyenv/" + path), std::filesystem::perms::owner_all);
  };
  add_program("shims/python3", "export PYENV_ROOT=/nowhere; exit 1");
  for (const std::string version : {"3.9.1", "3.12.9", "3.12.10"})
    add_program("versions/" + version + "/bin/python3", "echo " + version);
  project.write("../pyenv/version", "3.9.1\n");
  project.set_env("PATH", project.path("../pyenv/shims").string() + ":/usr/bin:/bin");
  add_script(project, "#!/usr/bin/env python3\n");
  EXPECT_EQ(project.test_report().only("test")["output"], "3.9.1\n");
  project.write(".python-version", "3.12\n");
  EXPECT_EQ(project.test_report().only("test")["output"], "3.12.10\n");
}

}  // namespace
}  // namespace tenon::test
