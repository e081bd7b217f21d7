// The audit of real programs, held against strace, sha256sum and the binary utilities.

#include <gtest/gtest.h>

#include "audited.h"
#include "base/text.h"
#include "link/tools.h"
#include "remote/builds.h"

namespace tenon::test {
namespace {

std::string whole_audit(Project& project, const Words& words) {
  return printed(project.tenon(Words{"audit", "--all", "--json"} + words));
}

Result check_from_outside(Project& project, const std::string& audit) {
  need_program("strace");
  project.write("../audit.json", audit);
  return project.execute(
      {need_program("python3"), checkout() / "tests/audit/check_from_outside.py", "../audit.json"});
}

TEST(FromOutside, LuaWithTheMachinesCompiler) {
  Project project{Example{"lua"}};
  must(project.build(from_corpus() + Words{"lua"}));
  EXPECT_TRUE(contains(printed(check_from_outside(project, whole_audit(project, {"lua"}))), "35 steps"));
}

TEST(FromOutside, LibpngOnZlibWithZig) {
  Project project{Example{"libpng"}};
  project.use_toolchain("zig");
  must(project.test(from_corpus()));
  EXPECT_TRUE(contains(printed(check_from_outside(project, whole_audit(project, {"pngtest"}))), "36 steps"));

  const Record answer = document_of(project, {"audit", "pngtest", "--symbol", "inflate"});
  EXPECT_EQ(answer["answers/0/object"], "@zlib/inflate.c");
  EXPECT_EQ(answer["answers/0/chain/1"], "zlib");
}

class OnPrebuilt : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(FromOutside, OnPrebuilt, testing::Values(x86_linux, musl), target_name);

TEST_P(OnPrebuilt, ProgramHasOnlyTheMembersThatItCalls) {
  Project project;
  project.use_toolchain("zig");
  make_archive(project, "libold.a", {"int kept(void) { return 4; }", "int left(void) { return 5; }"});
  project.write("main.c", program_printing("kept()", "int kept(void);"));
  project.extend_manifest("archives = ['libold.a']");
  must(project.build({"--target", GetParam()}));
  const Result result = check_from_outside(project, whole_audit(project, {"--target", GetParam()}));
  EXPECT_TRUE(contains(printed(result), "2 steps"));
}

TEST(FromOutside, TheCheckRefusesAnAuditThatLies) {
  Project project;
  make_archive(project, "libold.a", {"int kept(void) { return 4; }"});
  project.write("main.c", program_printing("kept() + VALUE", "#include \"value.h\"\nint kept(void);"));
  project.write("other.h", project.read("value.h"));
  project.extend_manifest("archives = ['libold.a']");
  must(project.build());
  const std::string audit = whole_audit(project, {});
  const auto lie = [&](const std::string& truth, const std::string& untruth) {
    return check_from_outside(project, base::replace_all(audit, truth, untruth)).err;
  };
  must(check_from_outside(project, audit));
  EXPECT_TRUE(contains(lie(sha256_of(project.path("value.h")), std::string(64, '0')), "digest of value.h"));
  EXPECT_TRUE(contains(lie(R"("value.h")", R"("other.h")"), "value.h too"));
  EXPECT_TRUE(
      contains(lie(R"("taken":true,"prebuilt":true)", R"("taken":false,"prebuilt":true)"), "was left"));
  EXPECT_TRUE(contains(lie(R"("padding":0)", R"("padding":1)"), "do not add up"));
}

}  // namespace
}  // namespace tenon::test
