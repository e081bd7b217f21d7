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

}  // namespace
}  // namespace tenon::test
