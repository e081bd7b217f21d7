// Credentials reach the server that they are for, no other, and no message.

#include <gtest/gtest.h>

#include <cstdlib>

#include "remote/servers.h"
#include "remote/test_client.h"
#include "support/project.h"

namespace tenon::test {
namespace {

constexpr const char* ann = "Basic YW5uOnNAY3JldA==";  // ann:s@cret

// Stands in for the user's own while it lives.
class Netrc {
 public:
  explicit Netrc(const std::string& text) {
    write_file(folder_.path() / "netrc", text);
    setenv("NETRC", (folder_.path() / "netrc").c_str(), 1);
  }
  Netrc(const Netrc&) = delete;
  Netrc& operator=(const Netrc&) = delete;
  ~Netrc() { unsetenv("NETRC"); }

 private:
  TempFolder folder_;
};

bool works(remote::RemoteSettings settings) {
  return Client { std::move(settings) } -> check().at(0).works;
}

class RemoteLogin : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, RemoteLogin, testing::Values("http", "grpc"), parameter_name);

TEST_P(RemoteLogin, ComesFromTheUrlOrAHeaderAndIsOnEveryCall) {
  const RemoteServer server{GetParam()};
  server.require_authorization(ann);
  Client writer{{.cache_url = server.url("ann:s%40cret")}};
  writer.upload("a", noise(500'000));
  Client reader{{.cache_url = server.url(), .cache_headers = {{"Authorization", ann}}}};
  EXPECT_TRUE(same_bytes(reader.download("a"), noise(500'000)));
  EXPECT_EQ(writer->check().at(0).url, server.url());
  EXPECT_FALSE(works({.cache_url = server.url()}));
}

TEST_P(RemoteLogin, ComesFromNetrcOnlyForItsHost) {
  const RemoteServer server{GetParam()};
  server.require_authorization(ann);
  {
    const Netrc netrc{"machine other.invalid login ann password s@cret\ndefault login ann password s@cret\n"};
    EXPECT_FALSE(works({.cache_url = server.url()}));
  }
  const Netrc netrc{
      "# ours\nmachine 127.0.0.1\n  login ann password \"s@cret\"\nmachine x.invalid login bob\n"};
  EXPECT_EQ(server.requests("Basic"), 0);
  EXPECT_TRUE(works({.cache_url = server.url()}));
  EXPECT_TRUE(works({.cache_url = server.url("ann")}));
  EXPECT_FALSE(works({.cache_url = server.url("bob")}));
  EXPECT_EQ(works({.executor_url = server.url()}), GetParam() == "grpc");
}

TEST_P(RemoteLogin, AHeaderCannotHoldAnother) {
  const RemoteServer server{GetParam()};
  Client client{{.cache_url = server.url(), .cache_headers = {{"x-key", "s3cret\r\nx-other: 1"}}}};
  EXPECT_EQ(client.download("a"), "miss");
  EXPECT_TRUE(warned_once(client, "headers"));
  EXPECT_TRUE(lacks(client.warnings().at(0), "s3cret"));
  EXPECT_EQ(server.log(), "");
}

TEST(RemoteAccess, AServerThatQuotesTheLoginDoesNotGetItIntoAMessage) {
  const RemoteServer server{"grpc"};
  server.misbehave("status PERMISSION_DENIED");
  Client client{
      {.cache_url = server.url("ann:s3cret"), .cache_headers = {{"authorization", "Bearer t0ken"}}}};
  EXPECT_EQ(client.download("a"), "miss");
  EXPECT_TRUE(warned_once(client, server.url() + " is no longer used: PERMISSION_DENIED: not for ***"));
  EXPECT_EQ(client->check().at(0).detail, "PERMISSION_DENIED: not for ***");
}

TEST(RemoteAccess, ARedirectIsNotFollowed) {
  const RemoteServer server{"http"};
  const RemoteServer other{"http"};
  server.misbehave("redirect " + other.url());
  Client client{
      {.cache_url = server.url("ann:s3cret") + "/team?token=t0ken", .cache_headers = {{"x-key", "k"}}}};
  EXPECT_EQ(client.download("a"), "miss");
  EXPECT_EQ(server.requests("?token=t0ken 307"), 1);
  EXPECT_TRUE(warned_once(client, server.url() + "/team is no longer used"));
  EXPECT_EQ(other.log(), "");
}

TEST(RemoteAccess, TheCacheAndTheExecutorEachGetTheirOwnHeaders) {
  const RemoteServer store{"http"};
  const RemoteServer farm{"grpc"};
  Client client{{.cache_url = store.url(),
                 .executor_url = farm.url(),
                 .cache_headers = {{"X-Key", "for-cache"}},
                 .executor_headers = {{"X-Key", "for-farm"}}}};
  EXPECT_EQ(client->check().size(), 2);
  EXPECT_TRUE(contains(store.log(), "x-key=for-cache"));
  EXPECT_TRUE(lacks(store.log(), "for-farm"));
  EXPECT_TRUE(contains(farm.log(), "x-key=for-farm"));
  EXPECT_TRUE(lacks(farm.log(), "for-cache"));
}

class RemoteTls : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, RemoteTls, testing::Values("nginx", "grpc"), parameter_name);

TEST_P(RemoteTls, NeedsTheServersAuthorityAndLeaveToShowOurCertificate) {
  const Certificates certificates;
  const RemoteServer server{GetParam(), &certificates};
  const remote::RemoteSettings settings{.cache_url = server.url(),
                                        .ca_file = certificates.file("ca.pem"),
                                        .certificate_file = certificates.file("client.pem"),
                                        .key_file = certificates.file("client.key"),
                                        .cache_may_use_certificate = true};
  Client writer{settings};
  at_once(40, 40, [&](int n) { writer.upload(std::to_string(n), noise(n * 20'000)); });
  Client reader{settings};
  at_once(40, 40,
          [&](int n) { EXPECT_TRUE(same_bytes(reader.download(std::to_string(n)), noise(n * 20'000))); });
  EXPECT_EQ(writer.warnings(), Words{});

  std::vector<remote::RemoteSettings> wrong(5, settings);
  const Certificates strangers;
  wrong[0].ca_file = "";
  wrong[1].ca_file = strangers.file("ca.pem");
  wrong[2].cache_may_use_certificate = false;
  wrong[3].key_file = certificates.file("absent.key");
  wrong[4].key_file = certificates.file("ca.pem");
  at_once(5, 5, [&](int n) {
    Client client{wrong[n]};
    EXPECT_EQ(client.download("1"), "miss") << n;
    EXPECT_TRUE(warned_once(client, server.url())) << n;
  });
}

}  // namespace
}  // namespace tenon::test
