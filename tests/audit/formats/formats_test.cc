#include "audit/formats/formats.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "audit/formats/embedded.h"
#include "base/text.h"
#include "subjects.h"
#include "support/archive.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

using Json = nlohmann::json;
using Kind = audit::Origin::Kind;

// Debian's, which sees Debian's modules whatever is first on the PATH.
constexpr const char* python = "/usr/bin/python3";

Result check(Command command, const std::string& document) {
  const TempFolder folder;
  write_file(folder.path() / "document.json", document);
  command.words.push_back(folder.path() / "document.json");
  return run(std::move(command));
}

Result check_cyclonedx(const std::string& document) {
  return check(node_script("check_cyclonedx.js", {}), document);
}

Result check_spdx(const std::string& document) {
  const Path tools = variable("TENON_TEST_SPDX_TOOLS").value_or("");
  need(std::filesystem::is_directory(tools), "$TENON_TEST_SPDX_TOOLS, which scripts/test installs");
  Command command{.words = {python, "-m", "spdx_tools.spdx.clitools.pyspdxtools", "--infile"}};
  command.env["PYTHONPATH"] = tools;
  return check(command, document);
}

Result check_provenance(const std::string& document) {
  return check({.words = {python, checkout() / "tests/audit/formats/check_provenance.py",
                          node_modules() / "@google-cloud/grafeas/build/protos"}},
               document);
}

testing::AssertionResult passed(const Result& result) {
  return result.status == 0 ? testing::AssertionSuccess() : testing::AssertionFailure() << result.text();
}

testing::AssertionResult rejected(const Result& result, std::string_view reason) {
  return result.status == 0 ? testing::AssertionFailure() << "it passed" : contains(result.text(), reason);
}

// The item whose `key` is `value`, or null.
Json with(const Json& items, const std::string& key, const std::string& value) {
  for (const Json& item : items) {
    if (item.value(key, "") == value) return item;
  }
  return nullptr;
}

Json named(const Json& items, const std::string& name) { return with(items, "name", name); }

// "A RELATION B" on each line, without the common start of the identifiers.
std::string relationships(const Json& document) {
  std::string lines = "\n";
  for (const Json& it : document["relationships"]) {
    lines += base::join_words({it["spdxElementId"], it["relationshipType"], it["relatedSpdxElement"]}, " ");
    lines += "\n";
  }
  return base::replace_all(lines, "SPDXRef-", "");
}

void add_linked(audit::Audit& made, audit::Origin origin) {
  const auto index = static_cast<audit::Index>(made.origins.size());
  made.origins[0].uses.push_back(index);
  made.objects.push_back({.path = origin.name + ".o", .origin = index});
  made.origins.push_back(std::move(origin));
}

TEST(CycloneDx, ListsEachPartWithItsHashLicenceAndSource) {
  Mixed project;
  const std::string text = project.audit("cyclonedx");
  const Result checked = check_cyclonedx(text);
  ASSERT_TRUE(passed(checked));
  Json purls = Json::parse(checked.out);
  Json bom = Json::parse(text);
  const Json& parts = bom["components"];

  EXPECT_EQ(bom["metadata"]["component"]["hashes"][0]["content"], sha256_of(project.output()));
  EXPECT_EQ(named(parts, "app")["licenses"][0]["expression"], "MIT OR Apache-2.0");
  EXPECT_EQ(named(parts, "app")["purl"], "pkg:generic/app@1.2.0");

  Json util = named(parts, "util");
  EXPECT_EQ(util["licenses"][0]["license"]["name"], "Ours: \"all\" <rights>\treserved");
  EXPECT_EQ(util["pedigree"]["commits"][0]["uid"], project.commit);
  EXPECT_EQ(purls["util"]["version"], "2.0+b 1");
  EXPECT_EQ(purls["util"]["qualifiers"]["vcs_url"],
            "git+file://" + project.path("../util").string() + "@" + project.commit);

  Json fast = named(parts, "fast");
  const Path archive = project.path("../fast-1.tar.gz");
  EXPECT_EQ(fast["licenses"][0]["license"]["id"], "Zlib");
  EXPECT_EQ(fast["hashes"][0]["content"], sha256_of(archive));
  EXPECT_EQ(fast["pedigree"]["patches"][0]["diff"]["url"], "two%20words.patch");
  EXPECT_EQ(named(fast["properties"], "tenon:patch")["value"],
            "sha256:" + sha256_of(project.path("two words.patch")) + " two words.patch");
  EXPECT_EQ(purls["fast"]["qualifiers"], (Json{{"checksum", "sha256:" + sha256_of(archive)},
                                               {"download_url", "file://" + archive.string()}}));

  EXPECT_EQ(named(parts, "libold.a")["hashes"][0]["content"], sha256_of(project.path("libold.a")));
  EXPECT_EQ(named(parts, "inline")["scope"], "required");
  EXPECT_FALSE(named(parts, "inline").contains("licenses"));
  EXPECT_EQ(named(parts, "this machine")["type"], "operating-system");
  EXPECT_EQ(named(named(parts, "libc.so.6")["properties"], "tenon:linkage")["value"], "dynamic");
  EXPECT_FALSE(named(parts, "libc.so.6").contains("hashes"));
  EXPECT_EQ(with(bom["dependencies"], "ref", "package-app")["dependsOn"].get<std::set<std::string>>(),
            (std::set<std::string>{"host-this-machine", "package-inline", "package-util", "prebuilt-libold.a",
                                   "tree-fast"}));
}

