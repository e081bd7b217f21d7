// The examples of linking do what they say, and real libraries run on other targets.

#include <gtest/gtest.h>

#include <csignal>
#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "link/tools.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* both_measures = "mean 4.00\nvariance 8.67\n";

// Options that build for `target` without asking the servers that an example may name.
Words from_corpus(const std::string& target, Words words = {}) {
  words.insert(words.begin(), {"--target", target, "--offline", "--distdir", need_corpus()});
  return words;
}

class LinkExamples : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, LinkExamples, testing::Values("host", "zig"), parameter_name);

TEST_P(LinkExamples, FfiCallsItsLibraryAndItsPlugin) {
  Project project{Example{"ffi"}};
  project.use_toolchain(GetParam());
  EXPECT_EQ(project.run().out, both_measures);
  const Result absent = project.run({"--", "median"});
  EXPECT_EQ(absent.status, 1);
  EXPECT_TRUE(contains(absent.err, "cannot load the plugin median.so"));
}

TEST_P(LinkExamples, EmbeddedHostIsLinkedByPlainCc) {
  Project project{Example{"embedded-host"}};
  project.use_toolchain(GetParam());
  const Record library = project.build_report({"--lib"}).only("artifact");
  must(link_with_cc(project, "out/host", {"host/main.c", "-I", project.output("include"), library["path"]},
                    link_args(library)));
  EXPECT_EQ(project.execute({project.path("out/host"), "3 4 + 6 *"}).out, "42\n");
  EXPECT_EQ(project.execute({project.path("out/host"), "3 +"}).err, "host: a number is missing\n");

  must(project.build({"--lib", "--shared"}));
  EXPECT_EQ(exported_by(project, project.output("librpn.so.1")), Words{"rpn_evaluate"});
}

TEST(CrossExamples, FfiLoadsItsPluginOnArmAndWindowsAndLinksForMacOS) {
  Project project{Example{"ffi"}};
  for (const char* target : {arm_linux, windows}) {
    prepare_to_run(project, target);
    EXPECT_EQ(printed(project.run({"--target", target})), both_measures) << target;
  }
  must(project.build({"--target", arm_macos}));
  const Path plugin = output_for(project, arm_macos, "variance.dylib");
  EXPECT_TRUE(contains(objdump(project, {"--macho", "--exports-trie"}, plugin), "_measure"));
}

constexpr const char* described_triangle = "3 corners, area 6.0, perimeter 12.0\n";

TEST(ModulesExample, RunsAndPassesItsTest) {
  Project project{Example{"modules"}};
  project.use_toolchain("zig");
  EXPECT_EQ(project.run().out, described_triangle);
  EXPECT_EQ(project.test_report().tests(), Words{"polygon passed"});
}

TEST(CrossExamples, ModulesRunOnEveryTargetAndLinkForMacOS) {
  Project project{Example{"modules"}};
  for (const char* target : {arm_linux, musl, windows, wasi}) {
    prepare_to_run(project, target);
    EXPECT_EQ(printed(project.run({"--target", target})), described_triangle) << target;
  }
  must(project.build({"--target", arm_macos}));
}

void make_archives(Project& project, Words targets = {}) {
  project.set_env("PATH", tenon_program().parent_path().string() + ":" + project.command().env["PATH"]);
  targets.insert(targets.begin(), project.path("native/make-archives.sh"));
  must(project.execute(targets));
}

TEST(CrossExamples, NativePrebuiltLinksTheArchiveOfEachTarget) {
  Project project{Example{"native-prebuilt"}};
  project.use_toolchain("zig");
  make_archives(project);
  for (const char* target : {x86_linux, arm_linux, musl, windows, wasi}) {
    prepare_to_run(project, target);
    EXPECT_EQ(printed(project.run({"--target", target})), "06730225\n") << target;
  }
  EXPECT_EQ(project.build({"--target", x86_macos, "--target", arm_macos}).status, 0);
}

TEST(CrossExamples, NativePrebuiltMakesTheSameArchivesInAnyFolder) {
  need_zig();
  Project here{Example{"native-prebuilt"}};
  Project there{Example{"native-prebuilt"}};
  make_archives(here, {x86_linux, windows});
  make_archives(there, {x86_linux, windows});
  for (const char* target : {x86_linux, windows}) {
    const Path archive = Path{"native/lib"} / target / "libadler.a";
    EXPECT_TRUE(same_bytes(here.read(archive), there.read(archive))) << target;
  }
}

