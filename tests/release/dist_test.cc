// `dist`, `splitDebug` and `[install] files`.
#include "audit/audited.h"
#include "link/tools.h"
#include "remote/builds.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

constexpr const char* archive = "out/dist/app-1.0-x86_64-linux-gnu.tar.gz";

void write_app(Project& project, const std::string& dependency_keys = {}) {
  project.use_toolchain("zig");
  project.neighbour("dep", "version = '2.0'\n[native]\nsources = ['*.c']\n");
  project.write("../dep/dep.c", "int dep(void) { return 3; }\n");
  project.write("../dep/COPYING.txt", "Use dep freely.\n");
  project.write("main.c", program_printing("dep()", "int dep(void);"));
  project.write("docs/guide/start.md", "Start.\n");
  project.manifest("version = '1.0'\n[dependencies]\ndep = { path = '../dep'" + dependency_keys +
                   " }\n[bin.app]\nsources = ['*.c']\n"
                   "[install]\nfiles = [{ from = 'docs', to = 'share/doc/app' }, { from = 'value.h', to = "
                   "'etc/app.conf' }]\n"
                   "[profile.release]\nsplitDebug = true\n");
}

Words names_in_dist(const Project& project) {
  Words names;
  for (const Path& file : files_below(project.path("out/dist"))) names.push_back(file.filename());
  return names;
}

std::string build_id_of(Project& project, const Path& file) {
  return line_with(printed(project.execute({"readelf", "-n", file})), "Build ID");
}

TEST(Dist, HoldsWhatInstallGivesAndTheNotices) {
  Project project;
  write_app(project);
  must(project.tenon({"dist"}));
  EXPECT_EQ(names_in_dist(project), (Words{"app-1.0-x86_64-linux-gnu.tar.gz", "app.audit.json",
                                           "app.cdx.json", "app.debug", "app.spdx.json"}));
  project.write("../unpacked/.keep", "");
  must(project.execute({"tar", "-xf", archive, "-C", "../unpacked", "--strip-components=1"}));
  EXPECT_EQ(printed(project.execute({project.path("../unpacked/bin/app")})), "3\n");
  EXPECT_EQ(project.read("../unpacked/share/doc/app/guide/start.md"), "Start.\n");
  EXPECT_EQ(project.read("../unpacked/etc/app.conf"), project.read("value.h"));
  EXPECT_EQ(project.read("../unpacked/share/licenses/app/dep-2.0/COPYING.txt"), "Use dep freely.\n");
  EXPECT_TRUE(contains(project.read("../unpacked/share/licenses/app/NOTICES.txt"), "glibc"));
  must(project.tenon(
      {"audit", "--from", "out/dist/app.audit.json", "../unpacked/bin/app", "--symbol", "dep"}));
  EXPECT_EQ(build_id_of(project, "out/dist/app.debug"), build_id_of(project, "../unpacked/bin/app"));
  project.clean();
  EXPECT_FALSE(project.has("out"));
}

TEST(Dist, GivesTheSameBytesInAnotherFolderWithAnotherMask) {
  Project one;
  Project other{"value", "elsewhere"};
  other.command().umask = 077;
  other.set_env("TZ", "Asia/Tokyo");
  for (Project* project : {&one, &other}) {
    write_app(*project);
    must(project->tenon({"dist", "--target", x86_linux, "--target", windows}));
  }
  EXPECT_EQ(names_in_dist(one).size(), 10);
  const Result differences = one.execute({"diff", "-r", "out/dist", other.path("out/dist")});
  EXPECT_EQ(differences.status, 0) << differences.out;
  EXPECT_TRUE(contains(printed(one.execute({"unzip", "-t", "out/dist/app-1.0-x86_64-windows-gnu.zip"})),
                       "bin/app.exe"));
  EXPECT_TRUE(contains(one.read("out/dist/symbols-x86_64-windows-gnu/app.pdb"), "main.c"));
}