TEST(Spdx, ListsEachPartAndHowItIsRelated) {
  Mixed project;
  const std::string text = project.audit("spdx");
  ASSERT_TRUE(passed(check_spdx(text)));
  Json document = Json::parse(text);
  const Json& parts = document["packages"];
  const auto checksum = [&](const std::string& id) {
    return with(parts, "SPDXID", "SPDXRef-" + id)["checksums"][0]["checksumValue"];
  };

  EXPECT_EQ(checksum("output-app"), sha256_of(project.output()));
  EXPECT_EQ(checksum("tree-fast"), sha256_of(project.path("../fast-1.tar.gz")));
  EXPECT_EQ(checksum("patch-1-tree-fast"), sha256_of(project.path("two words.patch")));
  EXPECT_EQ(checksum("prebuilt-libold.a"), sha256_of(project.path("libold.a")));
  EXPECT_EQ(with(parts, "SPDXID", "SPDXRef-package-app")["licenseDeclared"], "MIT OR Apache-2.0");
  EXPECT_EQ(named(parts, "inline")["licenseDeclared"], "NOASSERTION");
  EXPECT_EQ(with(document["hasExtractedLicensingInfos"], "licenseId",
                 named(parts, "util")["licenseDeclared"])["extractedText"],
            "Ours: \"all\" <rights>\treserved");
  for (const std::string line :
       {"DOCUMENT DESCRIBES output-app", "output-app GENERATED_FROM package-app",
        "output-app STATIC_LINK package-util", "output-app STATIC_LINK prebuilt-libold.a",
        "output-app DYNAMIC_LINK shared-libc.so.6", "package-app CONTAINS prebuilt-libold.a",
        "package-app DEPENDS_ON package-inline", "patch-1-tree-fast PATCH_APPLIED tree-fast"}) {
    EXPECT_TRUE(contains(relationships(document), "\n" + line + "\n"));
  }
  EXPECT_TRUE(lacks(relationships(document), "STATIC_LINK package-inline"));
}

TEST(Provenance, NamesTheOutputAndAllThatItWasBuiltFrom) {
  Mixed project;
  const std::string text = project.audit("provenance");
  ASSERT_TRUE(passed(check_provenance(text)));
  Json statement = Json::parse(text);
  Json definition = statement["predicate"]["buildDefinition"];
  const Json& inputs = definition["resolvedDependencies"];

  EXPECT_EQ(statement["subject"][0]["digest"]["sha256"], sha256_of(project.output()));
  EXPECT_EQ(definition["externalParameters"]["profile"], "debug");
  EXPECT_EQ(named(inputs, "util")["digest"]["gitCommit"], project.commit);
  EXPECT_EQ(named(inputs, "app @fast")["digest"]["sha256"], sha256_of(project.path("../fast-1.tar.gz")));
  for (const std::string file : {"main.c", "libold.a", "two words.patch", "../inline/include/inline.h"})
    EXPECT_EQ(named(inputs, file)["digest"]["sha256"], sha256_of(project.path(file))) << file;
  // The commit stands for the first, and the second is the build's own work.
  EXPECT_TRUE(lacks(text, "util.c"));
  EXPECT_TRUE(lacks(text, "main.c.o"));
}

