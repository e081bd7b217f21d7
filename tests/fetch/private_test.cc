// Private sources, reached as git and curl would reach them, and the secrets that must stay unsaid.

#include <filesystem>

#include "fetch/sources.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

// The same source as an archive and as a repository.
class Private : public Fetching, public testing::WithParamInterface<std::string> {
 protected:
  Private() { web().require_login("ann:" + password_); }

  void use_source(const std::string& folder_url) {
    if (GetParam() == "git") return use_git(folder_url + "lib");
    use_url(folder_url + "lib.tar.gz", hash_);
  }

  void write_netrc(const std::string& text) { project_.write("../home/.netrc", text + "\n"); }
  [[nodiscard]] std::string anns_entry(const std::string& host) const {
    return "machine " + host + " login ann password " + password_;
  }

  std::string password_ = "pw" + unique_word();
  std::string hash_ = archive_printing(1);
  std::string commit_ = repo().commit_printing(1);
};

INSTANTIATE_TEST_SUITE_P(Each, Private, testing::Values("url", "git"), parameter_name);

TEST_P(Private, PasswordInTheUrlIsStoredNowhereAndChangingItRebuildsNothing) {
  use_source(web().url("private/", "ann:" + password_));
  const Result result = project_.build({"-v", "--json"});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(lacks(result.text(), password_));
  forget_cache();
  EXPECT_TRUE(lacks(project_.build({"-v"}).text(), password_));
  EXPECT_TRUE(nothing_stored_holds(password_));

  const std::string requests = web().log();
  use_source(web().url("private/", "ann:another"));
  EXPECT_EQ(project_.build_report({"--locked"}).ran(), Words{});
  EXPECT_EQ(web().log(), requests);
}

TEST_P(Private, WrongPasswordOrTokenIsInNoMessage) {
  const std::string secret = "secret" + unique_word();
  for (const std::string& login : {"ann:" + secret, secret}) {
    use_source(web().url("private/", login));
    const Result result = project_.build({"-v"});
    EXPECT_TRUE(unreachable(result));
    EXPECT_TRUE(contains(result.err, "401"));
    EXPECT_TRUE(lacks(result.text(), secret));
    EXPECT_TRUE(lacks(project_.build({"--json"}).text(), secret));
    EXPECT_TRUE(lacks(project_.build({"--offline"}).text(), secret));
  }
  EXPECT_TRUE(nothing_stored_holds(secret));
}

TEST_P(Private, NetrcIsRead) {
  write_netrc(anns_entry("127.0.0.1"));
  use_source(web().url("private/"));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(nothing_stored_holds(password_));
}

TEST_P(Private, NetrcMayHaveCommentsMacrosQuotesAndSeveralUsers) {
  web().require_login(R"(ann:a "b" #\c@)");
  write_netrc(
      "# machine 127.0.0.1 login ann password comment\r\n"
      "macdef init\r\nmachine 127.0.0.1 login ann password macro\r\n\r\n"
      "machine 127.0.0.1 login bob password default\r\n"
      R"(machine 127.0.0.1 password "a \"b\" #\\c@" account machine login ann)");
  use_source(web().url("private/", "ann"));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_P(Private, NetrcsDefaultLoginGoesNowhere) {
  write_netrc(anns_entry("other.invalid") + "\ndefault login ann password " + password_);
  use_source(web().url("private/"));
  const Result result = project_.build();
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(result.err, "machine 127.0.0.1"));
  EXPECT_TRUE(lacks(web().log(), "with a login"));
}

TEST_P(Private, NetrcLoginDoesNotFollowARedirectEvenIfItIsAskedFor) {
  const WebServer other{served_};
  other.require_login("ann:" + password_);
  write_netrc(anns_entry("127.0.0.1"));
  use_source(web().url("private/away/"));
  for (const std::string& target :
       {other.url("private/"), "http://localhost:" + other.port() + "/private/"}) {
    web().redirect_to(target);
    EXPECT_TRUE(unreachable(project_.build())) << target;
  }
  web().redirect_to(other.url(""));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(lacks(other.log(), "with a login"));
}

