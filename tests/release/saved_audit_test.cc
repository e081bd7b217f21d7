// `audit --from`, the commit, and what bills of materials say of each component.
#include "audit/audited.h"
#include "audit/runtimes.h"
#include "audit/version.h"
#include "link/tools.h"
#include "support/machine.h"

#include <algorithm>

namespace tenon::test {
namespace {

class Saved : public testing::Test {
 protected:
  Saved() {
    must(project_.build());
    copy_file(project_, project_.output(), "../away/app");
    project_.write("../away/app.audit.json", printed(project_.tenon({"audit", "--json"})));
  }
  Result ask(Words words, const std::string& file = "app.audit.json") {
    words.insert(words.begin(), {"audit", "-C", project_.path("../away"), "--from", file});
    return project_.tenon(words);
  }

  Project project_;
};

TEST_F(Saved, AnswersAsTheProjectDidOnceProjectAndCacheAreGone) {
  const std::vector<Words> questions{{},
                                     {"-v"},
                                     {"--symbol", "main"},
                                     {"--symbol", "absent"},
                                     {"--file", "value.h"},
                                     {"--deny", "host"},
                                     {"--json"},
                                     {"--format", "spdx"},
                                     {"--format", "cyclonedx"},
                                     {"--format", "provenance"},
                                     {"--format", "html"}};
  std::vector<Result> answers;
  for (Words words : questions) {
    words.insert(words.begin(), "audit");
    answers.push_back(project_.tenon(words));
  }
  must(project_.tenon({"cache", "gc", "--limit", "0"}));
  project_.clean();
  for (const char* file : {"tenon.toml", "main.c", "value.h"}) project_.remove(file);
  for (size_t i = 0; i < questions.size(); ++i) {
    const Result result = ask(questions[i]);
    EXPECT_EQ(result.status, answers[i].status) << i;
    EXPECT_TRUE(same_bytes(result.text(), answers[i].text())) << i;
  }
}

TEST_F(Saved, SaysWhetherABinaryIsTheOneDescribed) {
  EXPECT_TRUE(contains(ask({"app"}).err, "Matches"));
  project_.write("../away/app", project_.read("../away/app") + "x");
  const Result result = ask({"app", "--symbol", "main"});
  EXPECT_TRUE(refused(result, "AUD0007"));
  EXPECT_EQ(result.out, "");
}

TEST_F(Saved, ADamagedOrNewerOneIsRefused) {
  const std::string text = project_.read("../away/app.audit.json");
  for (const std::string& damaged : {std::string(), text.substr(0, text.size() / 2), std::string("[]"),
                                     std::string(R"({"type":"audit","version":2})")}) {
    project_.write("../away/bad.json", damaged);
    EXPECT_TRUE(refused(ask({}, "bad.json"), "AUD0005", 2));
  }
  project_.write("../away/bad.json", R"({"type":"audit","version":3})");
  EXPECT_TRUE(contains(ask({}, "bad.json").err, "newer Tenon"));
  project_.write("../away/marked.json", "\xef\xbb\xbf" + text + "\r\n");
  must(ask({"app"}, "marked.json"));
}

TEST_F(Saved, OneOfVersion1OpensAndClaimsNoAbsence) {
  const std::string old = checkout() / "testdata/audit-version-1.json";
  EXPECT_TRUE(contains(printed(ask({}, old)), "main.c"));
  EXPECT_TRUE(contains(printed(ask({"--file", "value.h"}, old)), "read by compile main.c"));
  EXPECT_TRUE(contains(printed(ask({"--format", "cyclonedx"}, old)), "CycloneDX"));
  EXPECT_EQ(ask({"--symbol", "main"}, old).status, 3);
  must(ask({"--diff", old}));
}

TEST(Commit, IsThatOfTheBuildAndSaysWhetherTheSourcesWereIts) {
  Project project;
  const auto git = [&](Words words) {
    words.insert(words.begin(), {"git", "-c", "user.name=T", "-c", "user.email=t@example.org"});
    return printed(project.execute(words)).substr(0, 40);
  };
  const auto recorded = [&] {
    const Record audit = document_of(project, {"audit"});
    return audit["commit"] + " " + audit["dirty"];
  };
  must(project.build());
  EXPECT_EQ(recorded(), " false");
  git({"init", "-q"});
  git({"add", "tenon.toml", "main.c"});
  git({"commit", "-qm", "one"});
  must(project.build());
  EXPECT_EQ(recorded(), git({"rev-parse", "HEAD"}) + " true");

  git({"add", "value.h"});
  git({"commit", "-qm", "two"});
  git({"pack-refs", "--all"});
  const std::string second = git({"rev-parse", "HEAD"});
  must(project.build());
  EXPECT_EQ(recorded(), second + " false");
  EXPECT_TRUE(
      contains(printed(project.tenon({"audit", "--format", "provenance"})), R"("gitCommit": ")" + second));

  project.write("value.h", "#define VALUE 2\n");
  must(project.build());
  git({"checkout", "-q", "value.h"});
  git({"commit", "--allow-empty", "-qm", "three"});
  EXPECT_EQ(recorded(), second + " true");

  project.extend_manifest("defines = ['EXTRA']\n");
  must(project.build());
  git({"checkout", "-q", "tenon.toml"});
  EXPECT_EQ(recorded(), git({"rev-parse", "HEAD"}) + " true");
}

TEST(Versions, ComeFromTagsAndFromTheNamesOfArchives) {
  for (const auto& [name, version] : {std::pair("v1.3.1", "1.3.1"),
                                      {"9.1.0", "9.1.0"},
                                      {"sudo-1.9.15p5.tar.gz", "1.9.15p5"},
                                      {"Python-3.13.0b1.tgz", "3.13.0b1"},
                                      {"curl-8_5_0", "8.5.0"},
                                      {"release-1.12.1", "1.12.1"},
                                      {"v2", "2"},
                                      {"OpenSSL_1_1_1w", "1.1.1w"},
                                      {"v3.0.0-rc1", "3.0.0-rc1"},
                                      {"https://example.org/2.0/lua-5.4.4.tar.gz?from=1.0", "5.4.4"},
                                      {"../libpng1.6_1.6.39.orig.tar.gz", "1.6.39"},
                                      {"nlohmann-json3_3.11.2.orig.tar.gz", "3.11.2"},
                                      {"fmtlib_9.1.0+ds1.orig.tar.gz", "9.1.0"},
                                      {"sqlite-amalgamation-3400100.zip", "3400100"},
                                      {"2024-07-02", "2024-07-02"},
                                      {"sdk-x86_64-1.2.tar.xz", "1.2"},
                                      {"main.tar.gz", ""},
                                      {"1234abc5678d.tar.gz", ""}})
    EXPECT_EQ(audit::version_in(name), version) << name;
}

TEST(Versions, OfTheRuntimesAreThoseInTheToolchain) {
  const Path zig = need_zig() / "lib/zig";
  const auto version = [](const std::string& name) {
    return std::ranges::find(audit::runtime_origins(), name, &audit::Origin::name)->version;
  };
  const auto major = [&](const std::string& name) {
    return version(name).substr(0, version(name).find('.'));
  };
  EXPECT_TRUE(contains(read_file(zig / "libc/musl/src/internal/version.h"), version("musl")));
  EXPECT_TRUE(
      contains(read_file(zig / "libcxx/include/__config"), "define _LIBCPP_VERSION " + major("libc++")));
  EXPECT_TRUE(contains(read_file(zig / "libc/include/any-windows-any/_mingw_mac.h"),
                       "VERSION_MAJOR " + major("mingw-w64")));
}

TEST(BillsOfMaterials, SyftFindsZlibAndMuslInBoth) {
  const Path syft = need_tools_of("release-checkers") / "syft";
  Project project{Example{"zlib"}};
  project.use_toolchain("zig");
  project.set_env("SYFT_CHECK_FOR_APP_UPDATE", "false");
  must(project.tenon({"test", "--target", musl, "--distdir", need_corpus()}));
  for (const std::string format : {"cyclonedx", "spdx"}) {
    project.write("../bom.json",
                  printed(project.tenon({"audit", "example", "--target", musl, "--format", format})));
    const std::string listed = printed(project.execute({syft, "convert", "../bom.json", "-o", "syft-json"}));
    for (const char* part : {R"("name":"zlib","version":"1.2.13")", R"("name":"musl","version":"1.2.5")",
                             "pkg:generic/musl@1.2.5", "pkg:github/madler/zlib@1.2.13",
                             "cpe:2.3:a:zlib:zlib:1.2.13:*:*:*:*:*:*:*", "cpe:2.3:a:musl-libc:musl:1.2.5:*"})
      EXPECT_TRUE(contains(listed, part)) << format;
    EXPECT_TRUE(lacks(listed, "libc++"));
  }
}

TEST(BillsOfMaterials, TheRuntimesOfCxxAndWindowsAppearAsThemselves) {
  Project project;
  project.use_toolchain("zig");
  project.manifest("[bin.app]\nsources = ['a.cc']\n");
  project.write("a.cc", "#include <stdexcept>\nint main() { throw std::runtime_error(\"\"); }\n");
  must(project.build({"--target", windows}));
  const std::string bom = printed(project.tenon({"audit", "--target", windows, "--format", "cyclonedx"}));
  for (const std::string name : {"mingw-w64", "libc++", "libc++abi", "libunwind", "compiler-rt"})
    EXPECT_TRUE(contains(bom, R"("name": ")" + name + '"'));
  EXPECT_TRUE(lacks(bom, "musl"));
}

TEST(BillsOfMaterials, ADependencysLineOverridesItsPackagesKeys) {
  Project project;
  project.neighbour("dep", "version = '1.0'\nsupplier = 'Dep Inc'\n[native]\nsources = ['*.c']\n");
  project.write("../dep/d.c", "int d = 1;\n");
  project.extend_manifest(
      "[dependencies]\ndep = { path = '../dep', version = '1.0+fix', purl = 'pkg:deb/debian/dep?arch=all', "
      "cpe = 'cpe:/a:dep:dep' }\n");
  must(project.build());
  const std::string bom = printed(project.tenon({"audit", "--format", "cyclonedx"}));
  for (const char* part :
       {"pkg:deb/debian/dep@1.0%2Bfix?arch=all", R"(cpe:2.3:a:dep:dep:1.0\\+fix:*)", "Dep Inc"})
    EXPECT_TRUE(contains(bom, part));
  for (const std::string key : {"purl = 'zlib'", "cpe = 'zlib:zlib'"}) {
    project.manifest(key + "\n");
    EXPECT_TRUE(refused(project.build(), "PKG0002"));
  }
}

}  // namespace
}  // namespace tenon::test
