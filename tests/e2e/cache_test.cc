// The local cache: shared by projects and processes, bounded, and never trusted when it is damaged.

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <list>
#include <string>

#include "support/archive.h"
#include "support/gate.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

Record stats(Project& project) { return Report{project.tenon({"cache", "stats", "--json"})}.only("cache"); }

Path blob_of(const Project& project, const Path& file) {
  const std::string digest = sha256_of(file);
  return project.cache() / "blobs" / digest.substr(0, 2) / digest;
}

void change_a_byte(const Path& file) {
  std::string bytes = read_file(file);
  bytes.at(bytes.size() / 2) ^= 1;
  write_file(file, bytes);
}

// Makes the project print the VALUE of a header in an archive, and compile `units` sources from there.
void take_sources_from_an_archive(const Project& project, int units) {
  std::vector<Entry> entries{{"top/value.h", "#define VALUE 7\n"}};
  for (int unit = 0; unit < units; ++unit) {
    const std::string name = "unit" + std::to_string(unit);
    entries.push_back({"top/" + name + ".c", "#include \"value.h\"\nint " + name + " = VALUE;\n"});
  }
  write_archive(project.path("../tree.tar.gz"), entries);
  project.remove("value.h");
  project.manifest(R"(
[native.vendor]
tree = { path = "../tree.tar.gz" }
[bin.app]
sources = ["main.c", "@tree/*.c"]
include = ["@tree"])");
}

TEST(Cache, CleanRemovesTheOutputsAndKeepsTheResults) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  project.clean();
  EXPECT_FALSE(project.has(project.output()));
  EXPECT_TRUE(project.has("main.c"));
  const Report report = project.build_report();
  EXPECT_EQ(report.ran(), Words{});
  EXPECT_EQ(report.only("summary")["ran"], "0");
  EXPECT_EQ(project.execute({project.output()}).out, "1\n");
}

TEST(Cache, CleanLeavesWhatOutLinksTo) {
  Project project{"stamp"};
  ASSERT_EQ(project.build().status, 0);
  ASSERT_TRUE(project.has("out/pkg/lib"));
  project.clean();
  EXPECT_TRUE(project.has("lib/src/lib.c"));
  EXPECT_TRUE(project.has("vendor/tree.c"));
}

TEST(Cache, LiesInTheUsersCacheFolderByDefault) {
  Project project;
  project.command().env.erase("TENON_CACHE_DIR");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_TRUE(project.has("../home/.cache/tenon/blobs"));
  project.clean();
  project.set_env("XDG_CACHE_HOME", project.path("../xdg"));
  ASSERT_EQ(project.build().status, 0);
  EXPECT_TRUE(project.has("../xdg/tenon/blobs"));
}

TEST(Cache, MayBeDeletedBetweenBuilds) {
  Project project;
  take_sources_from_an_archive(project, 1);
  EXPECT_EQ(project.run().out, "7\n");
  fs::rename(project.cache(), project.path("../old-cache"));
  project.write("main.c", program_printing("VALUE + 1", "#include \"value.h\""));
  EXPECT_EQ(project.run().out, "8\n");
}

TEST(Cache, StatsCountWhatIsStored) {
  Project project;
  EXPECT_EQ(stats(project)["blobs"], "0");
  take_sources_from_an_archive(project, 1);
  ASSERT_EQ(project.build().status, 0);
  const Record after = stats(project);
  EXPECT_EQ(std::stoull(after["blobs"]), files_below(project.cache() / "blobs").size());
  EXPECT_GE(std::stoull(after["bytes"]), fs::file_size(project.output()));
  EXPECT_GE(std::stoull(after["trees"]), 1U);
  EXPECT_GE(std::stoull(after["results"]), 3U);
}

TEST(Cache, HasALimitByDefault) {
  Project project;
  EXPECT_EQ(stats(project)["limit"], std::to_string(10ULL << 30U));
  project.set_env("TENON_CACHE_LIMIT", "3M");
  EXPECT_EQ(stats(project)["limit"], std::to_string(3ULL << 20U));
  EXPECT_EQ(project.tenon({"cache", "gc", "--limit", "plenty"}).status, 2);
}

TEST(Cache, GcRemovesOnlyWhatIsOverTheLimit) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  const std::string before = stats(project)["bytes"];
  EXPECT_EQ(project.tenon({"cache", "gc"}).status, 0);
  EXPECT_EQ(stats(project)["bytes"], before);
  EXPECT_EQ(project.tenon({"cache", "gc", "--limit", "4K"}).status, 0);
  EXPECT_LE(std::stoull(stats(project)["bytes"]), 4096U);
  project.clean();
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Cache, BuildsKeepItNearItsLimitWithoutBeingAsked) {
  Project project;
  project.set_env("TENON_CACHE_LIMIT", "4M");
  for (int version = 1; version <= 10; ++version) {
    project.write("big.c", "char big[1 << 20] = {" + std::to_string(version) + "};\n");
    ASSERT_EQ(project.build().status, 0);
  }
  // Each build stores 2 MB.
  EXPECT_LT(std::stoull(stats(project)["bytes"]), 8U << 20U);
}

TEST(Cache, GcBesideABuildTakesNothingThatTheBuildUses) {
  Project project;
  project.set_env("TENON_CACHE_LIMIT", "1K");
  take_sources_from_an_archive(project, 20);
  Gate gate;
  project.wrap_compile_of("unit5.c", gate.command() + R"(cc "$@")");
  Process build = project.start("build", {"--json"});
  gate.wait_for_step();
  EXPECT_EQ(project.tenon({"cache", "gc"}).status, 0);
  gate.open();
  ASSERT_TRUE(eventually([&] { return project.tenon({"cache", "gc"}).status != 0 || !build.running(); }));
  EXPECT_FALSE(build.running());

  const Result result = build.wait();
  ASSERT_EQ(result.status, 0);
  const Report report{result};
  EXPECT_EQ(report.ran("unpack").size(), 1U);
  EXPECT_EQ(report.ran("compile").size(), 21U);
  EXPECT_EQ(report.ran("link").size(), 1U);
  EXPECT_EQ(project.execute({project.output()}).out, "7\n");
}