TEST(Dist, AComponentWithoutATextStopsItAndTheLastArchiveStays) {
  Project project;
  write_app(project);
  must(project.tenon({"dist"}));
  const Words before = names_in_dist(project);
  const std::string bytes = project.read(archive);
  project.remove("../dep/COPYING.txt");
  const Result result = project.tenon({"dist"});
  EXPECT_TRUE(refused(result, "AUD0008"));
  EXPECT_TRUE(contains(result.err, "'dep'"));
  EXPECT_EQ(names_in_dist(project), before);
  EXPECT_TRUE(same_bytes(project.read(archive), bytes));

  write_app(project, ", licenseFiles = ['./terms/dep.txt']");
  EXPECT_TRUE(refused(project.tenon({"dist"}), "AUD0008"));
  project.write("terms/dep.txt", "Terms.\n");
  must(project.tenon({"dist"}));
  EXPECT_TRUE(contains(printed(project.execute({"tar", "-tf", archive})), "dep-2.0/dep.txt"));
  write_app(project, ", licenseFiles = []");
  must(project.tenon({"dist"}));
}

TEST(Dist, AMemberHasTheLicenceAtTheTopOfItsWorkspace) {
  Project project;
  project.use_toolchain("zig");
  project.write("tenon.toml", "[workspace]\nmembers = ['apps/*']\n");
  project.write("LICENSE", "Terms.\n");
  project.write("apps/app/tenon.toml",
                "[package]\nname = 'app'\nversion = '1.0'\n[bin.app]\nsources = ['*.c']\n");
  project.write("apps/app/main.c", program_printing("1"));
  must(project.tenon({"dist", "-p", "app"}));
  EXPECT_EQ(printed(project.execute({"tar", "-xOf", archive, "--wildcards", "*/app-1.0/LICENSE"})),
            "Terms.\n");
}

TEST(Dist, NoSymbolsOfAnEarlierReleaseStay) {
  Project project;
  project.use_toolchain("zig");
  project.write("part.c", "int part(void) { return 2; }\n");
  const std::string tables =
      "[native]\nsources = ['part.c']\nshared = true\n[bin.app]\nsources = ['main.c']\n";
  const auto symbols = [&] {
    must(project.tenon({"dist", "--target", x86_linux, "--target", windows}));
    return std::ranges::count_if(names_in_dist(project), [](const std::string& name) {
      return name.ends_with(".pdb") || name.ends_with(".debug");
    });
  };
  project.manifest(tables + "[profile.release]\nsplitDebug = true\n");
  EXPECT_EQ(symbols(), 4);
  project.manifest(tables);
  EXPECT_EQ(symbols(), 0);
}

TEST(Dist, ACMakeProjectsInstalledBinariesHaveAudits) {
  Project project;
  project.use_toolchain("zig");
  project.manifest("[cmake]\n[profile.release]\nsplitDebug = true\n");
  project.write("part.c", "int part(void) { return 2; }\n");
  project.write("main.c", program_printing("part()", "int part(void);"));
  project.write("CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.20)\nproject(app VERSION 1.0 LANGUAGES "
                "C)\nadd_library(part SHARED part.c)\n"
                "add_executable(app main.c)\ntarget_link_libraries(app part)\ninstall(TARGETS app part)\n");
  must(project.tenon({"dist"}));
  must(project.execute({"tar", "-xf", archive, "-C", ".."}));
  must(project.tenon({"audit", "--from", "out/dist/app.audit.json", "../app-1.0-x86_64-linux-gnu/bin/app",
                      "--symbol", "main"}));
  EXPECT_TRUE(project.has("out/dist/libpart.so.debug"));
}

TEST(Dist, ACMakeProjectMayAskForAMap) {
  Project project;
  project.use_toolchain("zig");
  project.manifest("[cmake]\n");
  project.write("main.c", program_printing("1"));
  project.write(
      "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.20)\nproject(app C)\nadd_executable(app main.c)\n"
      "target_link_options(app PRIVATE -Wl,-Map=own.map,--cref)\n"
      "add_custom_command(TARGET app POST_BUILD COMMAND grep -q main own.map)\ninstall(TARGETS app)\n");
  must(project.tenon({"dist"}));
  must(project.tenon({"audit", "--from", "out/dist/app.audit.json", "--symbol", "main"}));
}

