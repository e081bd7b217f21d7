// A faulty cache costs one warning and a bounded wait, and never yields a wrong byte.

#include <gtest/gtest.h>

#include "remote/servers.h"
#include "remote/test_client.h"
#include "support/project.h"

namespace tenon::test {
namespace {

struct Misbehaviour {
  std::string name, kind, fault, warning;
};

void PrintTo(const Misbehaviour& row, std::ostream* out) { *out << row.name; }
std::string name_of(const testing::TestParamInfo<Misbehaviour>& info) { return info.param.name; }

class RemoteOutage : public testing::TestWithParam<Misbehaviour> {};

INSTANTIATE_TEST_SUITE_P(Each, RemoteOutage,
                         testing::ValuesIn<std::vector<Misbehaviour>>({
                             {"HttpDown", "http", "down", "connect"},
                             {"HttpStalls", "http", "stall", "no progress for 0.5 s"},
                             {"HttpTrickles", "http", "trickle", "no progress"},
                             {"HttpIsSlow", "http", "slow 0.2", "is no longer"},
                             {"HttpForbids", "http", "status 403", "403"},
                             {"HttpIsBusy", "http", "status 429", "429"},
                             {"HttpFails", "http", "status 500", "500"},
                             {"GrpcDown", "grpc", "down", "UNAVAILABLE"},
                             {"GrpcStalls", "grpc", "stall", "no progress"},
                             {"GrpcForbids", "grpc", "status PERMISSION_DENIED", "PERMISSION_DENIED"},
                             {"GrpcFails", "grpc", "status INTERNAL", "INTERNAL"},
                         }),
                         name_of);

TEST_P(RemoteOutage, AThousandStepsCostOneWarningAndSeconds) {
  RemoteServer server{GetParam().kind};
  server.misbehave(GetParam().fault);
  if (GetParam().fault == "down") server.stop();
  Client client{{.cache_url = server.url(), .timeout = short_timeout}};
  const remote::RemoteFile file = client.file("a.o", "object");
  const double seconds = at_once(1000, 4, [&](int n) {
    EXPECT_FALSE(client->get(key(std::to_string(n))));
    client->put(key(std::to_string(n)), {{file}});
    if (n == 999) client->finish();
  });
  EXPECT_LT(seconds, 10);
  EXPECT_TRUE(warned_once(client, GetParam().warning));
  EXPECT_TRUE(warned_once(client, server.url()));
}

class RemoteRefusal : public testing::TestWithParam<Misbehaviour> {};

INSTANTIATE_TEST_SUITE_P(Each, RemoteRefusal,
                         testing::ValuesIn<std::vector<Misbehaviour>>({
                             {"HttpForbids", "http", "put 403", "no longer written to"},
                             {"HttpTooLarge", "http", "put 413", "too large"},
                             {"HttpIsFull", "http", "put 507", "it is full"},
                             {"GrpcIsReadOnly", "grpc", "cache-only", "does not take results"},
                             {"GrpcIsFull", "grpc", "put RESOURCE_EXHAUSTED", "RESOURCE_EXHAUSTED"},
                         }),
                         name_of);

TEST_P(RemoteRefusal, RefusedUploadsLeaveNoResultAndReadsGoOn) {
  const RemoteServer server{GetParam().kind};
  Client{{.cache_url = server.url()}}.upload("old", "old object");
  server.misbehave(GetParam().fault);
  Client client{{.cache_url = server.url()}};
  client.upload("new", "new object");
  client.upload("newer", "newer object");
  EXPECT_EQ(client.download("old"), "old object");
  EXPECT_EQ(server.results().size(), 1);
  EXPECT_TRUE(warned_once(client, GetParam().warning));
}

class RemoteDamage : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, RemoteDamage, testing::Values("http", "grpc"), parameter_name);

TEST_P(RemoteDamage, ATransientFaultCostsNoWarning) {
  const RemoteServer server{GetParam()};
  server.misbehave("flaky");
  Client client{{.cache_url = server.url()}};
  client.upload("a", "object");
  EXPECT_EQ(client.download("a"), "object");
  EXPECT_EQ(client.warnings(), Words{});
}

TEST_P(RemoteDamage, AWrongOrMissingBlobIsAMissAndAnUploadMendsIt) {
  const RemoteServer server{GetParam()};
  for (const std::string& content : {noise(10), noise(300'000)}) {
    const Path blob = server.blob(hash_of(content));
    for (const std::string& wrong :
         {"!" + content.substr(1), content.substr(1), content + "!", std::string{}}) {
      Client client{{.cache_url = server.url()}};
      client.upload("a", content);
      write_file(blob, wrong);
      if (wrong.empty()) std::filesystem::remove(blob);
      EXPECT_TRUE(same_bytes(client.download("a"), "miss"));
      EXPECT_TRUE(files_below(client.store().settings().folder + "/blobs").empty());
      client.upload("a", content);
      EXPECT_TRUE(same_bytes(client.download("a"), content));
      EXPECT_TRUE(warned_once(client, wrong.empty() ? "is missing" : "does not match its digest"));
    }
  }
}

TEST_P(RemoteDamage, AMalformedResultIsAMiss) {
  const RemoteServer server{GetParam()};
  Client client{{.cache_url = server.url()}};
  client.upload("dd/a.o", "object");
  const Path file = server.results().at(0);
  const std::string good = read_file(file);
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string{good}.replace(good.find(from), from.size(), to);
  };
  for (const std::string& bad :
       {std::string{}, std::string{"<html>"}, good.substr(0, good.size() / 2), with("dd/", "../"),
        with("dd/", "/d/"), with("dd/", "d//"), with("note", "nose"), with(hash_of("object"), noise(64)),
        good + good, good + "\x20\x01" /* exit code 1 */}) {
    write_file(file, bad);
    EXPECT_FALSE(client->get(key("dd/a.o"))) << testing::PrintToString(bad);
  }
  write_file(file, good);
  EXPECT_EQ(client.download("dd/a.o"), "object");
  EXPECT_TRUE(warned_once(client, "malformed"));
}

TEST_P(RemoteDamage, ABlobThatTricklesIsGivenUp) {
  const RemoteServer server{GetParam()};
  Client client{{.cache_url = server.url(), .timeout = short_timeout}};
  const remote::RemoteFile file = client.file("a", noise(200'000));
  write_file(server.blob(file.blob.digest.hex()), noise(200'000));
  server.misbehave("trickle");
  EXPECT_FALSE(client->fetch({file.blob}));
  EXPECT_TRUE(warned_once(client, "no progress"));
}

TEST(RemoteHttp, OneEntryThatAlwaysFailsDoesNotEndTheCache) {
  const RemoteServer server{"http"};
  Client client{{.cache_url = server.url()}};
  client.upload("bad", "one object");
  const std::string entry = server.results().at(0).filename();
  client.upload("good", "another object");
  server.misbehave("spoilt " + entry);
  EXPECT_EQ(client.download("bad"), "miss");
  EXPECT_EQ(client.download("good"), "another object");
  EXPECT_TRUE(warned_once(client, "500"));
}

TEST(RemoteHttp, ALoginThatABucketStopsTakingIsReported) {
  const RemoteServer server{"http"};
  server.misbehave("bucket");
  Client client{{.cache_url = server.url()}};
  client.upload("a", "object");
  for (int n = 0; n < 40; ++n) EXPECT_EQ(client.download("absent"), "miss");
  EXPECT_EQ(client.download("a"), "object");
  server.require_authorization("another");
  EXPECT_EQ(client.download("a"), "miss");
  client->finish();
  EXPECT_TRUE(warned_once(client, "403"));
}

TEST(RemoteHttp, ABlobWithoutEndIsCutOffAtItsSize) {
  const RemoteServer server{"http"};
  server.misbehave("endless");
  Client client{{.cache_url = server.url()}};
  EXPECT_FALSE(client->fetch({{key("a"), 1000}}));
  EXPECT_LT(client->traffic().down, 100'000);
}

TEST(RemoteHttp, AStallCostsALongListOfBlobsOneWait) {
  const RemoteServer server{"http"};
  server.misbehave("stall");
  Client client{{.cache_url = server.url(), .timeout = short_timeout}};
  std::vector<remote::Blob> blobs(5000);
  for (size_t n = 0; n < blobs.size(); ++n) blobs[n] = {key(std::to_string(n)), 10};
  EXPECT_LT(at_once(1, 1, [&](int) { EXPECT_FALSE(client->fetch(blobs)); }), 10);
}

}  // namespace
}  // namespace tenon::test