TEST_P(Private, EachHostOfARedirectGetsItsOwnNetrcLogin) {
  const WebServer other{served_};
  other.require_login("bob:his-own");
  web().redirect_to("http://localhost:" + other.port() + "/private/");
  write_netrc(anns_entry("127.0.0.1") + "\nmachine localhost login bob password his-own");
  use_source(web().url("private/away/"));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_P(Private, APublicSourceGetsNeitherANetrcLoginNorAUserName) {
  write_netrc(anns_entry("127.0.0.1"));
  for (const char* user : {"", "alice"}) {
    forget_cache();
    use_source(web().url("strict/", user));
    EXPECT_EQ(project_.run().out, "1\n") << user;
  }
  EXPECT_TRUE(lacks(web().log(), "with a login"));
}

TEST_P(Private, ATokenInPlaceOfTheUserNameIsSentWhenAskedFor) {
  web().require_login("t0ken:");
  use_source(web().url("private/", "t0ken"));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_P(Private, AResetInTheTlsHandshakeIsTriedAgain) {
  const WebServer secure{served_, "https"};
  write_file(secure.state("reset"), "");
  project_.set_env("SSL_CERT_FILE", secure.certificate());
  use_source(secure.url(""));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_FALSE(std::filesystem::exists(secure.state("reset")));
}

TEST_F(Fetching, AnArchiveThatIsHiddenFromStrangersIsAskedForAgainWithTheNetrcLogin) {
  web().require_login("ann:pw");
  project_.write("../home/.netrc", "machine 127.0.0.1 login ann password pw\n");
  use_url(web().url("hidden/lib.tar.gz"), archive_printing(1));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_P(Private, PasswordDoesNotFollowARedirectToAnotherServer) {
  const WebServer other{served_};
  web().redirect_to(other.url(""));
  use_source(web().url("private/away/", "ann:" + password_));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(lacks(other.log(), "with a login"));
}

TEST_P(Private, ProxyVariablesAreObeyed) {
  use_source(web().refusing_url(""));
  project_.set_env("http_proxy", web().url(""));
  project_.set_env("no_proxy", "127.0.0.1");
  EXPECT_TRUE(unreachable(project_.build()));
  project_.set_env("no_proxy", "");
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(contains(web().log(), "GET " + web().refusing_url("lib")));
}

TEST_P(Private, ProxyChoosesHowItsLoginIsSent) {
  use_source(web().refusing_url("digest/"));
  project_.set_env("no_proxy", "");
  project_.set_env("http_proxy", web().url("", "ann:wrong"));
  EXPECT_TRUE(contains(project_.build().err, "the proxy needs a valid login"));
  project_.set_env("http_proxy", web().url("", "ann:" + password_));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_P(Private, HttpsServerIsTrustedOnlyThroughItsCa) {
  const WebServer secure{served_, "https"};
  use_source(secure.url(""));
  const Result result = project_.build();
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(result.err, "SSL_CERT_FILE"));
  for (const char* name : {"SSL_CERT_FILE", GetParam() == "git" ? "GIT_SSL_CAINFO" : "CURL_CA_BUNDLE"}) {
    forget_cache();
    project_.set_env(name, secure.certificate());
    EXPECT_EQ(project_.tenon({"fetch"}).status, 0) << name;
    project_.command().env.erase(name);
  }
}

TEST_F(Fetching, PasswordInAUrlWithoutASchemeIsMaskedInTheQuotedLine) {
  const std::string secret = "secret" + unique_word();
  for (const std::string& url :
       {"me:" + secret + "@127.0.0.1:r.git", "me@work:a@b:/" + secret + "@[::1]:r.git"}) {
    use_git(url);
    const Result result = project_.build({"-v"});
    EXPECT_TRUE(refused(result, "PKG0002"));
    EXPECT_TRUE(contains(result.err, "***@"));
    EXPECT_TRUE(lacks(result.text(), secret));
    EXPECT_TRUE(lacks(project_.build({"-v", "--json"}).text(), secret));
  }
  EXPECT_TRUE(nothing_stored_holds(secret));
}

TEST_F(Fetching, TextThatOnlyResemblesALoginIsQuotedAsItIs) {
  const std::string line =
      "odd = ['@bin/net:calc', 'net:client', 'a:b=@bin/net:calc', 'git@host:r.git', 'os:12@sha256:ab']";
  project_.manifest("[bin.app]\n" + line);
  EXPECT_TRUE(contains(project_.build().err, line));
}

TEST_F(Fetching, PasswordIsMaskedInTheNotesAndHelpOfJson) {
  const std::string secret = "secret" + unique_word();
  project_.neighbour("left", "[dependencies]\nright = { path = '../right' }");
  project_.neighbour("right", "");
  use_packages("left = { path = '../left' }\nright = { git = 'me:" + secret + "@127.0.0.1:r.git' }", "left");
  const std::string json = project_.build({"--json"}).text();
  EXPECT_TRUE(contains(json, "PKG0005"));
  EXPECT_EQ(count_of(json, "***@127.0.0.1:r.git"), 2U) << json;
  EXPECT_TRUE(lacks(json, secret));
}

TEST_F(Fetching, PasswordIsMaskedInTheOutputOfJson) {
  const std::string secret = "secret" + unique_word();
  project_.manifest("[bin.app]\nsources = ['main.c']");
  project_.write("main.c", "#error \"https://ann:" + secret + "@127.0.0.1/lib\"\n");
  const std::string json = project_.build({"--json"}).text();
  EXPECT_TRUE(contains(json, "\"output\""));
  EXPECT_TRUE(contains(json, "***@127.0.0.1/lib"));
  EXPECT_TRUE(lacks(json, secret));
}

class GitSettings : public Fetching {
 protected:
  void configure(const std::string& text) { project_.write("../home/.gitconfig", text + "\n"); }

  // Puts a `git` on the path that runs `script` and then the real git.
  void wrap_git(const std::string& script) {
    const Path wrapper = project_.path("../bin/git");
    write_file(wrapper,
               "#!/bin/sh\n" + script + "\nexec " + Path{need_program("git")}.string() + " \"$@\"\n");
    std::filesystem::permissions(wrapper, std::filesystem::perms::owner_all);
    project_.set_env("PATH", wrapper.parent_path().string() + ":/usr/bin:/bin");
  }

  std::string commit_ = repo().commit_printing(1);
};

TEST_F(GitSettings, CredentialHelperGivesTheLoginAfterThatOfNetrcIsRefused) {
  const std::string password = "p@ss/" + unique_word();
  web().require_login("ann:" + password);
  project_.write("../home/.netrc", "machine 127.0.0.1 login ann password expired\n");
  project_.write("../home/answer", "username=ann\npassword=" + password + "\n");
  configure("[credential \"" + web().url("") + "\"]\nhelper = \"!cat ~/answer #\"");
  use_git(web().url("private/lib"));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(nothing_stored_holds(password.substr(5)));
}

TEST_F(GitSettings, CredentialHelperLosesAStaleLoginAndNeverGetsThatOfAUrl) {
  web().require_login("ann:fresh");
  project_.write("../home/.git-credentials", web().url("", "ann:stale") + "\n");
  configure("[credential]\nhelper = store");
  use_git(web().url("private/lib"));
  EXPECT_TRUE(unreachable(project_.build()));
  use_git(web().url("private/lib", "ann:fresh"));
  EXPECT_EQ(project_.tenon({"fetch"}).status, 0);
  EXPECT_EQ(project_.read("../home/.git-credentials"), "");
}

TEST_F(GitSettings, CookieFileIsRead) {
  project_.write("../home/cookies", "127.0.0.1\tFALSE\t/\tFALSE\t0\tpass\t1\n");
  configure("[http]\ncookieFile = ~/cookies");
  use_git(web().url("cookie/lib"));
  EXPECT_EQ(project_.tenon({"fetch"}).status, 0);
}

TEST_F(GitSettings, PasswordIsInTheArgumentsOfNoGitProcess) {
  const std::string password = "pw" + unique_word();
  web().require_login("ann:" + password);
  wrap_git("export GIT_TRACE2=" + project_.path("../commands").string());
  use_git(web().url("private/lib", "ann:" + password));
  EXPECT_EQ(project_.tenon({"fetch"}).status, 0);
  EXPECT_TRUE(contains(project_.read("../commands"), "remote-http"));
  EXPECT_TRUE(lacks(project_.read("../commands"), password));
}

TEST_F(GitSettings, PasswordIsInNoTraceThatTheyAskFor) {
  const std::string password = "pw" + unique_word();
  web().require_login("ann:" + password);
  project_.write("../trace", "");
  const std::string trace = project_.path("../trace").string();
  configure("[trace2]\nconfigParams = remote.*.url\nnormalTarget = " + trace + "\neventTarget = " + trace +
            "\nperfTarget = " + trace);
  use_git(web().url("private/lib", "ann:" + password));
  EXPECT_EQ(project_.tenon({"fetch"}).status, 0);
  EXPECT_TRUE(lacks(project_.read("../trace"), password));
}

TEST_F(GitSettings, PasswordIsMaskedInAnErrorOfGitThatIsCutShort) {
  // The message is cut at 400 characters, which is within the password.
  wrap_git("echo \"fatal: bad URL $TENON_GIT_CONFIG_0\" >&2; exit 128");
  use_git(web().url("lib", "ann:secret" + std::string(400, 'x')));
  const Result result = project_.build();
  EXPECT_TRUE(contains(result.err, "git cannot run: fatal: bad URL"));
  EXPECT_TRUE(lacks(result.text(), "secretx"));
}

TEST_F(GitSettings, LoginThatAServerRepeatsIsHidden) {
  const std::string token = "token" + unique_word();
  const WebServer other{served_};
  web().redirect_to(other.url(""));
  for (const std::string& login : {token + ":x-oauth-basic", "ann:ann-" + token}) {
    web().require_login(login);
    other.require_login(login);
    for (const char* path : {"private/echo/lib", "private/away/echo/lib"}) {
      use_git(web().url(path, login));
      const Result result = project_.build();
      EXPECT_TRUE(contains(result.err, "cannot admit ***:***")) << path;
      EXPECT_TRUE(lacks(result.text(), token)) << path;
    }
  }
  EXPECT_TRUE(nothing_stored_holds(token));
}

TEST_F(GitSettings, CertificateIsVerifiedAndHttpsIsKeptWhateverTheySay) {
  const WebServer secure{served_, "https"};
  configure("[http \"" + secure.url("") + "\"]\nsslVerify = false\nfollowRedirects = true");
  project_.set_env("GIT_SSL_NO_VERIFY", "1");
  secure.redirect_to(web().url(""));
  use_git(secure.url("away/lib"));
  EXPECT_TRUE(contains(project_.build().err, "certificate cannot be verified"));
  project_.set_env("SSL_CERT_FILE", secure.certificate());
  EXPECT_TRUE(contains(project_.build().err, "from https to plain http"));
}

TEST_F(GitSettings, InsteadOfAppliesOnce) {
  configure("[url \"" + web().url("private/") + "\"]\ninsteadOf = " + web().url("") + "\n");
  web().require_login("ann:pw");
  project_.write("../home/.netrc", "machine 127.0.0.1 login ann password pw\n");
  use_git(web().url("lib"));
  EXPECT_EQ(project_.tenon({"fetch"}).status, 0);
  EXPECT_TRUE(lacks(web().log(), "private/private"));
}

TEST_F(GitSettings, SilentSshEndsAtTheTimeout) {
  project_.set_env("GIT_SSH_COMMAND", "echo $$ >" + project_.path("../pid").string() + "; exec sleep 600 #");
  project_.set_env("GIT_SSH_VARIANT", "ssh");
  project_.set_env("TENON_FETCH_TIMEOUT", "2");
  use_git("ssh://127.0.0.1/lib");
  EXPECT_TRUE(contains(project_.build().err, "timed out"));
  const Path process = "/proc/" + std::to_string(std::stoi(project_.read("../pid")));
  EXPECT_TRUE(eventually([&] { return !std::filesystem::exists(process); }));
}

TEST_F(GitSettings, NobodyIsAskedForALogin) {
  web().require_login("ann:unknown");
  const Path asked = project_.path("../asked");
  project_.write("../ask", "#!/bin/sh\ntouch " + asked.string() + "\n");
  std::filesystem::permissions(project_.path("../ask"), std::filesystem::perms::owner_all);
  project_.set_env("GIT_ASKPASS", project_.path("../ask"));
  use_git(web().url("private/lib"));
  EXPECT_TRUE(unreachable(project_.build()));
  EXPECT_FALSE(project_.has(asked));
}

TEST_F(GitSettings, ExtraHeaderGoesOnlyToItsServer) {
  const WebServer other{served_};
  web().require_login("ann:pw");
  web().redirect_to(other.url(""));
  configure("[http \"" + web().url("") + "\"]\nextraHeader = Authorization: Basic YW5uOnB3");
  use_git(web().url("private/away/lib"));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(lacks(other.log(), "with a login"));
}

TEST_F(GitSettings, InsteadOfAndACaApplyButStayOutOfTheLock) {
  const WebServer secure{served_, "https"};
  configure("[url \"" + secure.url("") + "\"]\ninsteadOf = " + secure.refusing_url("") +
            "\n[http]\nsslCAInfo = " + secure.certificate().string());
  use_git(secure.refusing_url("lib"));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(contains(project_.read("tenon.lock"), secure.refusing_url("lib")));
}

class Ssh : public GitSettings {
 protected:
  [[nodiscard]] std::string with_key() const { return "IdentityFile " + server_.key().string() + "\n"; }

  // Puts an `ssh` on the path that runs `command`.
  Path install_ssh(const std::string& command) {
    Path script = project_.path("../bin/ssh");
    write_file(script, "#!/bin/sh\nexec " + command + " \"$@\"\n");
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    project_.set_env("PATH", script.parent_path().string() + ":/usr/bin:/bin");
    return script;
  }

  SshServer server_;
};

TEST_F(Ssh, AgentHoldsTheKeyAndTheSettingsNameTheHost) {
  install_ssh(server_.client(""));
  use_git("forge:" + (served_ / "lib").string());
  const Result without = project_.build();
  EXPECT_TRUE(unreachable(without));
  EXPECT_TRUE(contains(without.err, "ssh-add"));

  const Path socket = server_.state("agent");
  Process agent{Command{.words = {need_program("ssh-agent"), "-D", "-a", socket}}};
  project_.set_env("SSH_AUTH_SOCK", socket);
  ASSERT_TRUE(eventually([&] { return project_.execute({"ssh-add", server_.key()}).status == 0; }));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Ssh, UnknownHostIsNotAccepted) {
  configure("[core]\nsshCommand = " + server_.client(with_key() + "UserKnownHostsFile /dev/null"));
  use_git(server_.url(served_ / "lib"));
  const Result result = project_.build();
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(result.err, "Host key verification failed"));
}

TEST_F(Ssh, OldProtocolGivesACommitThatIsAtNoRef) {
  project_.set_env("GIT_SSH", install_ssh("env -u GIT_PROTOCOL " + server_.client(with_key())));
  Repo{served_ / "lib"}.commit_printing(2);
  use_git(server_.url(served_ / "lib"), "rev = '" + commit_ + "'");
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Ssh, PathIsNeverShellTextAndAHostNeverAnOption) {
  install_ssh(server_.client(with_key()));
  const std::string odd = "it's $(false); a `name`!";
  std::filesystem::rename(served_ / "lib", served_ / odd);
  use_git("forge:" + (served_ / odd).string());
  EXPECT_EQ(project_.run().out, "1\n");

  const std::string connections = server_.log();
  for (const char* url : {"ssh://-V/lib", "-V@forge:lib", "ssh://a;b/lib", "forge:--help"}) {
    use_git(url);
    EXPECT_TRUE(refused(project_.build(), "PKG0002")) << url;
  }
  EXPECT_EQ(server_.log(), connections);
}

}  // namespace
}  // namespace tenon::test
