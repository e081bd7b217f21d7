// Caches as hosted services run them: buckets that hide what they lack, rate limits, and blobs that expire.

#include <gtest/gtest.h>

#include "remote/builds.h"

namespace tenon::test {
namespace {

TEST(Bucket, A403ForAMissingKeyIsAMiss) {
  const RemoteServer server{"http"};
  server.misbehave("bucket");
  Project first;
  add_units(first, 3);
  EXPECT_EQ(remote_warnings(first.build(uploading(server))), 0) << "an empty bucket can be filled";

  Project second;
  add_units(second, 3);
  second.write("added.c", "int added;\n");
  const Report report = second.build_report(reading(server));
  EXPECT_EQ(report.ran("compile"), Words{"added.c"});
  EXPECT_EQ(steps(report, "remote-cached", "compile"), 4);

  second.write("added.c", "int edited;\n");
  EXPECT_EQ(remote_warnings(second.build(reading(server))), 0) << "every lookup of this build is a miss";
  EXPECT_EQ(second.tenon(Words{"doctor"} + reading(server)).status, 0);
}

TEST(Bucket, HitsFollowWhenTheVeryFirstLookupIsAMiss) {
  const RemoteServer server{"http"};
  Project{}.build_report(uploading(server));
  server.misbehave("bucket");
  // The probe of the compiler is looked up before any other step.
  const std::string lookup = line_with(server.log(), "GET /ac/");
  ASSERT_TRUE(std::filesystem::remove(server.results().at(0).replace_filename(lookup.substr(8, 64))));
  const Report report = Project{}.build_report(reading(server));
  EXPECT_EQ(report.ran().size(), 1);
  EXPECT_EQ(steps(report, "remote-cached", "link"), 1);
}

TEST(Bucket, AWrongLoginIsStillReported) {
  const RemoteServer server{"http"};
  Project{}.build_report(uploading(server));
  server.misbehave("bucket");
  server.require_authorization("Bearer right");
  const Words wrong = reading(server) + Words{"--remote-header", "Authorization=Bearer exp1red"};
  Project project;
  const Result result = project.build(wrong);
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(remote_warnings(result), 1);
  EXPECT_TRUE(contains(result.err, "the login is wrong"));
  const Result doctor = project.tenon(Words{"doctor"} + wrong);
  EXPECT_EQ(doctor.status, 2);
  EXPECT_TRUE(contains(doctor.out, "403"));
}

class Hosted : public testing::TestWithParam<std::string> {
 protected:
  Hosted() { uploader_.build_report(uploading(server_)); }

  int refusals() const { return server_.requests(GetParam() == "http" ? " 429" : "refused"); }

  RemoteServer server_{GetParam()};
  Project uploader_;
};

INSTANTIATE_TEST_SUITE_P(Each, Hosted, testing::Values("http", "grpc"), parameter_name);

TEST_P(Hosted, ThePauseThatABusyServerAsksForIsKept) {
  for (const std::string& hint : GetParam() == "http" ? Words{"seconds", "date"} : Words{"seconds"}) {
    const int before = refusals();
    server_.misbehave("busy " + hint);
    EXPECT_EQ(Project{}.build_report(reading(server_)).ran(), Words{}) << hint;
    EXPECT_EQ(refusals(), before + 1) << hint;
  }
}

TEST_P(Hosted, ABusyServerThatNamesNoPauseIsWaitedForToo) {
  server_.misbehave("busy none");
  EXPECT_EQ(Project{}.build_report(reading(server_)).ran(), Words{});
}

TEST_P(Hosted, APauseOfAnHourIsNotWaitedFor) {
  server_.misbehave("busy 3600");
  const Result result = Project{}.run(reading(server_));
  EXPECT_EQ(result.out, "1\n");
  EXPECT_TRUE(contains(result.err, "asks for a pause of 3600 s"));
  EXPECT_EQ(refusals(), 1);
}

TEST_P(Hosted, AnUploaderWithNothingToBuildRestoresAnExpiredBlob) {
  const auto uploads = [&] { return server_.requests("PUT") + server_.requests("Update"); };
  const int before = uploads();
  uploader_.build_report(uploading(server_));
  EXPECT_EQ(uploads(), before) << "nothing has expired yet";

  ASSERT_TRUE(std::filesystem::remove(server_.blob(sha256_of(uploader_.output()))));
  EXPECT_EQ(uploader_.build_report(uploading(server_)).ran(), Words{});
  EXPECT_EQ(Project{}.build_report(reading(server_)).ran(), Words{});
}

}  // namespace
}  // namespace tenon::test