TEST(Dist, ResultsOfARemoteCacheGiveTheSameFiles) {
  const RemoteServer server{"nginx"};
  Project one;
  Project other{"value", "elsewhere"};
  for (Project* project : {&one, &other}) {
    write_app(*project);
    project->use_toolchain("host");
    project->use_cache(project->path("../own-cache"));
    Words command = uploading(server);
    command.insert(command.begin(), "dist");
    must(project->tenon(command));
  }
  const Result differences = one.execute({"diff", "-rq", "out/dist", other.path("out/dist")});
  EXPECT_EQ(differences.status, 0) << differences.out;
}

TEST(InstalledFiles, StayInThePrefixAndHaveOnePlaceEach) {
  Project project;
  for (const std::string files :
       {"{ from = 'main.c', to = '../main.c' }", "{ from = 'absent', to = 'a' }",
        "{ from = 'main.c', to = 'bin/app' }", "{ from = 'main.c', to = 'bin' }", "'main.c'"}) {
    project.manifest("[bin.app]\nsources = ['*.c']\n[install]\nfiles = [" + files + "]\n");
    EXPECT_TRUE(refused(project.start("install", {"--prefix", "../prefix"}).wait(), "PKG0002")) << files;
  }
  EXPECT_FALSE(project.has("../prefix"));
}

class SplitDebug : public testing::TestWithParam<std::string> {};

TEST_P(SplitDebug, TheSymbolsLieBesideABinaryWithTheBuildIdOfAWholeOne) {
  Project project;
  project.use_toolchain(GetParam());
  project.extend_manifest(
      "[profile.split]\ninherits = 'debug'\nsplitDebug = true\n[profile.bare]\ninherits = 'debug'\nstrip = "
      "true\n");
  for (const char* profile : {"debug", "split", "bare"}) must(project.build({"--profile", profile}));
  const std::string id = build_id_of(project, project.output());
  EXPECT_NE(id, "");
  for (const Path& file :
       {project.output("app", "split"), project.output("app.debug", "split"), project.output("app", "bare")})
    EXPECT_EQ(build_id_of(project, file), id) << file;
  EXPECT_FALSE(project.has(project.output("app.debug", "bare")));
  EXPECT_TRUE(lacks(printed(project.execute({"readelf", "-S", project.output("app", "split")})), ".symtab"));
  EXPECT_TRUE(contains(printed(project.execute({need_program("gdb"), "-batch", "-ex", "info line main",
                                                project.output("app", "split")})),
                       "main.c"));
  EXPECT_EQ(document_of(project, {"audit", "app.debug", "--profile", "split"})["kind"], "symbols");
  EXPECT_EQ(document_of(project, {"audit", "--profile", "split"})["kind"], "binary");
}

INSTANTIATE_TEST_SUITE_P(, SplitDebug, testing::Values("zig", "host"), parameter_name);

TEST(SplitSymbols, WorksForWasiAndMacOs) {
  Project project;
  prepare_to_run(project, wasi);
  project.extend_manifest("[profile.debug]\nsplitDebug = true\n");
  EXPECT_EQ(printed(project.run({"--target", wasi})), "1\n");
  must(project.build({"--target", arm_macos}));
  for (const auto& [target, name] : {std::pair(wasi, "app.wasm"), {arm_macos, "app"}}) {
    const Path binary = output_for(project, target, name);
    EXPECT_LT(project.read(binary).size(), project.read(binary.string() + ".debug").size());
    EXPECT_TRUE(contains(printed(project.tenon({"audit", "--target", target})), "In all:"));
  }
}

}  // namespace
}  // namespace tenon::test
