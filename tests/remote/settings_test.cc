// Who may name a remote, and what it is then trusted with.

#include <gtest/gtest.h>

#include "remote/builds.h"

namespace tenon::test {
namespace {

constexpr const char* ann = "Basic YW5uOnMzY3JldA==";  // ann:s3cret

void write_netrc(Project& project) {
  write_file(Path{project.command().env.at("HOME")} / ".netrc",
             "machine 127.0.0.1 login ann password s3cret\n");
}

TEST(RemoteSettings, TheUsersFileAndTheEnvironmentEachNameACache) {
  const RemoteServer server{"nginx"};
  Project uploader;
  configure_remote(uploader, setting("cache", server.url()) + "upload = true");
  uploader.build_report();

  Project by_variable;
  by_variable.set_env("TENON_REMOTE_CACHE", server.url());
  EXPECT_EQ(by_variable.build_report().ran(), Words{});
}

TEST(RemoteSettings, AManifestCannotTurnOnUploadsOrExecution) {
  const RemoteServer server{"http"};
  for (const std::string& line :
       {std::string{"upload = true"}, setting("exec", "grpc://127.0.0.1:" + Listener{}.port()),
        std::string{"headers = { x = \"y\" }"}}) {
    Project project;
    project.extend_manifest("[remote]\n" + setting("cache", server.url()) + line);
    EXPECT_NE(project.build().status, 0) << line;
  }
  EXPECT_EQ(server.log(), "");
}

TEST(RemoteSettings, NoCommandContactsACacheThatOnlyTheManifestNames) {
  const RemoteServer server{"http"};
  Project{}.build_report(uploading(server));
  const std::string requests = server.log();
  Project project;
  project.extend_manifest("[remote]\n" + setting("cache", server.url()));
  write_netrc(project);
  configure_remote(project, "upload = true\nheaders = { x-key = \"t0ken\" }");
  EXPECT_EQ(project.build_report().ran().size(), 3);
  project.extend_manifest("[test.t]\ncommand = ['true']");
  for (const char* verb : {"run", "test", "verify"}) EXPECT_EQ(project.start(verb).wait().status, 0) << verb;
  for (const Words& words : {Words{"--remote-upload"}, {"--remote-replace"}, {"--remote-header", "a=b"}}) {
    const Result result = project.build(words);
    EXPECT_TRUE(refused(result, "CLI0001", 2));
    EXPECT_TRUE(contains(result.err, "--remote-cache " + server.url()));
  }
  const Result doctor = project.tenon({"doctor"});
  EXPECT_EQ(doctor.status, 0);
  EXPECT_TRUE(contains(doctor.out, "--remote-cache " + server.url()));
  EXPECT_EQ(server.log(), requests);
}

TEST(RemoteSettings, HowToAgreeToAManifestsCacheIsSaidOnce) {
  const RemoteServer server{"http"};
  Project project;
  for (const std::string& url : {server.url() + "/one", server.url() + "/another"}) {
    project.manifest("[bin.app]\nsources = ['*.c']\n[remote]\n" + setting("cache", url));
    const Result first = project.build();
    EXPECT_EQ(remote_warnings(first), 1);
    EXPECT_TRUE(contains(first.err, "--remote-cache " + url));
    EXPECT_EQ(project.build().text(), "");
    project.write("value.h", project.read("value.h") + "// edited\n");
    EXPECT_EQ(remote_warnings(project.build()), 0);
  }
  project.clean();
  EXPECT_FALSE(project.has("out"));
}

TEST(RemoteSettings, AManifestsInstanceServesOnceTheUserNamesItsServer) {
  const RemoteServer server{"grpc"};
  server.misbehave("no-batches");
  Project{}.build_report(uploading(server));
  Project project;
  project.extend_manifest("[remote]\n" + setting("cache", server.url()) + setting("instance", "team"));
  const Result result = project.build(reading(server));
  EXPECT_EQ(remote_warnings(result), 0);
  EXPECT_GT(server.requests("read team/blobs/"), 0);
}

TEST(RemoteSettings, NamingOneCacheIsNoAgreementToTheManifests) {
  const RemoteServer own{"http"};
  const RemoteServer suggested{"http"};
  Project project;
  project.extend_manifest("[remote]\n" + setting("cache", suggested.url()));
  project.build_report(reading(own));
  EXPECT_GT(own.requests("GET"), 0);
  EXPECT_EQ(suggested.log(), "");
}

TEST(RemoteSettings, ALoginComesFromTheUrlAHeaderOrNetrc) {
  const RemoteServer server{"http"};
  server.require_authorization(ann);
  Project{}.build_report({"--remote-cache", server.url("ann:s3cret"), "--remote-upload"});
  EXPECT_EQ(Project{}
                .build_report(reading(server) + Words{"--remote-header", std::string{"Authorization="} + ann})
                .ran(),
            Words{});
  Project by_file;
  configure_remote(by_file,
                   setting("cache", server.url()) + "[remote.headers]\n" + setting("authorization", ann));
  EXPECT_EQ(by_file.build_report().ran(), Words{});
  Project by_netrc;
  write_netrc(by_netrc);
  EXPECT_EQ(by_netrc.build_report(reading(server)).ran(), Words{});
}

TEST(RemoteSettings, TheHeadersOfTheUsersServerGoToNoOther) {
  const RemoteServer own{"http"};
  const RemoteServer other{"grpc"};
  Project project;
  configure_remote(project, setting("cache", own.url()) + "headers = { x-key = \"t0ken\" }");
  project.build_report(reading(other));
  EXPECT_GT(other.requests("GetActionResult"), 0);
  EXPECT_EQ(other.requests("t0ken"), 0);
}

TEST(RemoteSettings, NoSecretIsPrintedOrKept) {
  const RemoteServer server{"grpc"};
  server.misbehave("status UNAUTHENTICATED");
  Project project;
  project.set_env("TENON_REMOTE_CACHE", server.url("ann:s3cret"));
  const Result built = project.build({"-v"});
  EXPECT_EQ(remote_warnings(built), 1);
  std::string seen = built.text() + project.tenon({"doctor"}).text();
  for (const Path& folder : {project.root(), project.cache()}) {
    for (const Path& file : files_below(folder)) seen += read_file(file);
  }
  for (const char* secret : {"s3cret", "YW5uOnMzY3JldA"}) EXPECT_EQ(line_with(seen, secret), "");
}

TEST(RemoteSettings, TlsTakesAnAuthorityAndACertificateFromTheUsersFile) {
  const Certificates certificates;
  const RemoteServer server{"nginx", &certificates};
  const std::string files = setting("ca", certificates.file("ca.pem")) +
                            setting("certificate", certificates.file("client.pem")) +
                            setting("key", certificates.file("client.key"));
  for (const size_t steps_run : {3, 0}) {
    Project project;
    configure_remote(project, setting("cache", server.url()) + files);
    EXPECT_EQ(project.build_report({"--remote-upload"}).ran().size(), steps_run);
  }
}

TEST(RemoteSettings, DoctorTestsTheConnection) {
  RemoteServer server{"nginx"};
  Project project;
  project.set_env("TENON_REMOTE_CACHE", server.url());
  EXPECT_TRUE(contains(line_with(project.tenon({"doctor"}).text(), server.url()), "answers lookups"));
  server.stop();
  EXPECT_TRUE(contains(line_with(project.tenon({"doctor"}).text(), server.url()), "connect"));
}

}  // namespace
}  // namespace tenon::test
