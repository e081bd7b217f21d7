// The manual's TOML and Starlark samples, given to the real executable.
//
// A TOML sample is a manifest or a part of one, unless it is a lock or is introduced as "`config.toml`:".
// Starlark samples are built in testdata/manual, which has the sources and trees that they name.

#include <gtest/gtest.h>

#include <algorithm>

#include "docs/markdown.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// Also those that a shell sample writes with `cat >FILE.toml <<END`.
std::vector<Sample> toml_samples_of(const Page& page) {
  std::vector<Sample> samples;
  for (const Sample& sample : page.samples) {
    if (sample.language == "toml") samples.push_back(sample);
    const Words files = captures(sample.text, R"(cat >\S*?(\w+\.toml) <<END\n)");
    const Words texts = captures(sample.text, R"(\.toml <<END\n([\s\S]*?\n)END\n)");
    for (size_t index = 0; index < files.size(); ++index)
      samples.push_back(
          {.place = sample.place, .language = "toml", .file = files[index], .text = texts.at(index)});
  }
  return samples;
}

// `remove` parses the whole manifest before it looks for the name, and fetches nothing.
testing::AssertionResult is_manifest(const std::string& text) {
  Project project;
  const std::string tables = replaced(text, R"(sha256:\.\.\.)", "sha256:" + std::string(64, '0'));
  if (contains(tables, "[package]")) {
    project.write("tenon.toml", tables);
  } else {
    project.manifest(tables);
  }
  return contains(project.tenon({"remove", "absent", "--offline"}).err, "no dependency or tree 'absent'");
}

testing::AssertionResult is_lock(const std::string& text) {
  Project project;
  project.write("tenon.lock", text);
  const Result result = project.tenon({"fetch", "--offline"});
  return testing::AssertionResult{result.status == 0} << result.err;
}

// Tenon checks the file before the option, and the faulty option keeps it from contacting the server.
testing::AssertionResult is_config(const std::string& text) {
  Project project;
  const Path folder = "../home/.config/tenon";
  project.write(folder / "config.toml", text);
  for (const std::string& file : captures(text, R"re("([\w-]+\.pem)")re")) project.write(folder / file, "");
  return contains(project.build({"--remote-header", "faulty"}).err, "--remote-header is not NAME=VALUE");
}

testing::AssertionResult is_accepted(const Sample& sample) {
  if (sample.file == "config.toml") return is_config(sample.text);
  if (contains(sample.text, "[[package]]")) return is_lock(sample.text);
  return is_manifest(sample.text);
}

TEST(Manual, EveryTomlSampleIsAccepted) {
  int count = 0;
  for (const Page& page : read_manual()) {
    for (const Sample& sample : toml_samples_of(page)) {
      EXPECT_TRUE(is_accepted(sample)) << sample.place;
      ++count;
    }
  }
  EXPECT_GT(count, 20);
}

TEST(Manual, AWrongTomlSampleWouldBeNoticed) {
  EXPECT_FALSE(is_manifest("[native]\nsource = []"));
  EXPECT_FALSE(is_manifest("[native.windows]\nlibs = 'gdi32'"));
  EXPECT_FALSE(is_lock("version = 1\n[[package]]\nname = 'a'"));
  EXPECT_FALSE(is_config("[remote]\ncache = 'http://localhost'\nuplaod = true"));
}

// Both languages are highlighted as Python, and Starlark has no `import`.
bool is_starlark(const Sample& sample) {
  return sample.language == "starlark" ||
         (sample.language == "python" && !sample.text.starts_with("import "));
}

// Later samples of the page may load the file, from their own package or from the dependency `enums`.
void offer_for_loading(const Project& project, const Sample& sample) {
  project.write(sample.file, sample.text);
  project.write("enums" / Path{sample.file}, sample.text);
}

void install_sdk(Project& project) {
  project.write("../acme/include/acme.h", "int acme(void);\n");
  project.write("../acme/lib/acme.c", "int acme(void) { return 1; }\n");
  project.execute({"cc", "-shared", "-fPIC", "../acme/lib/acme.c", "-o", "../acme/lib/libacme.so"});
  project.set_env("ACME_DIR", project.path("../acme"));
}

TEST(Manual, EveryStarlarkSampleBuilds) {
  need_program("cmake");
  need_program("make");
  int count = 0;
  for (const Page& page : read_manual()) {
    if (std::ranges::none_of(page.samples, is_starlark)) continue;
    Project project{"manual"};
    install_sdk(project);
    for (const Sample& sample : page.samples) {
      if (!is_starlark(sample)) continue;
      const bool is_complete = contains(sample.text, "def build(");
      if (!is_complete && !sample.file.empty()) offer_for_loading(project, sample);
      project.write("build.star", sample.text + (is_complete ? "" : "def build(ctx):\n    pass\n"));
      const Result result = project.build();
      EXPECT_EQ(result.status, 0) << sample.place << ", built in testdata/manual:\n" << result.err;
      ++count;
    }
  }
  EXPECT_GT(count, 9);
}

}  // namespace
}  // namespace tenon::test
