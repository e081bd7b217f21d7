// zig's libc++, and libraries that were built for libstdc++.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "link/tools.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

std::string every_standard_header() {
  std::string includes;
  for (const auto& entry : std::filesystem::directory_iterator(need_zig() / "lib/zig/libcxx/include")) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file() && !name.starts_with("__") && !entry.path().has_extension())
      includes += "#include <" + name + ">\n";
  }
  return includes;
}

// It uses the parts of C++20 and C++23 that need a macro or code in the library.
constexpr const char* modern_program = R"(
int main() {
  const std::expected<int, int> failed = std::unexpected(1);
  try { (void)failed.value(); } catch (const std::bad_expected_access<int>& error) { std::print("{} ", error.error()); }
  std::barrier meeting(2);
  std::latch done(1);
  std::binary_semaphore turn(0);
  std::atomic<int> flag;
  {
    std::jthread thread([&](std::stop_token) { meeting.arrive_and_wait(); flag = 1; flag.notify_all(); turn.release(); done.count_down(); });
    meeting.arrive_and_wait();
    flag.wait(0);
    turn.acquire();
    done.wait();
  }
  std::pmr::monotonic_buffer_resource pool;
  std::pmr::vector<int> numbers({3, 1, 2}, &pool);
  std::sort(std::execution::par, numbers.begin(), numbers.end());
  const std::flat_map<int, int> table{{1, 2}};
  double parsed = 0;
  const std::string_view text = "2.5";
  std::from_chars(text.data(), text.data() + text.size(), parsed);
  std::print("{} {} {} {} {:%F} ", numbers | std::views::reverse | std::ranges::to<std::vector>(), table.at(1), parsed,
             std::mdspan(numbers.data(), 1, 3)[0, 2], std::chrono::sys_days());
  std::osyncstream(std::cout) << std::filesystem::exists(".") << ' ' << std::source_location::current().column() / 1000;
  std::println(std::cout, "");
}
)";

TEST(Libcxx, EveryHeaderCompilesAndLinksAsCxx23) {
  Project project;
  project.use_toolchain("zig");
  project.manifest("[bin.app]\nsources = ['main.cc']\ncxxStd = 'c++23'");
  project.write("main.cc", every_standard_header() + modern_program);
  EXPECT_EQ(printed(project.run()), "1 [3, 2, 1] 2 2.5 3 1970-01-01 1 0\n");
}

TEST(Libcxx, UserChoosesTheHardeningModeAndTheVersionOfWindowsWithoutAWarning) {
  Project project;
  project.use_toolchain("zig");
  project.manifest(R"([native]
sources = ["lib.cc"]
defines = ["_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_FAST", "_WIN32_WINNT=0x0601"]
[profile.debug]
denyWarnings = true)");
  project.write("lib.cc", "#include <vector>\nint first(std::vector<int>& all) { return all[0]; }\n");
  for (const char* target : {x86_linux, windows}) must(project.build({"--target", target}));
}

TEST(Libcxx, SystemLibraryForLibstdcxxIsNamedAsSuch) {
  Project project;
  project.use_toolchain("zig");
  project.write("../sdk/include/sdk.h",
                "#include <string>\nstd::string made(int);\nint taken(const std::string&);\n");
  project.write("../sdk/sdk.cc", R"(#include "include/sdk.h"
std::string made(int n) { return std::to_string(n); }
int taken(const std::string& text) { return text.size(); }
)");
  must(project.execute({"c++", "-shared", "-fPIC", "../sdk/sdk.cc", "-o", "../sdk/libsdk.so"}));
  project.write("../sdk/sdk.pc",
                "Name: sdk\nDescription: sdk\nVersion: 1\nCflags: -I${pcfiledir}/include\nLibs: "
                "-L${pcfiledir} -lsdk\n");
  project.set_env("PKG_CONFIG_PATH", project.path("../sdk"));
  project.manifest("[bin.app]\nsources = ['main.cc']\npkgConfig = ['sdk']");
  for (const std::string use : {"made(1).empty()", "taken(\"\")"}) {
    project.write("main.cc", "#include <sdk.h>\nint main() { return " + use + "; }\n");
    const Result result = project.build();
    EXPECT_TRUE(refused(result, "LNK0004")) << use;
    EXPECT_TRUE(contains(result.err, "libsdk.so' was built against the C++ library libstdc++"));
    EXPECT_TRUE(contains(result.err, "--toolchain host"));
  }
}

}  // namespace
}  // namespace tenon::test
