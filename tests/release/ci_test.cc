// The sample workflows, and uploads that must succeed.
#include "link/tools.h"
#include "remote/servers.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

TEST(Workflows, PassTheirLinters) {
  const Path tools = need_tools_of("release-checkers");
  must(run({tools / "actionlint", checkout() / "examples/ci/github.yml"}));
  must(run({tools / "check-jsonschema", "--builtin-schema", "vendor.gitlab-ci",
            checkout() / "examples/ci/gitlab-ci.yml"}));
}

class RequiredUpload : public testing::TestWithParam<std::string> {};

TEST_P(RequiredUpload, FailsTheBuildIfTheCacheRefusesOrIsGone) {
  Project project;
  RemoteServer server(GetParam());
  const Words required{"--remote-cache", server.url(), "--remote-require-upload"};
  must(project.build(required));
  EXPECT_FALSE(server.results().empty());
  must(project.build(required));

  project.write("value.h", "#define VALUE 2\n");
  server.require_authorization("Bearer other");
  must(project.build({"--remote-cache", server.url(), "--remote-upload"}));
  EXPECT_TRUE(refused(project.build(required), "ENV0010"));
  server.stop();
  EXPECT_TRUE(refused(project.build(required), "ENV0010"));
}

INSTANTIATE_TEST_SUITE_P(, RequiredUpload, testing::Values("http", "grpc"), parameter_name);

}  // namespace
}  // namespace tenon::test