TEST(Damage, SpoiledBlobsAreMissesAndAreRepaired) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  const Path program = blob_of(project, project.output());
  for (const Path& blob : files_below(project.cache() / "blobs")) {
    if (blob != program && read_file(blob).starts_with("\177ELF")) {
      write_file(blob, "");
    }
  }
  change_a_byte(program);
  project.clean();

  const Report report = project.build_report();
  EXPECT_EQ(report.ran("compile"), Words{"main.c"});
  EXPECT_EQ(report.ran("link").size(), 1U);
  EXPECT_EQ(project.execute({project.output()}).out, "1\n");
  EXPECT_TRUE(same_bytes(read_file(program), read_file(project.output())));
  EXPECT_EQ(project.tenon({"cache", "verify"}).status, 0);
}

TEST(Damage, SpoiledResultsAreMisses) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  for (const Path& result : files_below(project.cache() / "results")) {
    change_a_byte(result);
  }
  project.clean();
  EXPECT_EQ(project.build_report().ran("compile"), Words{"main.c"});
  EXPECT_EQ(project.execute({project.output()}).out, "1\n");
}

TEST(Damage, EditedFileOfAnUnpackedTreeIsNotCompiled) {
  Project project;
  take_sources_from_an_archive(project, 1);
  EXPECT_EQ(project.run().out, "7\n");
  const std::vector<Path> unpacked = files_below(project.cache() / "trees");
  const auto header = std::ranges::find(unpacked, "value.h", &Path::filename);
  ASSERT_TRUE(header != unpacked.end());
  write_file(*header, "#define VALUE 0\n");
  project.write("main.c", program_printing("VALUE + 1", "#include \"value.h\""));
  EXPECT_EQ(project.run().out, "8\n");
}

TEST(Damage, VerifyFindsItAndRemovesIt) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(project.tenon({"cache", "verify"}).status, 0);
  const Path blob = blob_of(project, project.output());
  change_a_byte(blob);
  EXPECT_EQ(project.tenon({"cache", "verify"}).status, 1);
  EXPECT_FALSE(fs::exists(blob));
  EXPECT_EQ(project.tenon({"cache", "verify"}).status, 0);
}

TEST(Damage, FullDiskIsNamedAndLeavesNothingPartial) {
  need_sandbox("namespaces");
  Project project;
  project.write("big.c", "char big[4 << 20] = {1};\n");

  // The small disk exists only in the namespaces of a process that holds it, where each command joins it.
  fs::create_directory(project.cache());
  Command mount;
  mount.words = {need_program("unshare"),
                 "--map-root-user",
                 "--mount",
                 "sh",
                 "-c",
                 R"(mount -t tmpfs -o size=48m small "$0" && echo mounted && exec sleep 600)",
                 project.cache()};
  Process disk{mount};
  disk.wait_for_text("mounted");
  project.command().words = {need_program("nsenter"),
                             "--target",
                             std::to_string(disk.id()),
                             "--user",
                             "--mount",
                             "--preserve-credentials",
                             "env",
                             "--chdir",
                             project.root()};
  ASSERT_EQ(project.tenon({"cache", "stats"}).status, 0);  // which takes the empty folder
  const Path ballast = project.cache() / "ballast";
  ASSERT_EQ(project.execute({"fallocate", "--length", "46M", ballast}).status, 0);

  const Result full = project.build();
  EXPECT_TRUE(refused(full, "ENV0003", 2));
  EXPECT_TRUE(contains(full.err, "No space left on device"));
  EXPECT_EQ(project.execute({"find", project.cache(), "-size", "+1024k"}).out, ballast.string() + "\n");
  ASSERT_EQ(project.execute({"rm", ballast}).status, 0);
  EXPECT_EQ(project.tenon({"cache", "verify"}).status, 0);
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Concurrency, EightProjectsShareAnEmptyCache) {
  std::list<Project> projects(8);
  for (Project& project : projects) {
    project.use_cache(projects.front().cache());
    take_sources_from_an_archive(project, 3);
  }
  std::list<Process> builds;
  for (Project& project : projects) {
    builds.emplace_back(project.command_for("run"));
  }
  for (Process& build : builds) {
    EXPECT_EQ(build.wait().out, "7\n");
  }
  EXPECT_EQ(projects.front().tenon({"cache", "verify"}).status, 0);
}

TEST(Concurrency, SecondBuildOfAProjectWaitsAndOutlivesTheFirst) {
  Project project;
  Gate gate;
  project.wrap_compile_of("main.c", gate.command() + R"(cc "$@")");
  Process first = project.start("build");
  gate.wait_for_step();
  Process second = project.start("build");
  second.wait_for_text("Waiting for another build");
  first.send(SIGKILL);
  EXPECT_EQ(first.wait().signal, SIGKILL);
  gate.open();
  EXPECT_EQ(second.wait().status, 0);
  EXPECT_EQ(project.execute({project.output()}).out, "1\n");
}

TEST(Concurrency, RunningProgramDoesNotHoldUpTheNextBuild) {
  Project project;
  project.write("value.h", "#include <unistd.h>\n#define VALUE (fputs(\"serving\", stderr), pause())\n");
  Process server = project.start("run");
  server.wait_for_text("serving");
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
}

}  // namespace
}  // namespace tenon::test
