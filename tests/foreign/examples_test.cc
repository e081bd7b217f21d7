// Real projects, from their unpatched archives. scripts/test-corpus tries many more.

#include "foreign/foreign.h"
#include "remote/builds.h"

namespace tenon::test {
namespace {

TEST(RealProject, LibpngPassesItsTestOnATenonZlib) {
  Project project{Example{"libpng"}};
  project.use_toolchain("zig");
  project.remove("tenon.toml");
  must(project.execute(
      {"tar", "-xf", need_corpus() / "libpng1.6_1.6.39.orig.tar.gz", "--strip-components=1"}));
  project.manifest("[cmake]\n[dependencies]\nzlib = { path = '../zlib' }");
  EXPECT_EQ(project.test(from_corpus() + Words{"pngtest"}).status, 0);
}

TEST(Service, SavesOrdersWithEightLibraries) {
  Project project{Example{"service"}};
  project.use_toolchain("zig");
  project.command().patience = std::chrono::minutes{25};
  must(project.test(from_corpus()));
  EXPECT_TRUE(contains(project.run(from_corpus() + Words{"--", "orders.yaml", "orders.zip"}).out,
                       R"({"items":3,"price":"21.00"})"));
}

TEST(Service, ItsSavedAuditSaysWhichOfZlibsFunctionsWereShipped) {
  Project project{Example{"service"}};
  project.use_toolchain("zig");
  project.command().patience = std::chrono::minutes{25};
  must(project.tenon(Words{"dist"} + from_corpus()));
  project.write("../away/audit.json", project.read("out/dist/service.audit.json"));
  project.clean();
  for (const auto& [name, answer] : {std::pair("deflate", "deflate is linked"),
                                     {"read_buf", "read_buf is inlined into"},
                                     {"gzprintf", "gzprintf was compiled and dropped"}}) {
    const Result result =
        project.tenon({"audit", "-C", project.path("../away"), "--from", "audit.json", "--symbol", name});
    EXPECT_TRUE(contains(result.out, answer));
  }
}

}  // namespace
}  // namespace tenon::test
