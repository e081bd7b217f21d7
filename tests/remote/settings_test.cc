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

TEST(RemoteSettings, TheManifestTheUsersFileAndTheEnvironmentEachNameACache) {
  const RemoteServer server{"nginx"};
  Project uploader;
  configure_remote(uploader, setting("cache", server.url()) + "upload = true");
  uploader.build_report();

  Project by_manifest;
  by_manifest.extend_manifest("[remote]\n" + setting("cache", server.url()));
  EXPECT_EQ(by_manifest.build_report().ran(), Words{});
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

TEST(RemoteSettings, AManifestsCacheDrawsNoCredentialAndNoUpload) {
  const RemoteServer server{"http"};
  Project project;
  project.extend_manifest("[remote]\n" + setting("cache", server.url()));
  write_netrc(project);
  configure_remote(project, "upload = true\nheaders = { x-key = \"t0ken\" }");
  project.build_report();
  EXPECT_GT(server.requests("GET"), 0);
  for (const char* part : {"PUT", "Basic", "t0ken"}) EXPECT_EQ(server.requests(part), 0) << part;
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
  Project by_manifest;
  configure_remote(by_manifest, files);
  by_manifest.extend_manifest("[remote]\n" + setting("cache", server.url()));
  EXPECT_EQ(remote_warnings(by_manifest.build()), 1) << "it is not shown the certificate";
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
