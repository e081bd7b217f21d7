// `watch`: what wakes it, and what does not.

#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <string>

#include "support/gate.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

size_t count_of(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

// `tenon watch`, with its words going to a log in the package, which it must not take for a change.
class Watch {
 public:
  explicit Watch(Project& project, Words words = {})
      : project_{project},
        // Where steps are not observed, any file of the package is an input.
        log_{project.command().limit == Limit::None ? "watch.log" : "../watch.log"},
        process_{command(std::move(words))} {}

  Process& process() { return process_; }
  [[nodiscard]] std::string log() const { return project_.read(log_); }

  // Whether it comes to rest after printing `part`, since the last call.
  testing::AssertionResult says(const std::string& part) {
    const bool said = eventually([&] {
      const std::string text = log();
      const size_t at = text.find(part, heard_);
      if (at == std::string::npos || !text.ends_with("Ctrl-C stops\n")) return false;
      heard_ = text.size();
      return true;
    });
    return said ? testing::AssertionSuccess()
                : testing::AssertionFailure() << "no '" << part << "' in\n"
                                              << log();
  }

  // Whether it links the program again, which then prints `text`.
  testing::AssertionResult builds(const std::string& text) {
    const bool built = eventually(
        [&] { return fs::exists(project_.output()) && run({project_.output()}).out == text + "\n"; });
    return built ? says("Watching")
                 : testing::AssertionFailure() << "it never printed " << text << "\n"
                                               << log();
  }

 private:
  Command command(Words words) {
    project_.write(log_, "");
    Command command = project_.command_for("watch", std::move(words));
    command.words.insert(command.words.begin(), {"sh", "-c", R"(exec "$@" >>"$0" 2>&1)", log_});
    return command;
  }

  Project& project_;
  std::string log_;
  Process process_;
  size_t heard_ = 0;
};

TEST(Watch, SeesAnEditAndAnEditorsRenameOnSave) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  Watch watch{project};
  ASSERT_TRUE(watch.builds("1"));
  project.write("value.h", "#define VALUE 2\n");
  ASSERT_TRUE(watch.builds("2"));
  EXPECT_TRUE(contains(watch.log(), "Changed value.h"));
  for (const std::string value : {"3", "4"}) {
    project.write("../saved", "#define VALUE " + value + "\n");
    fs::rename(project.path("../saved"), project.path("value.h"));
    ASSERT_TRUE(watch.builds(value));
  }
  fs::rename(project.path("value.h"), project.path("value.h~"));
  ASSERT_TRUE(watch.says("error[BLD0001]"));
  project.write("value.h", "#define VALUE 5\n");
  EXPECT_TRUE(watch.builds("5"));
}

TEST(Watch, SeesNewFilesAndFoldersUnderAPatternAndAHeaderThatShadows) {
  Project project;
  project.manifest("[bin.app]\nsources = ['src/**/*.c']\ninclude = ['yet/to/come', '.']");
  project.write("src/main.c",
                program_printing("VALUE + more", "#include <value.h>\n__attribute__((weak)) int more;"));
  Watch watch{project};
  ASSERT_TRUE(watch.builds("1"));
  fs::create_directories(project.path("src/new/deeper"));
  ASSERT_TRUE(watch.says("Changed src"));
  project.write("src/new/deeper/more.c", "int more = 10;\n");
  ASSERT_TRUE(watch.builds("11"));
  project.write("yet/to/come/value.h", "#define VALUE 2\n");
  ASSERT_TRUE(watch.builds("12"));
  fs::rename(project.path("src/new"), project.path("../gone"));
  EXPECT_TRUE(watch.builds("2"));
}

TEST(Watch, SeesAPathDependencyAndSurvivesABrokenOrMissingManifest) {
  Project project;
  const std::string tables = "[dependencies]\nlib = { path = '../lib' }\n[bin.app]\nsources = ['main.c']";
  project.manifest(tables);
  project.write("main.c", program_printing("lib", "extern int lib;"));
  Watch watch{project};
  ASSERT_TRUE(watch.says("error[PKG0004]"));
  project.write("../lib/lib.c", "int lib = 1;\n");
  project.neighbour("lib", "[native]\nsources = ['lib.c']");
  ASSERT_TRUE(watch.builds("1"));
  project.write("../lib/lib.c", "int lib = 2;\n");
  ASSERT_TRUE(watch.builds("2"));

  project.manifest("[bin.app");
  ASSERT_TRUE(watch.says("error[PKG0001]"));
  project.remove("tenon.toml");
  ASSERT_TRUE(watch.says("error["));
  project.manifest(tables + "\ndefines = ['lib=lib_too']");
  ASSERT_TRUE(watch.says("error[LNK0001]"));
  project.write("../lib/lib.c", "int lib_too = 3;\n");
  EXPECT_TRUE(watch.builds("3"));
}

