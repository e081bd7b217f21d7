// What `audit` says is in an output, and when it declines to say.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "audited.h"
#include "formats/subjects.h"
#include "link/tools.h"
#include "remote/builds.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

Record origin_of(const Record& audit, const Record& part) {
  return item_at(audit, "origins", part["origin"]);
}

bool has_read(const Record& audit, const std::string& source, const std::string& path) {
  return std::ranges::count(reads_of(audit, object_of(audit, source)["maker"]), path) == 1;
}

TEST(Audit, SaysWhereEachPartCameFrom) {
  Mixed project;
  const Record audit = document_of(project, {"audit"});
  EXPECT_EQ(audit["sha256"], sha256_of(project.output()));

  const Record util = origin_of(audit, object_of(audit, "/util.c"));
  EXPECT_EQ(util["git"], "file://" + project.path("../util").string());
  EXPECT_EQ(util["commit"], project.commit);

  const Record fast = origin_of(audit, object_of(audit, "/fast.c"));
  EXPECT_EQ(fast["kind"], "tree");
  EXPECT_EQ(fast["sha256"], sha256_of(project.path("../fast-1.tar.gz")));
  EXPECT_EQ(fast["patches/0/sha256"], sha256_of(project.path("two words.patch")));
  EXPECT_EQ(fast["license"], "Zlib");
  EXPECT_EQ(document_of(project, {"audit", "--file", "two words.patch"})["answers/0/origin"], "app @fast");

  const Record kept = item_with(audit, "objects", "member", "kept.o");
  EXPECT_EQ(kept["prebuilt"], "true");
  EXPECT_EQ(kept["sha256"], sha256_of(project.path("../made/kept.o")));

  EXPECT_EQ(origin_of(audit, item_with(audit, "files", "path", "/inline.h"))["name"], "inline");
  EXPECT_EQ(origin_of(audit, item_with(audit, "objects", "path", "/crti.o"))["kind"], "host");
  EXPECT_EQ(audit["needs/0/name"], "libc.so.6");
}

TEST(Audit, TextIsAShortTreeAndOnlyAllShowsWhatWasLeft) {
  Mixed project;
  const std::string text = project.audit("text");
  EXPECT_TRUE(contains(line_with(text, " large.c"), "58."));
  EXPECT_TRUE(contains(text, "── util 2.0+b 1: 1 object"));
  EXPECT_TRUE(contains(text, "patched by two words.patch"));
  EXPECT_TRUE(lacks(project.audit("json"), "left.o"));
  const std::string all = project.audit("text", {"--all"});
  EXPECT_TRUE(contains(line_with(all, "libold.a(left.o)"), "not taken"));
  EXPECT_TRUE(contains(all, R"(<script>alert(2)'&amp;\x1b.c)"));
  EXPECT_TRUE(lacks(all, "\x1b"));
}

TEST(Audit, NamesWithQuotesAndControlCharactersStayTextInJson) {
  Project project;
  const std::string name = "a\"b\\c\t<d>\x01.c";
  project.write(name, "int odd = 1;\n");
  must(project.build());
  const Record audit = document_of(project, {"audit"});
  EXPECT_EQ(item_at(audit, "files", object_of(audit, name)["source"])["path"], name);
  EXPECT_NE(object_of(audit, name)["bytes"], "0");
}

TEST(Audit, FollowsAGeneratedHeaderBackToItsToolAndItsData) {
  Project project;
  project.remove("value.h");
  project.write("tools/make.c",
                "#include <stdio.h>\nint main(int n, char** words) {\n"
                "fprintf(fopen(words[2], \"w\"), \"#define VALUE %c\", getc(fopen(words[1], \"r\"))); }\n");
  project.write("digit.txt", "7");
  project.write("build.star", R"(def build(ctx):
    make = ctx.tool("make", sources = ["tools/make.c"])
    ctx.run([make, "digit.txt", "@gen/value.h"], outputs = ["value.h"])
    ctx.native(include = ["@gen"])
)");
  ASSERT_EQ(project.run().out, "7\n");
  const Record audit = document_of(project, {"audit"});
  const Record header = item_with(audit, "files", "path", "/value.h");
  EXPECT_EQ(origin_of(audit, header)["kind"], "generator");
  EXPECT_EQ(std::ranges::count(reads_of(audit, header["maker"]), "digit.txt"), 1);
  EXPECT_EQ(item_with(audit, "files", "path", "tools/make.c")["sha256"],
            sha256_of(project.path("tools/make.c")));
  EXPECT_THROW(object_of(audit, "tools/make.c"), std::runtime_error);
}

