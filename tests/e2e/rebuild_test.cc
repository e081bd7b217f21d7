// After any change, a build gives what a clean build would, and runs only what the change reaches.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <filesystem>
#include <string>

#include "support/gate.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

TEST(Rebuild, SecondBuildDoesNothingAndSaysNothing) {
  Project project;
  EXPECT_EQ(project.build_report().ran("compile"), Words{"main.c"});
  EXPECT_TRUE(project.build_report().all("action").empty());
  const Result again = project.build({"-v"});
  EXPECT_EQ(again.status, 0);
  EXPECT_TRUE(lacks(again.text(), "Compiling"));
  EXPECT_TRUE(lacks(again.text(), "Linking"));
  EXPECT_TRUE(lacks(again.text(), "running:"));
}

TEST(Rebuild, HeaderEditRecompilesOnlyTheUnitsThatReadIt) {
  Project project;
  project.write("other.c", "int other;\n");
  EXPECT_EQ(project.run().out, "1\n");
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.build_report().ran("compile"), Words{"main.c"});
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Rebuild, FileThatNothingReadsRunsNothing) {
  Project project;
  project.write("unused.h", "#define UNUSED 1\n");
  ASSERT_EQ(project.build_report().ran("compile"), Words{"main.c"});
  project.write("unused.h", "#define UNUSED 2\n");
  project.write("notes.txt", "new\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
}

TEST(Rebuild, FileOfTheSameSizeAndTimeMovedOverASourceIsSeen) {
  Project project;
  project.write("main.c", program_printing("1"));
  project.write("../next.c", program_printing("2"));
  fs::last_write_time(project.path("../next.c"), fs::last_write_time(project.path("main.c")));
  EXPECT_EQ(project.run().out, "1\n");
  fs::rename(project.path("../next.c"), project.path("main.c"));
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Rebuild, WritesThroughOneSharedMappingAreEachSeen) {
  Project project;
  const std::string text = project.read("value.h");
  void* mapping = [&] {
    const Descriptor file{open(project.path("value.h").c_str(), O_RDWR | O_CLOEXEC), "open"};
    return mmap(nullptr, text.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  }();
  ASSERT_NE(mapping, MAP_FAILED);
  for (const std::string value : {"2", "3", "4"}) {
    static_cast<char*>(mapping)[text.find('1')] = value.front();
    EXPECT_EQ(project.run().out, value + "\n");
  }
  munmap(mapping, text.size());
}

TEST(Rebuild, EditInPlaceThatKeepsSizeAndTimeIsSeen) {
  Project project;
  const auto time = fs::last_write_time(project.path("value.h"));
  for (const std::string value : {"1", "2", "3", "4"}) {
    project.write("value.h", "#define VALUE " + value + "\n");
    fs::last_write_time(project.path("value.h"), time);
    EXPECT_EQ(project.run().out, value + "\n");
  }
}

TEST(Rebuild, TouchRunsNothing) {
  Project project;
  ASSERT_EQ(project.build_report().ran("compile"), Words{"main.c"});
  ASSERT_EQ(project.execute({"touch", "main.c", "value.h", "tenon.toml"}).status, 0);
  EXPECT_EQ(project.build_report().ran(), Words{});
}

TEST(Rebuild, UndoneEditComesFromTheCache) {
  Project project;
  EXPECT_EQ(project.run().out, "1\n");
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
  project.write("value.h", "#define VALUE 1\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Rebuild, EditThatLeavesTheObjectEqualDoesNotLink) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  project.write("value.h", "#define VALUE 1  // as before\n");
  EXPECT_EQ(project.build_report().ran(), Words{"main.c"});
}

TEST(Rebuild, ChangedDefineIsSeen) {
  Project project;
  project.write("value.h", "");
  for (const std::string value : {"1", "2"}) {
    project.manifest("[bin.app]\nsources = ['main.c']\ndefines = ['VALUE=" + value + "']");
    EXPECT_EQ(project.run().out, value + "\n");
  }
}

TEST(Rebuild, LargeHeaderThatKeepsItsSizeAndTimeIsSeenAfterAClean) {
  Project project;
  const std::string padding(size_t{1} << 20, '\n');
  project.write("value.h", "#define VALUE 1" + padding);
  const auto time = std::filesystem::last_write_time(project.path("value.h"));
  EXPECT_EQ(project.run().out, "1\n");
  project.clean();
  project.write("value.h", "#define VALUE 2" + padding);
  std::filesystem::last_write_time(project.path("value.h"), time);
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Rebuild, NewHeaderEarlierOnThePathIsSeen) {
  Project project{"two-include-folders"};
  project.write("first/unrelated.h", "");
  EXPECT_EQ(project.run().out, "1\n");
  project.write("first/value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
  project.remove("first/value.h");
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Rebuild, NewHeaderInAnIncludeFolderThatDidNotExistIsSeen) {
  Project project{"two-include-folders"};
  ASSERT_FALSE(project.has("first"));
  EXPECT_EQ(project.run().out, "1\n");
  project.write("first/value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
  project.remove("first");
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Rebuild, HeaderThatHasIncludeDidNotFindIsSeen) {
  Project project;
  project.write("value.h", "#if __has_include(\"opt.h\")\n#define VALUE 1\n#else\n#define VALUE 0\n#endif\n");
  EXPECT_EQ(project.run().out, "0\n");
  project.write("opt.h", "");
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Rebuild, LinkThatPointsElsewhereIsSeen) {
  Project project;
  project.write("one/value.h", "#define VALUE 1\n");
  project.write("two/value.h", "#define VALUE 2\n");
  project.write("value.h", "#include \"current/value.h\"\n");
  fs::create_directory_symlink("one", project.path("current"));
  EXPECT_EQ(project.run().out, "1\n");
  project.remove("current");
  fs::create_directory_symlink("two", project.path("current"));
  EXPECT_EQ(project.run().out, "2\n");
  project.write("two/value.h", "#define VALUE 3\n");
  EXPECT_EQ(project.run().out, "3\n");
}

TEST(Rebuild, DeletedHeaderFailsTheBuild) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  project.remove("value.h");
  EXPECT_TRUE(failed_with(project.build(), "BLD0001"));
}

TEST(Rebuild, FileEmbeddedByAssemblyIsSeen) {
  Project project;
  project.manifest(R"(
[bin.app]
sources = ["main.c", "embed.S"]
defines = ['BLOB="blob.txt"'])");
  project.write("embed.S", R"(
.section .rodata
.globl blob
blob: .incbin BLOB
.section .note.GNU-stack, "", @progbits
)");
  project.write("main.c", program_printing("blob - '0'", "extern const char blob;"));
  project.write("blob.txt", "1");
  EXPECT_EQ(project.run().out, "1\n");
  project.write("blob.txt", "2");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Rebuild, HeaderRewrittenDuringACompileSpoilsNoBuild) {
  Project project;
  Gate compiled;
  project.wrap_compile_of("main.c", "cc \"$@\" || exit\n" + compiled.command());
  Process build = project.start("build");
  compiled.wait_for_step();
  project.write("value.h", "#define VALUE 2\n");
  compiled.open();
  EXPECT_EQ(build.wait().status, 0);

  EXPECT_EQ(project.run().out, "2\n");
  project.write("value.h", "#define VALUE 1\n");
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Rebuild, HeaderRewrittenAndPutBackDuringACompileSpoilsNoBuild) {
  Project project;
  Gate started;
  Gate compiled;
  project.wrap_compile_of(
      "main.c", "cat value.h >/dev/null\n" + started.command() + "cc \"$@\" || exit\n" + compiled.command());
  Process build = project.start("build");
  started.wait_for_step();
  project.write("value.h", "#define VALUE 2\n");
  started.open();
  compiled.wait_for_step();
  project.write("value.h", "#define VALUE 1\n");
  compiled.open();
  EXPECT_EQ(build.wait().status, 0);

  EXPECT_EQ(project.run().out, "1\n");
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Rebuild, InputThatChangesDuringEveryTryIsAnError) {
  Project project;
  const Gate compiled;
  project.wrap_compile_of("main.c", "cc \"$@\" || exit\n" + compiled.command());
  Process build = project.start("build");
  int value = 1;
  ASSERT_TRUE(eventually([&] {
    if (!compiled.waiting().empty()) {
      project.write("value.h", "#define VALUE " + std::to_string(++value) + "\n");
      compiled.release();
    }
    return !build.running();
  }));
  EXPECT_TRUE(failed_with(build.wait(), "BLD0008"));
}

TEST(Rebuild, RenamedSourceLeavesNothingInTheArchive) {
  Project project;
  project.manifest("[native]\nsources = ['lib/*.c']");
  project.write("lib/old.c", "int answer(void) { return 1; }\n");
  ASSERT_EQ(project.build().status, 0);
  project.remove("lib/old.c");
  project.write("lib/new.c", "int answer(void) { return 2; }\n");
  ASSERT_EQ(project.build().status, 0);

  Project fresh;
  fresh.write("tenon.toml", project.read("tenon.toml"));
  fresh.write("lib/new.c", project.read("lib/new.c"));
  ASSERT_EQ(fresh.build().status, 0);
  EXPECT_TRUE(
      same_bytes(read_file(project.output("obj/app/libapp.a")), read_file(fresh.output("obj/app/libapp.a"))));
}

TEST(Rebuild, WarningIsShownAtEveryBuildUntilItIsMended) {
  Project project;
  project.write("value.h", "#warning mend me\n#define VALUE 1\n");
  EXPECT_TRUE(contains(project.build().err, "mend me"));
  EXPECT_TRUE(contains(project.build().err, "mend me"));
  project.clean();
  EXPECT_TRUE(contains(project.build().err, "mend me"));
  project.write("value.h", "#define VALUE 1\n");
  EXPECT_TRUE(lacks(project.build().err, "mend me"));
}

TEST(Rebuild, WarningIsCountedAtEveryBuild) {
  Project project;
  project.write("value.h", "#warning mend me\n#define VALUE 1\n");
  EXPECT_EQ(project.build_report().only("summary")["warnings"], "1");
  EXPECT_EQ(project.build_report().only("summary")["warnings"], "1");
  project.clean();
  const Report restored = project.build_report();
  EXPECT_EQ(restored.cached("compile"), Words{"main.c"});
  EXPECT_EQ(restored.only("summary")["warnings"], "1");
}

TEST(Rebuild, NativeProcessorFlagMeansThisProcessor) {
  Project project;
  project.write("value.h", "#ifdef __SSE4_2__\n#define VALUE 1\n#else\n#define VALUE 0\n#endif\n");
  need(contains(read_file("/proc/cpuinfo"), "sse4_2"), "a processor with SSE 4.2");
  EXPECT_EQ(project.run().out, "0\n");
  project.extend_manifest("flags = ['-march=native']");
  EXPECT_EQ(project.run().out, "1\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
}

TEST(Rebuild, OrderInWhichSourcesWereCreatedDoesNotShow) {
  const auto create = [](const Project& project, const Words& names) {
    for (const std::string& name : names) {
      project.write(name + ".c",
                    "#include <stdio.h>\n__attribute__((constructor)) static void announce(void) { puts(\"" +
                        name + "\"); }\n");
    }
  };
  Project forward;
  Project backward;
  create(forward, {"a", "b", "c", "d"});
  create(backward, {"d", "c", "b", "a"});
  EXPECT_EQ(forward.run().out, "a\nb\nc\nd\n1\n");
  EXPECT_EQ(backward.run().out, "a\nb\nc\nd\n1\n");
  EXPECT_TRUE(same_bytes(read_file(forward.output()), read_file(backward.output())));
}

// gcc takes two files with equal bytes and equal times for one, and then skips the second.
TEST(Rebuild, PragmaOnceFollowsTheTimesOfEqualHeaders) {
  Project project;
  project.write("main.c", program_printing("0\n#include \"a.h\"\n#include \"b.h\"\n"));
  project.write("a.h", "#pragma once\n+1\n");
  project.write("b.h", "#pragma once\n+1\n");
  for (const char* time : {"2020-01-01", "2021-01-01"}) {
    ASSERT_EQ(project.execute({"touch", "-d", "2020-01-01", "a.h"}).status, 0);
    ASSERT_EQ(project.execute({"touch", "-d", time, "b.h"}).status, 0);
    ASSERT_EQ(project.execute({"cc", "main.c", "-o", "../by-hand"}).status, 0);
    EXPECT_EQ(project.run().out, project.execute({"../by-hand"}).out) << time;
  }
}

TEST(Rebuild, ChangedHostCompilerRecompiles) {
  Project project;
  project.write("value.h", "");
  project.wrap_compile_of("main.c", R"(cc -DVALUE=1 "$@")");
  EXPECT_EQ(project.run().out, "1\n");
  project.wrap_compile_of("main.c", R"(cc -DVALUE=2 "$@")");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Rebuild, CallersEnvironmentChangesNothing) {
  Project project;
  ASSERT_EQ(project.build_report().ran("compile"), Words{"main.c"});
  project.set_env("CFLAGS", "-O3");
  project.set_env("CPATH", project.root());
  project.set_env("TZ", "Asia/Tokyo");
  EXPECT_EQ(project.build_report().ran(), Words{});
}

TEST(Rebuild, DeletedOrSpoiledOutputIsRestoredFromTheCache) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  const std::string built = read_file(project.output());
  project.remove(project.output());
  EXPECT_EQ(project.build_report().ran(), Words{});
  EXPECT_TRUE(same_bytes(read_file(project.output()), built));
  write_file(project.output(), "spoiled in place");
  EXPECT_EQ(project.build_report().ran(), Words{});
  EXPECT_TRUE(same_bytes(read_file(project.output()), built));
}

TEST(Rebuild, LostOrDamagedStateFileCostsNoStepAndHidesNoEdit) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  project.remove(project.output(".state"));
  EXPECT_EQ(project.build_report().ran(), Words{});

  const std::string state = read_file(project.output(".state"));
  write_file(project.output(".state"), state.substr(0, state.size() / 2));
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
}

}  // namespace
}  // namespace tenon::test