TEST(Sbom, LeavesOutWhatTheLinkDidNotTake) {
  Mixed project;
  for (const std::string format : {"cyclonedx", "spdx"}) {
    EXPECT_TRUE(lacks(project.audit(format, {"--all"}), "spare"));
    EXPECT_TRUE(lacks(project.audit(format), "spare"));
  }
}

TEST(Sbom, NamesTheBundledToolchain) {
  Project project;
  project.use_toolchain("zig");
  project.build_report();
  const auto audit = [&](const char* format) {
    return project.tenon({"audit", "app", "--format", format}).out;
  };
  const std::string bom = audit("cyclonedx");
  const std::string document = audit("spdx");
  const std::string statement = audit("provenance");
  EXPECT_TRUE(passed(check_cyclonedx(bom)));
  EXPECT_TRUE(passed(check_spdx(document)));
  EXPECT_TRUE(passed(check_provenance(statement)));
  EXPECT_TRUE(contains(bom, "pkg:generic/zig@0."));
  EXPECT_TRUE(contains(relationships(Json::parse(document)), "toolchain-zig BUILD_TOOL_OF output-app"));
  EXPECT_TRUE(contains(statement, "tenonToolchain"));
}

TEST(Sbom, SameBuildGivesTheSameBytesAndAnotherBuildAnotherSerialNumber) {
  Project project;
  project.set_env("SOURCE_DATE_EPOCH", "1709208000");
  const auto audit = [&](const std::string& format) {
    project.build_report();
    return project.tenon({"audit", "app", "--format", format}).out;
  };
  for (const std::string format : {"cyclonedx", "spdx", "provenance", "html"}) {
    const std::string first = audit(format);
    EXPECT_TRUE(contains(first, "2024-02-29T12:00:00Z"));
    EXPECT_TRUE(same_bytes(audit(format), first));
  }
  const std::string serial = line_with(audit("cyclonedx"), "urn:uuid:");
  const std::string name_space = line_with(audit("spdx"), "urn:uuid:");
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_NE(line_with(audit("cyclonedx"), "urn:uuid:"), serial);
  EXPECT_NE(line_with(audit("spdx"), "urn:uuid:"), name_space);
}

TEST(Sbom, SourceDateEpochThatIsNoTimeIsRefused) {
  Project project;
  project.build_report();
  for (const std::string value : {"yesterday", "-1", "12 ", "253402300800"}) {
    project.set_env("SOURCE_DATE_EPOCH", value);
    const Result result = project.tenon({"audit", "app", "--format", "spdx"});
    EXPECT_TRUE(refused(result, "CLI0001", 2));
    EXPECT_TRUE(contains(result.err, "SOURCE_DATE_EPOCH"));
  }
}

TEST(Documents, AnyBytesInAnyTextStillValidate) {
  const audit::Audit hostile = hostile_audit();
  EXPECT_TRUE(passed(check_cyclonedx(audit::cyclonedx(hostile))));
  EXPECT_TRUE(passed(check_spdx(audit::spdx(hostile))));
  EXPECT_TRUE(passed(check_provenance(audit::provenance(hostile))));
  EXPECT_EQ(Json::parse(audit::spdx(hostile))["name"],
            hostile_text.substr(0, hostile_text.size() - 2) + "\uFFFD\uFFFD");
}

TEST(Documents, SayWhenAStepWasNotObserved) {
  audit::Audit made = plain_audit();
  for (const auto write : {audit::cyclonedx, audit::spdx, audit::provenance}) {
    made.steps[1].observed = true;
    EXPECT_TRUE(lacks(write(made), "not observed"));
    made.steps[1].observed = false;
    EXPECT_TRUE(contains(write(made), "The reads of 1 step were not observed."));
  }
}

