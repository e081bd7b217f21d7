// What code for Windows expects: wide entry points, resources, and headers in any case.

#include "foreign/foreign.h"

namespace tenon::test {
namespace {

constexpr const char* gui_program = R"(#include <Windows.h>
int WINAPI wWinMain(HINSTANCE self, HINSTANCE other, LPWSTR line, int show) {
  return GetStockObject(BLACK_PEN) == NULL ? 1 : line[0] == L'x' ? 0 : 2;
}
)";

std::string headers_of(Project& project, const std::string& program) {
  return objdump(project, {"-p"}, output_for(project, windows, program));
}

TEST(DriverWindows, WideEntryPointsGetTheirArguments) {
  Project project;
  prepare_to_run(project, windows);
  project.write("main.c",
                "#include <wchar.h>\nint wmain(int count, wchar_t** words) { return count * 10 + "
                "wcslen(words[1]); }\n");
  project.write("gui.c", gui_program);
  project.manifest(R"([defaults]
flags = ["-municode"]
[bin.app]
sources = ["main.c"]
linkFlags = ["-municode", "-static"]
[bin.gui]
sources = ["gui.c"]
linkFlags = ["-municode", "-mwindows"])");
  EXPECT_EQ(project.run({"app", "--target", windows, "--", "abc"}).status, 23);
  must(project.build({"--target", windows}));
  EXPECT_TRUE(contains(headers_of(project, "app.exe"), "Windows CUI"));
  EXPECT_TRUE(contains(headers_of(project, "gui.exe"), "Windows GUI"));
}

TEST(DriverWindows, ForeignProjectGetsThemToo) {
  Project project;
  project.use_toolchain("zig");
  project.remove("tenon.toml");
  project.write("main.c", gui_program);
  write_build_file(project, "cmake", "",
                   "add_executable(app WIN32 main.c)\ntarget_link_options(app PRIVATE -municode)");
  must(project.build({"--target", windows}));
  EXPECT_TRUE(contains(headers_of(project, "app.exe"), "Windows GUI"));
}

TEST(DriverWindows, ResourcesAreCompiledAndAudited) {
  Project project;
  project.use_toolchain("zig");
  project.write("res/note.txt", "first note");
  project.write("inc/ids.h", "#define NOTE 7\n");
  project.write("res/app.rc",
                "#include <Windows.h>\n#include \"ids.h\"\nNOTE RCDATA \"note.txt\"\n8 RCDATA { WORDS, "
                "VS_VERSION_INFO }\n");
  project.extend_manifest(
      "[bin.app.windows]\nsources = ['res/app.rc']\ninclude = ['inc']\ndefines = ['WORDS=\"from a macro\"']");
  must(project.build({"--target", windows}));
  project.write("res/note.txt", "second note");
  must(project.build({"--target", windows}));
  const std::string program = read_file(output_for(project, windows, "app.exe"));
  EXPECT_TRUE(contains(program, "second note"));
  EXPECT_TRUE(contains(program, "from a macro"));
  EXPECT_TRUE(
      contains(printed(project.tenon({"audit", "app", "--target", windows, "--json"})), "res/note.txt"));
}

TEST(DriverWindows, HeadersAreFoundInAnyCaseAfterThePackagesOwn) {
  Project project;
  project.use_toolchain("zig");
  project.write("inc/Shlwapi.h", "#define OWN 0\n");
  project.write("main.c", R"(#include <WinSock2.h>
#include <windows.h>
#include "ShlObj.h"
#include <gl/GL.h>
#include <Shlwapi.h>
#if __has_include(<NoSuch.h>) || !__has_include(<WINDOWS.H>)
#error
#endif
int main(void) { return OWN; }
)");
  project.extend_manifest("include = ['inc']\nflags = ['-Wall', '-Werror']");
  EXPECT_EQ(project.build({"--target", windows}).status, 0);
}

}  // namespace
}  // namespace tenon::test
