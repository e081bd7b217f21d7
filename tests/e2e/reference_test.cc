// What Tenon prints for other programs, given to those programs: shells, man and a schema validator.

#include <gtest/gtest.h>

#include <sstream>
#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// Debian's, which has Debian's modules.
constexpr const char* python = "/usr/bin/python3";

class Completions : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Completions, testing::Values("bash", "zsh", "fish"), parameter_name);

TEST_P(Completions, ATabCompletesCommandsOptionsAndValues) {
  const std::string& shell = GetParam();
  need_program(shell);
  Project project;
  project.write(shell == "zsh" ? "../shell/_tenon" : "../shell/tenon." + shell,
                project.tenon({"completions", shell}).out);
  project.write("vault/file", "");
  const std::pair<std::string, std::string> lines[] = {
      {"bui", "build"},
      {"cache st", "cache stats"},
      {"cache gc --li", "cache gc --limit"},
      {"watch te", "watch test"},
      {"watch --release test --ju", "watch --release test --junit"},
      {"build --ju", "build --ju"},
      {"build app --keep", "build app --keep-going"},
      {"build --sandbox la", "build --sandbox landlock"},
      {"build --color=ne", "build --color=never"},
      {"build --target wa", "build --target wasm32-wasi"},
      {"build --profile cov", "build --profile coverage"},
      {"build -C va", "build -C vault"},
      {"build mai", "build mai"},
      {"test --junit mai", "test --junit main.c"},
      {"bindgen val", "bindgen value.h"},
      {"run -- mai", "run -- main.c"},
      {"explain IC", "explain ICE0001"},
      {"completions z", "completions zsh"}};
  Words command{python, checkout() / "tests/e2e/complete.py", shell, project.path("../shell")};
  for (const auto& [typed, completed] : lines) command.push_back(typed);
  std::istringstream answers{project.execute(command).out};
  for (const auto& [typed, completed] : lines) {
    std::string answer;
    std::getline(answers, answer);
    // Shells differ in what they put after an option that takes a value, and after a folder.
    if (answer.ends_with('=') || answer.ends_with('/')) answer.pop_back();
    EXPECT_EQ(answer, completed);
  }
}

TEST(CompletionsCommand, RefusesAnUnknownShell) {
  EXPECT_TRUE(refused(Project().tenon({"completions", "csh"}), "CLI0001", 2));
}

TEST(ManPage, DrawsNoWarningAndHasEveryCommandAndOptionOfTheHelp) {
  Project project;
  project.write("tenon.1", project.tenon({"man"}).out);
  project.set_env("MANWIDTH", "80");
  const Result page = project.execute({need_program("man"), "--warnings=w", "-l", "tenon.1"});
  EXPECT_EQ(page.status, 0);
  EXPECT_EQ(page.err, "");
  const std::string overview = project.tenon({"--help"}).out;
  std::istringstream lines{overview.substr(overview.find("Commands:\n") + 10)};
  int options = 0;
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    const std::string command = line.substr(2, line.find(' ', 2) - 2);
    EXPECT_TRUE(contains(page.out, "\n   tenon " + command));
    const std::string help = project.tenon({command, "--help"}).out;
    for (size_t at = 0; (at = help.find("\n  --", at)) != std::string::npos; ++options) {
      at += 3;
      EXPECT_TRUE(contains(page.out, "\n       " + help.substr(at, help.find_first_of(" \n", at) - at)));
    }
  }
  EXPECT_GT(options, 100);
}

Result validate(Project& project, const Words& manifests) {
  project.write("../schema.json", project.tenon({"schema"}).out);
  Words command{python, checkout() / "tests/e2e/validate.py", project.path("../schema.json")};
  command.insert(command.end(), manifests.begin(), manifests.end());
  return project.execute(command);
}

std::string repeated(const std::string& line, size_t count) {
  std::string lines;
  for (; count > 0; --count) lines += line + "\n";
  return lines;
}

TEST(Schema, AcceptsEveryManifestOfTheExamplesAndTheTestData) {
  Words manifests;
  for (const char* folder : {"examples", "testdata"}) {
    for (const Path& file : files_below(checkout() / folder)) {
      if (file.filename() == "tenon.toml") manifests.push_back(file);
    }
  }
  ASSERT_GT(manifests.size(), 20U);
  Project project;
  EXPECT_EQ(validate(project, manifests).out, repeated("valid", manifests.size()));
}

TEST(Schema, AcceptsTheRarerForms) {
  Project project;
  project.manifest(R"(license = "MIT"
[dependencies]
a = { git = "https://example.org/a", rev = "0123456", public = true, patches = ["a.patch"] }
[override]
a = { path = "../a" }
[native.vendor]
t = { url = ["https://example.org/t.tar", "https://example.org/u.tar"], license = "Zlib" }
[generate."a.h".linux]
defines = { A = 1, B = 1.5, C = "c", D = false }
[native.shared]
exports = ["a", { symbol = "b", as = "c" }]
soVersion = "1.2"
[native.x86_64-windows-gnu]
dylibs = [{ dll = "a.dll", lib = "a.lib" }]
[bench.b.unix]
files = [{ match = ["a.c", "b.c"], defines = ["F(x)=x"] }]
timeout = 0.5
env = { A = "" }
[remote]
cache = "https://example.org/cache"
[trust]
build-scripts = ["a"])");
  EXPECT_EQ(validate(project, {"tenon.toml"}).out, "valid\n");
}

TEST(Schema, RejectsUnknownKeysAndWrongTypesAsTheParserDoes) {
  Project project;
  Words manifests;
  for (const std::string tables : {"nmae = 'a'",
                                   "version = 1",
                                   "[natve]",
                                   "[native]\nsource = ['a.c']",
                                   "[native]\nsources = 'a.c'",
                                   "[native]\nsources = [1]",
                                   "[native]\npch = ['a.h']",
                                   "[native]\ndefines = ['-DA']",
                                   "[native]\nlibs = ['-lm']",
                                   "[native]\nfiles = [{ flags = ['-O3'] }]",
                                   "[native]\nbindings = [{ header = 'a.h', module = 'a', lang = 'cobol' }]",
                                   "[native.linux]\nflag = []",
                                   "[native.linux.x86_64]",
                                   "[native.vendor]\nt = { path = 'a', public = true }",
                                   "[bin.a]\ntimeout = 1",
                                   "[bin.a.vendor]",
                                   "[bin.'a b']",
                                   "[test.a]\ntimeout = 0",
                                   "[test.a]\nenv = { A = 1 }",
                                   "[dependencies]\na = '1.0'",
                                   "[dependencies]\na = {}",
                                   "[dependencies]\na = { path = 'a', git = 'file:///a' }",
                                   "[dependencies]\na = { path = 'a', tag = 'v1' }",
                                   "[dependencies]\na = { path = 'a', hash = 'abc' }",
                                   "[generate.'a.h']\ndefines = { A = [] }",
                                   "[profile.debug]\nopt = 4",
                                   "[profile.debug]\nlto = 'yes'",
                                   "[toolchain]\nuse = 1",
                                   "[remote]\nupload = true",
                                   "[trust]\nscripts = []"}) {
    project.manifest(tables);
    EXPECT_TRUE(contains(project.build().err, "error[PKG000")) << tables;
    manifests.push_back("../" + std::to_string(manifests.size()) + ".toml");
    project.write(manifests.back(), project.read("tenon.toml"));
  }
  EXPECT_EQ(validate(project, manifests).out, repeated("invalid", manifests.size()));
}

}  // namespace
}  // namespace tenon::test