TEST(Watch, SeesTheHeaderOfAUnitThatHasNeverCompiled) {
  for (const Limit limit : {Limit::None, Limit::AlreadyObserved}) {
    Project project;
    project.command().limit = limit;
    project.write("value.h", "#error not yet\n");
    Watch watch{project};
    ASSERT_TRUE(watch.says("not yet"));
    project.write("value.h", "#define VALUE 2\n");
    ASSERT_TRUE(watch.builds("2"));
    project.write("value.h", "#define VALUE 3\n");
    EXPECT_TRUE(watch.builds("3"));
  }
}

TEST(Watch, LosesNoEditThatIsMadeDuringABuild) {
  Project project;
  Gate gate;
  project.write("slow.c", "int slow;\n");
  project.wrap_compile_of("slow.c", gate.command() + "\ncc \"$@\"");
  // main.c is the larger, so with one job it is done when slow.c starts.
  Watch watch{project, {"-j1"}};
  gate.wait_for_step();
  project.write("value.h", "#define VALUE 2\n");
  gate.open();
  EXPECT_TRUE(watch.builds("2"));
}

TEST(Watch, LeavesTheProjectToOthersAndIsNotWokenByOutputsOrUnreadFiles) {
  Project project;
  project.write("notes.txt", "");
  Watch watch{project};
  ASSERT_TRUE(watch.builds("1"));
  const Result other = project.build({"--release"});
  EXPECT_EQ(other.status, 0);
  EXPECT_TRUE(lacks(other.err, "Waiting"));
  project.write("notes.txt", "read by no step");
  project.write(".main.c.swp", "");
  project.write("value.h", "#define VALUE 2\n");
  ASSERT_TRUE(watch.builds("2"));
  EXPECT_EQ(count_of(watch.log(), "Changed"), 1U) << watch.log();

  watch.process().send(SIGINT);
  EXPECT_EQ(watch.process().wait().signal, SIGINT);
}

TEST(Watch, RunsTheNamedTestsAgainWhenTheirDataChanges) {
  Project project;
  project.manifest("[test.one]\nsources = ['test.c']\ndata = ['data']\n[test.other]\nsources = ['absent.c']");
  project.write("test.c",
                "#include <stdio.h>\nint main(void) { return fgetc(fopen(\"data\", \"r\")) != 'y'; }\n");
  project.write("data", "no");
  Watch watch{project, {"test", "one", "--toolchain", "host", "--junit", "report.xml"}};
  ASSERT_TRUE(watch.says("Failed one"));
  project.write("data", "yes");
  ASSERT_TRUE(watch.says("Passed one"));
  EXPECT_TRUE(contains(project.read("report.xml"), "tests=\"1\" failures=\"0\""));
}

TEST(Watch, CtrlCDuringABuildEndsItAndItsSteps) {
  Project project;
  const Gate gate;
  project.wrap_compile_of("main.c", gate.command());
  Watch watch{project};
  gate.wait_for_step();
  watch.process().send(SIGINT);
  EXPECT_EQ(watch.process().wait().signal, SIGINT);
  EXPECT_TRUE(eventually([&] { return gate.waiting().empty(); }));
}

TEST(Watch, NamesTheSettingToRaiseAtALimitOfInotify) {
  need_sandbox("namespaces");
  for (const std::string limit : {"watches", "instances"}) {
    Project project;
    // A user namespace has limits of its own.
    project.command().words = {"unshare",
                               "--map-root-user",
                               "sh",
                               "-c",
                               "echo 0 >/proc/sys/user/max_inotify_" + limit + " && exec \"$@\"",
                               "sh"};
    const Result result = project.start("watch").wait();
    EXPECT_TRUE(refused(result, "ENV0003", 2));
    EXPECT_TRUE(contains(result.err, "sysctl fs.inotify.max_user_" + limit));
  }
}

}  // namespace
}  // namespace tenon::test