class Lua : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Lua, testing::Values(arm_linux, musl, windows), target_name);

TEST_P(Lua, RunsAScriptThatRecoversFromAnError) {
  Project project{Example{"lua"}};
  prepare_to_run(project, GetParam());
  project.write("answer.lua", "print(select(2, pcall(error, math.floor(math.sqrt(1764)))))\n");
  EXPECT_EQ(printed(project.run(from_corpus(GetParam(), {"lua", "--", "answer.lua"}))), "42\n");
}

TEST(CrossExamples, LuaLinksForMacOS) {
  Project project{Example{"lua"}};
  project.use_toolchain("zig");
  must(project.build(from_corpus(arm_macos, {"lua"})));
  EXPECT_TRUE(contains(objdump(project, {"--macho", "--syms"}, output_for(project, arm_macos, "lua")),
                       "_lua_pcallk"));
}

TEST(CrossExamples, ZlibPassesItsExampleUnderWasi) {
  Project project{Example{"zlib"}};
  prepare_to_run(project, wasi);
  const Result result = project.test(from_corpus(wasi, {"-v"}));
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.text(), "inflate with dictionary: hello, hello!"));
}

// An X server that needs no screen, on a display that no other has. It keeps its picture in a file.
class Screen {
 public:
  Screen() : server_{server_command()} {
    if (!eventually(
            [this] { return fs::exists(number_file()) && read_file(number_file()).ends_with('\n'); })) {
      throw std::runtime_error("Xvfb did not start");
    }
  }

  // A server that is killed leaves its socket behind.
  ~Screen() {
    if (server_.running()) {
      server_.send(SIGTERM);
      eventually([this] { return !server_.running(); });
    }
  }

  [[nodiscard]] std::string display() const { return ":" + line_with(read_file(number_file()), ""); }

  // Where the pixels of the ball's colour are, as offsets in the picture.
  [[nodiscard]] std::vector<std::size_t> ball() const {
    const std::string picture = read_file(folder_.path() / "Xvfb_screen0");
    const std::string_view orange = "\x28\x78\xf0";  // blue, green, red
    std::vector<std::size_t> pixels;
    for (auto at = picture.find(orange); at != std::string::npos; at = picture.find(orange, at + 1)) {
      pixels.push_back(at);
    }
    return pixels;
  }

 private:
  [[nodiscard]] Path number_file() const { return folder_.path() / "display"; }

  [[nodiscard]] Command server_command() const {
    Command command;
    command.words = {"sh", "-c",
                     R"(exec "$0" -displayfd 3 -nolisten tcp -noreset -screen 0 640x480x24 -fbdir . 3>"$1")",
                     need_program("Xvfb"), number_file()};
    command.folder = folder_.path();
    return command;
  }

  TempFolder folder_;
  Process server_;
};

TEST(Bounce, DrawsABallThatMoves) {
  need(fs::exists("/usr/include/GL/gl.h"), "the headers of OpenGL and X11");
  Project project{Example{"bounce"}};
  project.use_toolchain("zig");
  must(project.build());
  const Screen screen;
  project.set_env("DISPLAY", screen.display());
  EXPECT_EQ(project.run({"--", "--frames", "3"}).out, "drew 3 frames\n");

  Command endless = project.command();
  endless.words = {project.output("bounce")};
  const Process window{endless};
  std::vector<std::size_t> first;
  const auto is_whole = [](const std::vector<std::size_t>& ball) {
    return ball.size() > 1750 && ball.size() < 1850;  // its radius is 24
  };
  ASSERT_TRUE(eventually([&] { return is_whole(first = screen.ball()); })) << first.size() << " pixels";
  EXPECT_TRUE(eventually([&] {
    const std::vector<std::size_t> later = screen.ball();
    return is_whole(later) && later != first;
  }));
}

TEST(Bounce, LinksForWindows) {
  Project project{Example{"bounce"}};
  project.use_toolchain("zig");
  must(project.build({"--target", windows}));
  const std::string imports = objdump(project, {"-p"}, output_for(project, windows, "bounce.exe"));
  EXPECT_TRUE(contains(imports, "glOrtho"));
  EXPECT_TRUE(contains(imports, "SwapBuffers"));
}

}  // namespace
}  // namespace tenon::test