TEST(Audit, HeadersBehindAPrecompiledOneAreListed) {
  Project project;
  project.extend_manifest("pch = 'all.h'");
  project.write("all.h", "#include \"value.h\"\n");
  project.write("main.c", program_printing("VALUE"));
  must(project.build());
  EXPECT_EQ(item_with(document_of(project, {"audit"}), "files", "path", "value.h")["sha256"],
            sha256_of(project.path("value.h")));
}

TEST(Audit, TellsUnitsOfOneNameApart) {
  Project project;
  project.extend_manifest("[native]\nsources = ['one/util.c', 'two/util.c']");
  project.write("one/util.c", "char one[10000] = {1};\n");
  project.write("two/util.c", "char two[20000] = {1};\n");
  must(project.build());
  const Record audit = document_of(project, {"audit", "app"});
  EXPECT_EQ(std::stoi(object_of(audit, "one/util.c")["bytes"]) / 1000, 10);
  EXPECT_EQ(std::stoi(object_of(audit, "two/util.c")["bytes"]) / 1000, 20);
}

class AuditFor : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, AuditFor,
                         testing::Values(x86_linux, arm_linux, musl, windows, x86_macos, arm_macos, wasi),
                         target_name);

TEST_P(AuditFor, ProgramAndLibrariesHaveTheirObjectsAndHeaders) {
  Project project;
  project.use_toolchain("zig");
  project.extend_manifest("[native]\nsources = ['lib/table.c']");
  project.write("lib/table.c", "#include \"../value.h\"\nchar table[50000] = {VALUE, [49999] = 1};\n");
  project.write("main.c", program_printing("table[0]", "extern char table[];"));
  std::vector<Words> builds{{}, {"--lib"}};
  if (GetParam() != musl && GetParam() != wasi) builds.push_back({"--lib", "--shared"});
  for (const Words& words : builds) {
    const std::string path =
        project.build_report(Words{"--target", GetParam()} + words).only("artifact")["path"];
    const Record audit = document_of(project, {"audit", path, "--deny", "host", "--deny", "prebuilt"});
    EXPECT_EQ(audit["sha256"], sha256_of(path));
    EXPECT_EQ(std::stoi(object_of(audit, "lib/table.c")["bytes"]) / 5000, 10) << path;
    EXPECT_TRUE(has_read(audit, "lib/table.c", "value.h"));
    EXPECT_EQ(audit["notes/0"], "");
    for (const Record& object : items(audit, "objects"))
      EXPECT_EQ(object["sha256"].size(), 64) << object["member"];
    EXPECT_EQ(document_of(project, {"audit", path, "--symbol", "table"})["answers/0/object"], "lib/table.c");
  }
}

TEST(Audit, CoversDAndPascal) {
  need_program("ldc2");
  need_program("fpc");
  Project d{Example{"mixed-d"}};
  must(d.build({"from-d"}));
  EXPECT_NE(object_of(document_of(d, {"audit", "from-d"}), "src/words.d")["bytes"], "0");

  Project pascal{Example{"pascal-library"}};
  must(pascal.build());
  EXPECT_EQ(item_with(document_of(pascal, {"audit", "year"}), "files", "path", "src/roman.pas")["sha256"],
            sha256_of(pascal.path("src/roman.pas")));
  EXPECT_NE(item_with(document_of(pascal, {"audit", "libroman.so"}), "objects", "path", "/system.o")["bytes"],
            "0");
}

