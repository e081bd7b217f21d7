// Commands run on Bazel's own worker, and on a mock that plays the faults of executors.

#include <gtest/gtest.h>

#include "remote/servers.h"
#include "remote/test_client.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

using remote::RemoteCommand;
using remote::RemoteOutcome;
using Files = std::vector<remote::RemoteFile>;

std::shared_ptr<const Files> list(Files files) { return std::make_shared<const Files>(std::move(files)); }

RemoteCommand shell(const std::string& script) {
  return {.arguments = {"/bin/sh", "-c", script}, .environment = {"PATH=/usr/bin:/bin", "A=b=c"}};
}

// A JVM takes seconds to start, so one test tells the whole story.
TEST(RemoteExecution, CommandsRunOnARealExecutor) {
  const std::string kind = variable("TENON_TEST_EXECUTOR").value_or("bazel");
  const RemoteServer server{kind};
  const RemoteServer store{"nginx"};
  Client client{{.cache_url = store.url(), .executor_url = server.url(), .instance = "main"}};
  const auto tools =
      list({client.file("out/tools/join", "#!/bin/sh\ncat \"$@\"\n", true),
            client.file("out/tools/large", noise(5'000'000)), client.file("out/tools/empty", "")});

  at_once(8, 8, [&](int n) {
    RemoteCommand command =
        shell("out/tools/join out/n out/tools/empty > out/o/a; echo $A; echo warning >&2");
    command.inputs = {tools, list({client.file("out/n", std::to_string(n))})};
    command.output_files = {"out/o/never", "out/o/a"};
    const std::optional<RemoteOutcome> outcome = client->execute(command);
    ASSERT_TRUE(outcome);
    EXPECT_EQ(outcome->log, "b=c\nwarning\n");
    ASSERT_EQ(outcome->files.size(), 1);
    EXPECT_FALSE(client.store().has_blob(outcome->files[0].blob.digest));
    EXPECT_EQ(client.content_of(outcome->files[0]), std::to_string(n));
  });
  EXPECT_NEAR(client->traffic().up, 5'000'000, 100'000) << "the tools are sent once";

  RemoteCommand tree = shell("mkdir -p gen/sub gen/e && cd gen && echo x > sub/x && chmod +x sub/x && : > z");
  tree.output_folders = {"gen"};
  const RemoteOutcome made = client->execute(tree).value();
  EXPECT_EQ(made.folders, (Words{"gen", "gen/e", "gen/sub"}));
  ASSERT_EQ(made.files.size(), 2);
  EXPECT_EQ(client.content_of(made.files[0]), "");
  EXPECT_EQ(made.files[1].path, "gen/sub/x");
  EXPECT_TRUE(made.files[1].executable);

  // An output goes to a separate cache, and that cache's blob to the executor, without entering the store.
  client->put(key("x"), {{made.files[1]}});
  client->finish();
  EXPECT_EQ(Client{{.cache_url = store.url()}}.download("x"), "x\n");
  Client{{.cache_url = store.url()}}.upload("y", "only in the cache");
  RemoteCommand show = shell("cat y; exit 3");
  show.inputs = {list(client->get(key("y")).value().files)};
  const RemoteOutcome failed = client->execute(show).value();
  EXPECT_EQ(failed.log, "only in the cache");
  EXPECT_EQ(failed.exit_code, 3);

  const RemoteCommand random = shell("cat /proc/sys/kernel/random/uuid");
  EXPECT_EQ(client->execute(random).value().log, client->execute(random).value().log);

  if (kind == "bazel") {  // justbuild ignores timeouts
    RemoteCommand sleeper = shell("exec sleep 2");
    sleeper.timeout = std::chrono::milliseconds{300};
    EXPECT_TRUE(client->execute(sleeper).value().timed_out);
  }
  EXPECT_EQ(client.warnings(), Words{});
}

class RemoteFarm : public testing::Test {
 protected:
  RemoteFarm() {
    command_.inputs = {list({client_.file("src/b.c", "b"), client_.file("src/a.c", "a")}),
                       list({client_.file("src/a.c", "a"), client_.file("src.c/é", "c")})};
    command_.output_files = {"z.o", "a.o"};
    command_.output_folders = {"gen"};
  }

  RemoteServer server_{"grpc"};
  Client client_{{.executor_url = server_.url(), .platform = {{"os", "linux"}, {"image", "debian"}}}};
  RemoteCommand command_ = shell("true");
};

TEST_F(RemoteFarm, AStrictServerTakesTheActionAndGetsEachInputOnce) {
  at_once(20, 20, [&](int) { EXPECT_TRUE(client_->execute(command_)); });
  EXPECT_EQ(server_.requests("platform debian linux"), 20);
  EXPECT_EQ(server_.requests("took " + hash_of("a")), 1);
}

TEST_F(RemoteFarm, AnEvictedInputIsSentAgain) {
  EXPECT_TRUE(client_->execute(command_));
  std::filesystem::remove(server_.blob(hash_of("a")));
  EXPECT_TRUE(client_->execute(command_));
  EXPECT_EQ(client_.warnings(), Words{});
}

TEST_F(RemoteFarm, ABrokenStreamIsRejoined) {
  server_.misbehave("break");
  EXPECT_TRUE(client_->execute(command_));
  EXPECT_EQ(server_.requests("Execute"), 1);
  EXPECT_EQ(server_.requests("WaitExecution"), 1);
}

TEST_F(RemoteFarm, AForgottenOperationRunsAgain) {
  server_.misbehave("forget");
  EXPECT_TRUE(client_->execute(command_));
  EXPECT_EQ(server_.requests("Execute"), 2);
}

TEST_F(RemoteFarm, AFailedExecutionIsNotTakenForExitCodeZero) {
  server_.misbehave("error");
  for (int n = 0; n < 30; ++n) EXPECT_FALSE(client_->execute(command_));
  EXPECT_TRUE(warned_once(client_, "INTERNAL"));
  EXPECT_LT(server_.requests("Execute"), 20) << "it is given up";
}

TEST_F(RemoteFarm, OutputsCannotLieElsewhere) {
  for (const char* fault :
       {"stray src/a.c", "stray ../a.o", "stray a.o", "stray gen/x", "name ..", "name a/b", "name ",
        "link /etc", "link ../../a.o", "link ../src", "link l/../../a.o"}) {
    server_.misbehave(fault);
    EXPECT_FALSE(client_->execute(command_)) << fault;
    server_.misbehave("link ../a.o");
    EXPECT_EQ(client_->execute(command_).value().links.at(0).path, "gen/l");
  }
  EXPECT_TRUE(warned_once(client_, "no output of the step"));
}

TEST_F(RemoteFarm, ALongStepIsWaitedForButAQueueThatStandsStillIsNot) {
  Client client{{.executor_url = server_.url(), .timeout = short_timeout}};
  for (const char* fault : {"late 1.2", "cut 0.55"}) {
    server_.misbehave(fault);
    EXPECT_TRUE(client->execute(command_)) << fault;
  }
  server_.misbehave("queue");
  EXPECT_FALSE(client->execute(command_));
  EXPECT_TRUE(warned_once(client, "no worker"));
}

TEST_F(RemoteFarm, AStepIsSentAgainAfterThePauseThatTheExecutorAsksFor) {
  server_.misbehave("no-worker");
  EXPECT_TRUE(client_->execute(command_));
  EXPECT_LE(server_.requests("Execute"), 3);
  EXPECT_EQ(client_.warnings(), Words{});
}

TEST_F(RemoteFarm, MoreStepsThanAConnectionHasStreamsAllRunThere) {
  const RemoteServer narrow{"narrow-grpc"};
  narrow.misbehave("late 5");
  Client client{{.executor_url = narrow.url(), .timeout = std::chrono::seconds{2}}};
  at_once(12, 12, [&](int) { EXPECT_TRUE(client->execute(command_)); });
  EXPECT_EQ(narrow.requests("Execute"), 12);
  EXPECT_EQ(client.warnings(), Words{});
}

TEST_F(RemoteFarm, ACacheIsNoExecutor) {
  server_.misbehave("cache-only");
  EXPECT_FALSE(client_->check().at(0).works);
  EXPECT_EQ(client_.warnings(), Words{});
  EXPECT_FALSE(client_->execute(command_));
  EXPECT_TRUE(warned_once(client_, "does not run actions"));
}

TEST_F(RemoteFarm, OneServerWithBothJobsWarnsOnce) {
  server_.stop();
  Client client{{.cache_url = server_.url(), .executor_url = server_.url()}};
  EXPECT_FALSE(client->get(key("a")));
  EXPECT_FALSE(client->execute(command_));
  EXPECT_TRUE(warned_once(client, "UNAVAILABLE"));
}

}  // namespace
}  // namespace tenon::test
