// `verify` finds steps that are not reproducible, and cache entries that are not what their steps give.

#include <gtest/gtest.h>

#include "audited.h"
#include "base/bytes.h"
#include "base/digest.h"
#include "base/text.h"
#include "link/tools.h"
#include "remote/builds.h"

namespace tenon::test {
namespace {

Result verify(Project& project, const Words& words = {}) { return project.start("verify", words).wait(); }

// Builds the program so that it prints `value`, and returns the digest of its object as a record holds it.
std::string object_printing(Project& project, const std::string& value) {
  project.write("value.h", "#define VALUE " + value + "\n");
  must(project.build());
  const std::string digest = object_of(document_of(project, {"audit"}), "main.c")["sha256"];
  return base::Writer().digest(base::Digest::from_hex(digest).value()).bytes();
}

// Leaves sources that print 1, and a cache that answers their compile with the object that prints 2.
void poison(Project& project) {
  const std::string wrong = object_printing(project, "2");
  const std::string right = object_printing(project, "1");
  for (const Path& entry : files_below(project.cache() / "results")) {
    const std::string sealed = read_file(entry);
    write_file(entry, base::seal(base::replace_all(base::unseal(sealed).value(), right, wrong)));
  }
  project.clean();
}

class VerifyUnder : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, VerifyUnder, testing::Values("namespaces", "landlock"), parameter_name);

TEST_P(VerifyUnder, RunsEveryStepAgainAndLeavesTheBuildAsItWas) {
  Project project;
  project.use_sandbox(GetParam());
  project.extend_manifest("pch = 'value.h'\n[native]\nsources = ['lib/lib.c']\n[profile.debug]\nlto = true");
  project.write("lib/lib.c", "const char* made = __DATE__ __TIME__ __FILE__;\n");
  const Words steps = project.build_report().ran();
  const std::vector<Path> files = files_below(project.path("out"));

  const Result result = verify(project, {"--json"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(Report(result).ran(), steps);
  EXPECT_EQ(Report(result).only("verified")["sha256"], sha256_of(project.output()));
  EXPECT_EQ(files_below(project.path("out")), files);
  EXPECT_EQ(project.build_report().ran(), Words{});
}

TEST(Verify, NamesAGeneratorThatWritesTheTimeAndNotWhatFollowsFromIt) {
  Project project;
  project.remove("value.h");
  project.write("build.star", R"star(def build(ctx):
    script = 'echo "#define VALUE $(date +%s)" >"$0"'
    ctx.run([ctx.host_tool("sh"), "-c", script, "@gen/value.h"], outputs = ["value.h"])
    ctx.native(include = ["@gen"])
)star");
  const Result result = verify(project);
  EXPECT_TRUE(refused(result, "AUD0006"));
  EXPECT_TRUE(contains(line_with(result.err, "AUD0006"), "value.h' gave other bytes"));
  EXPECT_TRUE(contains(result.err, "not reproducible"));
  EXPECT_TRUE(lacks(result.err, "differs too"));
  EXPECT_TRUE(refused(verify(project), "AUD0006"));
}

TEST(Verify, ExposesAndReplacesACacheEntryThatWasSwappedForAnotherValidOne) {
  Project project;
  poison(project);
  ASSERT_EQ(project.run().out, "2\n");
  must(project.tenon({"cache", "verify"}));

  const Result result = verify(project);
  EXPECT_TRUE(refused(result, "AUD0006"));
  EXPECT_TRUE(contains(result.err, "the compile step for 'main.c' gave other bytes"));
  EXPECT_TRUE(contains(result.err, "came from the cache"));
  EXPECT_EQ(project.run().out, "1\n");
  must(verify(project));
}

TEST(Verify, ExposesAWellFormedRemoteResultWithAWrongObject) {
  const RemoteServer server{"nginx"};
  Project first;
  poison(first);
  must(first.build(uploading(server)));

  Project second;
  ASSERT_EQ(second.run(reading(server)).out, "2\n");
  const Result result = verify(second, reading(server));
  EXPECT_TRUE(refused(result, "AUD0006"));
  EXPECT_TRUE(contains(result.err, "the compile step for 'main.c' gave other bytes"));
  EXPECT_TRUE(contains(result.err, "`tenon build --remote-replace`"));

  must(second.build(reading(server) + Words{"--remote-replace"}));
  Project third;
  EXPECT_EQ(third.run(reading(server)).out, "1\n");
}

}  // namespace
}  // namespace tenon::test