TEST(Audit, SaysWhatLinkTimeOptimisationHides) {
  for (const char* toolchain : {"host", "zig"}) {
    Project project;
    project.use_toolchain(toolchain);
    project.extend_manifest("[profile.release]\nlto = true");
    must(project.build({"--release"}));
    const Record audit = document_of(project, {"audit", "--release"});
    EXPECT_TRUE(has_read(audit, "main.c", "value.h"));
    EXPECT_TRUE(contains(audit["notes/0"], "compiled code itself")) << toolchain;
  }
}

TEST(Audit, ResultsFromEitherCacheAreDescribedAsFully) {
  const RemoteServer server{"nginx"};
  Project first;
  must(first.build(uploading(server)));
  const auto facts = [](Project& project) {
    Record audit = document_of(project, {"audit"});
    std::erase_if(audit.fields, [](const auto& field) {
      return field.first == "built" || field.first.ends_with("/outcome") ||
             // These need the objects, which a build does not download.
             field.first.starts_with("symbols") || field.first.starts_with("gaps") ||
             field.first.starts_with("untraced");
    });
    return audit.fields;
  };
  const auto built = facts(first);

  Project local;
  local.use_cache(first.cache());
  EXPECT_EQ(local.build_report().ran(), Words{});
  EXPECT_EQ(facts(local), built);

  Project remote;
  EXPECT_EQ(remote.build_report(reading(server)).ran("compile"), Words{});
  EXPECT_EQ(document_of(remote, {"audit"})["steps/0/outcome"], "remote-cached");
  EXPECT_EQ(facts(remote), built);
}

TEST(Audit, LandlockSeesWhatNamespacesSee) {
  Project project;
  project.use_sandbox("landlock");
  must(project.build());
  const Record audit = document_of(project, {"audit"});
  EXPECT_TRUE(has_read(audit, "main.c", "value.h"));
  EXPECT_EQ(item_with(audit, "objects", "path", "/crti.o")["sha256"],
            sha256_of("/usr/lib/x86_64-linux-gnu/crti.o"));
}

TEST(Audit, SaysWhichStepsWereNotObserved) {
  Project project;
  project.command().limit = Limit::AlreadyObserved;
  must(project.build());
  EXPECT_TRUE(contains(printed(project.tenon({"audit"})), "The compile step for 'main.c' was not observed"));
  EXPECT_EQ(document_of(project, {"audit"})["steps/0/observed"], "false");
  EXPECT_TRUE(refused(project.tenon({"audit", "--deny", "host"}), "AUD0003"));
}

TEST(Audit, DescribesTheBuildAndNotTheSourcesAsTheyAreNow) {
  Project project;
  must(project.build());
  const std::string built = sha256_of(project.path("value.h"));
  project.write("value.h", "#error broken\n");
  ASSERT_EQ(project.build().status, 1);
  EXPECT_EQ(item_with(document_of(project, {"audit"}), "files", "path", "value.h")["sha256"], built);
}

TEST(Audit, KnowsAProgramThatLaterBuildsLeftAlone) {
  Project project;
  project.manifest("[bin.app]\nsources = ['main.c']\n[bin.other]\nsources = ['main.c']");
  must(project.build());
  EXPECT_TRUE(contains(project.tenon({"audit"}).err, "name one of"));
  const std::string built = sha256_of(project.path("value.h"));
  for (const char* value : {"2", "3"}) {
    project.write("value.h", std::string("#define VALUE ") + value + "\n");
    must(project.build({"other"}));
  }
  EXPECT_EQ(item_with(document_of(project, {"audit", "app"}), "files", "path", "value.h")["sha256"], built);
  EXPECT_EQ(document_of(project, {"audit"})["name"], "other");
  write_file(project.output("app"), "changed");
  must(project.start("verify", {"other"}).wait());
  EXPECT_TRUE(contains(project.tenon({"audit", "othre"}).err, "did you mean `other`?"));
}