TEST(Documents, TellAPackageThatOnlyRanFromOneThatWasRead) {
  audit::Audit made = plain_audit();
  made.origins = {{.name = "app", .uses = {1, 3}},
                  {.name = "umbrella", .uses = {2}},
                  {.name = "tables"},
                  {.name = "lemon"},
                  {.kind = Kind::Generator, .name = "gen", .package = "tables"}};
  made.files[0] = {.path = "tables.h", .origin = 4, .maker = 2};
  made.files.push_back({.path = "lemon", .origin = 3, .is_tool = true});
  made.steps.push_back({.kind = "run", .reads = {2}});

  const Json parts = Json::parse(audit::cyclonedx(made))["components"];
  EXPECT_EQ(parts.size(), 4);
  EXPECT_EQ(named(parts, "umbrella")["scope"], "required");
  EXPECT_EQ(named(parts, "tables")["scope"], "required");
  EXPECT_EQ(named(parts, "lemon")["scope"], "excluded");
  EXPECT_TRUE(contains(relationships(Json::parse(audit::spdx(made))), "package-lemon BUILD_TOOL_OF output"));
}

TEST(Documents, HaveAnExpressionOnlyWhereTheLicenceIsOne) {
  const std::map<std::string, std::string> expressions = {
      {"mit OR zlib", "MIT OR Zlib"},
      {"GPL-2.0+", "GPL-2.0+"},
      {" ( MIT\tOR ISC )AND(Zlib)", "(MIT OR ISC) AND (Zlib)"},
      {"Apache-2.0 WITH LLVM-exception OR MIT", "Apache-2.0 WITH LLVM-exception OR MIT"},
      {"LicenseRef-Acme.1 AND MIT", "LicenseRef-Acme.1 AND MIT"}};
  const Words others = {"BSD",
                        "MIT OR Unheard-Of-1.0",
                        "MIT/Zlib",
                        "MIT or Zlib",
                        "MIT Zlib",
                        "MIT OR",
                        "(MIT",
                        "MIT)",
                        "()",
                        "+",
                        "MIT WITH Zlib",
                        "LLVM-exception",
                        "(MIT) WITH LLVM-exception",
                        "LicenseRef-",
                        "LicenseRef-a_b",
                        "DocumentRef-a:LicenseRef-b",
                        "NONE",
                        " "};
  audit::Audit made = plain_audit();
  for (const auto& [text, expression] : expressions)
    add_linked(made, {.name = "in " + text, .license = text});
  for (const std::string& text : others) add_linked(made, {.name = "in " + text, .license = text});
  ASSERT_TRUE(passed(check_cyclonedx(audit::cyclonedx(made))));
  ASSERT_TRUE(passed(check_spdx(audit::spdx(made))));

  Json bom = Json::parse(audit::cyclonedx(made));
  Json document = Json::parse(audit::spdx(made));
  for (const auto& [text, expression] : expressions) {
    EXPECT_EQ(named(bom["components"], "in " + text)["licenses"][0]["expression"], expression);
    EXPECT_EQ(named(document["packages"], "in " + text)["licenseDeclared"], expression);
  }
  for (const std::string& text : others) {
    EXPECT_EQ(named(bom["components"], "in " + text)["licenses"][0]["license"]["name"], text);
    const std::string id = named(document["packages"], "in " + text)["licenseDeclared"];
    EXPECT_EQ(with(document["hasExtractedLicensingInfos"], "licenseId", id)["extractedText"], text);
  }
}

TEST(Documents, UseOnlyLicenceIdentifiersThatTheValidatorsKnow) {
  Words ids = base::split(audit::embedded::license_ids, "[]\", \t\n");
  ASSERT_GT(ids.size(), 400);
  audit::Audit each = plain_audit();
  for (const std::string& id : ids) add_linked(each, {.name = id, .license = id});
  EXPECT_TRUE(passed(check_cyclonedx(audit::cyclonedx(each))));

  // SPDX lists these as licences, but the library behind its validator takes them for exceptions.
  std::erase_if(ids, [](const std::string& id) {
    return id.ends_with("-exception") || id == "eCos-2.0" || id == "wxWindows";
  });
  std::string expression = base::join_words(ids, " AND ");
  for (const std::string& id : base::split(audit::embedded::exception_ids, "[]\", \t\n"))
    expression += " AND MIT WITH " + id;
  audit::Audit all = plain_audit();
  all.origins[0].license = expression;
  EXPECT_TRUE(lacks(audit::spdx(all), "LicenseRef-"));
  EXPECT_TRUE(passed(check_spdx(audit::spdx(all))));
}

