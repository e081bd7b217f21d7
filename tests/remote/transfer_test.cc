// Entries and blobs go up to each kind of server, and come down on another machine.

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "remote/servers.h"
#include "remote/test_client.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

class RemoteTransfer : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, RemoteTransfer, testing::Values("nginx", "bazel", "http", "grpc"),
                         parameter_name);

TEST_P(RemoteTransfer, EntriesOfEverySizeReachAnotherMachine) {
  const RemoteServer server{GetParam()};
  const Words contents{"", "small", noise(90'000), noise(1 << 20), noise(9'000'001)};
  Client writer{{.cache_url = server.url(), .instance = "team/main"}};
  remote::RemoteEntry sent{.note = std::string{"a\0\xff", 3}};
  for (const std::string& content : contents)
    sent.files.push_back(writer.file("out/é " + std::to_string(content.size()), content, content == "small"));
  EXPECT_FALSE(writer->get(key("files")));
  writer->put(key("files"), sent);
  writer->put(key("long note"), {.note = noise(5'000'000)});
  writer->put(key("nothing"), {});
  at_once(100, 64, [&](int n) {
    writer->put(key(std::to_string(n)), {{writer.file("a.o", "object " + std::to_string(n))}, "note"});
  });
  writer->finish();
  EXPECT_GT(writer->traffic().up, 15'000'000);

  Client reader{{.cache_url = server.url(), .instance = "team/main"}};
  const remote::RemoteEntry entry = reader->get(key("files")).value();
  EXPECT_EQ(entry.note, sent.note);
  ASSERT_EQ(entry.files.size(), contents.size());
  EXPECT_LT(reader->traffic().down, 2000) << "no blob comes down unasked";
  std::vector<remote::Blob> blobs;
  blobs.reserve(entry.files.size());
  for (const remote::RemoteFile& file : entry.files) blobs.push_back(file.blob);
  at_once(8, 8, [&](int) { EXPECT_TRUE(reader->fetch(blobs)); });
  EXPECT_NEAR(reader->traffic().down, 10'140'000, 50'000) << "each blob comes down once";
  for (size_t at = 0; at < contents.size(); ++at) {
    EXPECT_EQ(entry.files[at].path, sent.files[at].path);
    EXPECT_EQ(entry.files[at].executable, sent.files[at].executable);
    EXPECT_TRUE(same_bytes(reader.store().read_blob(blobs[at].digest).value(), contents[at]));
  }
  EXPECT_TRUE(same_bytes(reader->get(key("long note")).value().note, noise(5'000'000)));
  EXPECT_EQ(reader->get(key("nothing")).value().note, "");
  at_once(100, 64,
          [&](int n) { EXPECT_EQ(reader.download(std::to_string(n)), "object " + std::to_string(n)); });
  EXPECT_TRUE(reader->check().at(0).works);
  EXPECT_EQ(writer.warnings(), Words{});
  EXPECT_EQ(reader.warnings(), Words{});
}

TEST(RemoteHttp, ConnectionsAreKeptAndALargeBlobIsSentOnce) {
  const RemoteServer server{"nginx"};
  const std::string large = noise(200'000);
  Client{{.cache_url = server.url() + "/"}}.upload("one", large);
  Client client{{.cache_url = server.url()}};
  client.upload("two", large);
  EXPECT_EQ(server.requests("PUT /cas/" + hash_of(large)), 1);
  for (int n = 0; n < 50; ++n) EXPECT_TRUE(client->get(key("one")));
  const std::string log = server.log();
  EXPECT_LT(std::stoi(log.substr(log.rfind(' '))), 15) << "the number of the last connection";
}

TEST(RemoteHttp, AFileThatChangedIsNotUploadedUnderItsOldDigest) {
  const RemoteServer server{"nginx"};
  Client client{{.cache_url = server.url()}};
  for (const size_t size : {5, 500'000}) {
    const remote::RemoteFile file = client.file("a.o", noise(size));
    write_file(file.source, noise(size - 1) + "!");
    client->put(key("changed"), {{file}});
    client->finish();
    EXPECT_FALSE(std::filesystem::exists(server.blob(file.blob.digest.hex())));
  }
  EXPECT_TRUE(server.results().empty());
  EXPECT_EQ(client.warnings(), Words{});
}

TEST(RemoteGrpc, SmallBlobsTravelInBatchesWithinTheServersLimit) {
  const RemoteServer server{"grpc"};
  Client writer{{.cache_url = server.url()}};
  remote::RemoteEntry entry;
  std::vector<remote::Blob> blobs;
  blobs.reserve(300);
  for (int n = 0; n < 300; ++n)
    blobs.push_back(entry.files.emplace_back(writer.file(std::to_string(n), noise(1000 + n))).blob);
  writer->put(key("many"), entry);
  writer->finish();
  EXPECT_TRUE(Client {
    {
      .cache_url = server.url()
    }
  } -> fetch(blobs));
  EXPECT_EQ(server.requests("FindMissingBlobs"), 1);
  EXPECT_EQ(server.requests("BatchUpdateBlobs"), 4);
  EXPECT_EQ(server.requests("BatchReadBlobs"), 4);
}

TEST(RemoteGrpc, StreamsServeWhereThereAreNoBatches) {
  const RemoteServer server{"grpc"};
  server.misbehave("no-batches");
  Client{{.cache_url = server.url()}}.upload("a", "object");
  EXPECT_EQ(Client{{.cache_url = server.url()}}.download("a"), "object");
  EXPECT_EQ((Client{{.cache_url = server.url(), .instance = "main"}}.download("a")), "object");
  EXPECT_EQ(server.requests("read blobs/"), 1);
  EXPECT_EQ(server.requests("read main/blobs/"), 1);
}

TEST(RemoteGrpc, ANoteThatTheServerDoesNotInlineIsReadAsABlob) {
  const RemoteServer server{"grpc"};
  server.misbehave("no-inline");
  Client client{{.cache_url = server.url()}};
  client.upload("a", "object");
  EXPECT_EQ(client->get(key("a")).value().note, "note");
}

TEST(RemoteGrpc, AnUploadThatTheServerEndsEarlyIsASuccess) {
  const RemoteServer server{"grpc"};
  server.misbehave("early");
  Client client{{.cache_url = server.url()}};
  client.upload("a", noise(30'000'000));
  EXPECT_EQ(server.requests("Write"), 1);
  EXPECT_EQ(server.requests("UpdateActionResult"), 1);
}

TEST(RemoteProtocol, OurFieldsAreThePublishedOnes) {
  need(std::filesystem::exists("/usr/src/bazel-bootstrap"), "Debian's bazel-bootstrap-source");
  const auto check = [](const Path& file) {
    return run({"python3", checkout() / "tests/remote/check_proto.py", file});
  };
  const Path ours = checkout() / "remote/program/reapi.proto";
  EXPECT_EQ(check(ours).status, 0);

  const TempFolder folder;
  std::string text = read_file(ours);
  write_file(folder.path() / "wrong.proto", text.replace(text.find("exit_code = 4"), 13, "exit_code = 9"));
  EXPECT_TRUE(contains(check(folder.path() / "wrong.proto").out, "ActionResult.exit_code is (9"));
}

TEST(RemoteHelper, StartsAtTheFirstCallAndItsDeathIsAMiss) {
  const RemoteServer server{"http"};
  Client client{{.cache_url = server.url()}};
  client->finish();
  EXPECT_TRUE(helpers_of(getpid()).empty());
  client.upload("a", "object");
  ASSERT_EQ(helpers_of(getpid()).size(), 1);
  kill(helpers_of(getpid())[0], SIGKILL);
  EXPECT_EQ(client.download("a"), "miss");
  EXPECT_TRUE(warned_once(client, "tenon-remote ended"));
}

TEST(RemoteHelper, PutReturnsAtOnceAndAnInterruptEndsEveryWait) {
  const RemoteServer server{"http"};
  server.misbehave("stall");
  Client client{{.cache_url = server.url(), .timeout = std::chrono::hours{1}}};
  client->put(key("a"), {{client.file("a", "object")}});
  const std::jthread finisher{[&] { client->finish(); }};
  const std::jthread getter{[&] { EXPECT_FALSE(client->get(key("a"))); }};
  EXPECT_TRUE(eventually([&] { return server.requests("headers:") == 5; }));
  client->interrupt();
  EXPECT_FALSE(client->get(key("a")));
  EXPECT_EQ(client.warnings(), Words{});
}

}  // namespace
}  // namespace tenon::test