TEST(Audit, TakesACopyOfAnOutputButNoOtherFile) {
  Project project;
  EXPECT_TRUE(refused(project.tenon({"audit"}), "AUD0001"));
  must(project.build({"--release"}));
  EXPECT_TRUE(contains(project.tenon({"audit", "app"}).err, "out/release/"));
  fs::copy_file(project.output("app", "release"), project.path("../shipped"));
  EXPECT_EQ(document_of(project, {"audit", "../shipped"})["profile"], "release");
  EXPECT_TRUE(refused(project.tenon({"audit", "/bin/sh"}), "AUD0001"));
}

TEST(Audit, OutputThatWasChangedIsReportedAndNotDescribed) {
  Project project;
  must(project.build());
  std::string bytes = read_file(project.output());
  const auto time = fs::last_write_time(project.output());
  bytes[bytes.size() / 2] ^= 1;
  write_file(project.output(), bytes);
  fs::last_write_time(project.output(), time);
  for (const Words& words : {Words{"audit"}, Words{"audit", project.output(), "--format", "spdx"},
                             Words{"audit", "--symbol", "main"}, Words{"verify", "--toolchain", "host"}}) {
    const Result result = project.tenon(words);
    EXPECT_TRUE(refused(result, "AUD0002"));
    EXPECT_TRUE(contains(result.err, sha256_of(project.output())));
    EXPECT_EQ(result.out, "");
  }
  must(project.build());
  must(project.tenon({"audit"}));
}

TEST(Audit, DamagedOrMissingRecordIsRefusedUntilTheNextBuildMendsIt) {
  Project project;
  must(project.build());
  for (const char* name : {".audit/last", ".audit/maps/app.map"}) {
    const std::string whole = read_file(project.output(name));
    write_file(project.output(name), whole.substr(0, whole.size() / 2));
    // The cache has a copy of the map.
    EXPECT_EQ(project.tenon({"audit"}).status, std::string_view(name).ends_with(".map") ? 0 : 1) << name;
    EXPECT_EQ(project.build_report().ran(), Words{});
    EXPECT_TRUE(has_read(document_of(project, {"audit"}), "main.c", "value.h")) << name;
  }
}

TEST(Audit, ArchiveThatChangedSinceLendsItsMembersNoDigest) {
  Project project;
  make_archive(project, "libold.a", {"int kept(void) { return 4; }"});
  project.write("main.c", program_printing("kept()", "int kept(void);"));
  project.extend_manifest("archives = ['libold.a']");
  must(project.build());
  project.remove("libold.a");
  make_archive(project, "libold.a", {"int kept(void) { return 5; }"});
  const Record member = item_with(document_of(project, {"audit"}), "objects", "path", "libold.a");
  EXPECT_EQ(member["sha256"], "null");
  EXPECT_TRUE(contains(member["note"], "changed since the build"));
}

TEST(Audit, PasswordInAUrlIsInNoForm) {
  Project project;
  fs::create_directory(project.path("../dist"));
  write_archive(project.path("../dist/tree.tar.gz"), {{"tree/tree.c", "int tree;\n"}});
  project.extend_manifest(
      "[native]\nsources = ['@tree/tree.c']\n[native.vendor.tree]\n"
      "url = 'https://me:hunter2@example.org/tree.tar.gz'\nhash = 'sha256:" +
      sha256_of(project.path("../dist/tree.tar.gz")) + "'");
  const Words offline{"--offline", "--distdir", "../dist"};
  must(project.build(offline + Words{"--trace", "../trace.json"}));
  std::string all = project.read("../trace.json") + printed(project.tenon({"why", "-v"})) +
                    printed(project.start("graph", offline + Words{"--actions"}).wait());
  for (const char* format : {"text", "json", "cyclonedx", "spdx", "provenance", "html"}) {
    all += printed(project.tenon({"audit", "app", "--format", format}));
  }
  EXPECT_TRUE(contains(all, "example.org/tree.tar.gz"));
  EXPECT_TRUE(lacks(all + read_file(project.output(".audit/last")), "hunter2"));
}

}  // namespace
}  // namespace tenon::test