TEST(Documents, HaveThePackageUrlOfTheRepositorysHost) {
  const std::string commit(40, 'c');
  const std::string generic = "pkg:generic/lib?vcs_url=git%2B";
  const std::map<std::string, std::string> purls = {
      {"https://github.com/Some-One/Lib.git", "pkg:github/some-one/lib@"},
      {"git@github.com:one/lib.git", "pkg:github/one/lib@"},
      {"ssh://git@bitbucket.org/one/lib/", "pkg:bitbucket/one/lib@"},
      {"https://github.com.example.org/one/lib",
       generic + "https:%2F%2Fgithub.com.example.org%2Fone%2Flib%40"},
      {"me@git.internal:a b", generic + "ssh:%2F%2Fme%40git.internal%2Fa%2520b%40"},
      {"http://[::1]:8080/lib", generic + "http:%2F%2F%5B::1%5D:8080%2Flib%40"},
      {"https://a--b.example.org/lib", generic + "https:%2F%2Fa--b.example.org%2Flib%40"}};
  audit::Audit made = plain_audit();
  for (const auto& [git, purl] : purls) add_linked(made, {.name = "lib", .git = git, .commit = commit});
  const std::string bom = audit::cyclonedx(made);
  const std::string document = audit::spdx(made);
  EXPECT_TRUE(passed(check_cyclonedx(bom)));
  EXPECT_TRUE(passed(check_spdx(document)));
  for (const auto& [git, purl] : purls) {
    EXPECT_TRUE(contains(bom, "\"" + purl + commit + "\""));
    EXPECT_TRUE(contains(document, "\"" + purl + commit + "\""));
  }
  EXPECT_TRUE(contains(document, "\"downloadLocation\": \"git+ssh://git@github.com/one/lib.git@" + commit));
}

TEST(Validators, RejectBrokenCycloneDx) {
  const std::string bom = audit::cyclonedx(plain_audit());
  const auto with_text = [&](const char* old, const char* text) {
    return check_cyclonedx(base::replace_all(bom, old, text));
  };
  EXPECT_TRUE(rejected(with_text("SHA-256", "SHA256"), "the schema refuses it"));
  EXPECT_TRUE(rejected(with_text("pkg:generic/", "generic/"), "Invalid purl"));
  EXPECT_TRUE(rejected(with_text("\"ref\": \"", "\"ref\": \"no-"), "no component is no-output-app"));
}

TEST(Validators, RejectBrokenSpdx) {
  Json document = Json::parse(audit::spdx(plain_audit()));
  document["packages"][1]["licenseDeclared"] = "Unheard-Of-1.0";
  document["relationships"][1]["relatedSpdxElement"] = "SPDXRef-nothing";
  const Result result = check_spdx(document.dump());
  EXPECT_TRUE(rejected(result, "Unheard-Of-1.0"));
  EXPECT_TRUE(rejected(result, "SPDXRef-nothing"));
}

TEST(Validators, RejectBrokenProvenance) {
  const std::string statement = audit::provenance(plain_audit());
  const auto with_text = [&](const char* old, const char* text) {
    return check_provenance(base::replace_all(statement, old, text));
  };
  EXPECT_TRUE(rejected(with_text("finishedOn", "buildFinishedOn"), "no field named \"buildFinishedOn\""));
  EXPECT_TRUE(rejected(with_text("2023-11-14T", "2023-11-14 "), "finishedOn"));
  EXPECT_TRUE(rejected(with_text("urn:tenon:build:v1", "tenon"), "no URI"));
}

}  // namespace
}  // namespace tenon::test
