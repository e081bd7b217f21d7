#include "subjects.h"

#include <stdexcept>

#include "support/archive.h"
#include "support/machine.h"

namespace tenon::test {

using namespace std::string_literals;

Mixed::Mixed() {
  write("../util/tenon.toml", R"([package]
name = "util"
version = "2.0+b 1"
license = "Ours: \"all\" <rights>\treserved"
[native]
sources = ["util.c"]
)");
  write("../util/util.c", "const char util_table[20000] = {1};\nint util(void) { return util_table[0]; }\n");
  must({"git", "-C", "../util", "init", "-q"});
  must({"git", "-C", "../util", "add", "."});
  must({"git", "-C", "../util", "-c", "user.name=T", "-c", "user.email=t@example.org", "commit", "-qm", "1"});
  commit = must({"git", "-C", "../util", "rev-parse", "HEAD"}).substr(0, 40);

  write_archive(path("../fast-1.tar.gz"),
                {{"fast-1/fast.c", "const char fast_table[10000] = {1};\nint fast(void) { return 1; }\n"}});
  write("two words.patch", R"(--- a/fast.c
+++ b/fast.c
@@ -1,2 +1,2 @@
 const char fast_table[10000] = {1};
-int fast(void) { return 1; }
+int fast(void) { return 2; }
)");

  neighbour("inline", "[native]\ninclude = [\"include\"]\n");
  write("../inline/include/inline.h", "#define INLINE 3\n");
  neighbour("spare", "[native]\narchives = [\"libspare.a\"]\n");
  prebuild("../spare/libspare.a", {"spare"});
  prebuild("libold.a", {"kept", "left"});

  write("main.c", R"(#include "inline.h"
int util(void), fast(void), kept(void);
int main(void) { return util() + fast() + kept() + INLINE; }
)");
  write("large.c", "const char large_table[60000] = {1};\n");
  write("half.c", "const char half_table[30000] = {1};\n");
  write("odd/<img src=x onerror=alert(1)>.c", "const char img_table[8000] = {1};\n");
  write("odd/</script><script>alert(2)'&amp;\x1b.c", "const char script_table[8000] = {1};\n");
  write("tenon.toml", R"([package]
name = "app"
version = "1.2.0"
license = "MIT OR Apache-2.0"
[dependencies]
inline = { path = "../inline" }
spare = { path = "../spare" }
util = { git = "file://)" +
                          path("../util").string() + R"(" }
[native.vendor.fast]
url = "file://)" + path("../fast-1.tar.gz").string() +
                          R"("
hash = "sha256:)" + sha256_of(path("../fast-1.tar.gz")) +
                          R"("
patches = ["two words.patch"]
license = "Zlib"
[bin.app]
sources = ["*.c", "odd/**/*.c", "@fast/fast.c"]
archives = ["libold.a"]
)");
  build_report();
}

std::string Mixed::audit(const std::string& format, Words more) {
  more.insert(more.begin(), {"audit", "app", "--format", format});
  const Result result = tenon(std::move(more));
  if (result.status != 0) throw std::runtime_error("the audit failed: " + result.err);
  return result.out;
}

std::string Mixed::must(Words words) {
  const Result result = execute(std::move(words));
  if (result.status != 0) throw std::runtime_error("a command failed: " + result.text());
  return result.out;
}

void Mixed::prebuild(const std::string& archive, const Words& functions) {
  for (const std::string& name : functions) {
    const std::string stem = "../made/" + name;
    write(stem + ".c", "int " + name + "(void) { return 4; }\n");
    must({"cc", "-fPIC", "-c", stem + ".c", "-o", stem + ".o"});
    must({"ar", "rcs", archive, stem + ".o"});
  }
}

audit::Audit plain_audit(audit::Index objects) {
  audit::Audit made{.tenon = "1.0",
                    .name = "app",
                    .kind = "binary",
                    .path = "out/app",
                    .target = "x86_64-linux-gnu",
                    .profile = "debug",
                    .digest = base::Digest::of("app"),
                    .built = 1'700'000'000,
                    .origins = {{.name = "app"}},
                    .files = {{.path = "shared.h", .digest = base::Digest::of("shared.h")}},
                    .steps = {{.kind = "link", .label = "app"}},
                    .sections = {{.name = ".text"}}};
  for (audit::Index i = 1; i <= objects; ++i) {
    const std::string source = "unit" + std::to_string(i) + ".c";
    const uint64_t bytes = 100 + i % 50;
    made.files.push_back({.path = source, .digest = base::Digest::of(source)});
    made.steps.push_back({.kind = "compile", .label = source, .command = {"cc", source}, .reads = {i, 0}});
    made.objects.push_back(
        {.path = source + ".o", .maker = i, .source = i, .bytes = bytes, .shares = {{0, bytes}}});
    made.size = made.sections[0].size += bytes;
  }
  return made;
}

const std::string hostile_text =
    // NOLINTNEXTLINE(misc-misleading-bidirectional): the override is part of the test
    "</script><!--<script><img src=x onerror=alert(1)>\"'\\{data}%zz#?@ \0\x1b\n\xe2\x80\xae\xff\xc3"s;

audit::Audit hostile_audit() {
  using Kind = audit::Origin::Kind;
  const std::string& text = hostile_text;
  const std::string in_toml = text.substr(0, text.find('\xff'));  // which is UTF-8
  const base::Digest digest = base::Digest::of(text);
  audit::Audit made = plain_audit();
  made.tenon = made.name = made.path = made.target = made.profile = made.sections[0].name = text;
  made.origins = {{.name = text,
                   .version = text,
                   .license = text,
                   .path = text,
                   .uses = {1, 2, 3},
                   .chain = {text, text}},
                  {.name = text, .git = "https://example.org/" + in_toml, .commit = std::string(40, 'a')},
                  {.kind = Kind::Tree,
                   .name = text,
                   .package = text,
                   .url = "https://example.org/" + in_toml,
                   .digest = digest,
                   .patches = {{text, digest}}},
                  {.name = text, .git = "git@example.org:" + in_toml, .commit = std::string(40, 'b')}};
  made.files[0].path = made.steps[1].label = made.steps[1].command[0] = made.objects[0].note = text;
  made.steps[1].observed = false;
  for (const audit::Index origin : {1, 2, 3}) {
    made.objects.push_back({.path = std::to_string(origin) + text,
                            .member = text,
                            .origin = origin,
                            .prebuilt = true,
                            .bytes = 100,
                            .shares = {{0, 100}}});
  }
  made.needs = {{text, 0}};
  made.notes = {text};
  return made;
}

Path node_modules() {
  const Path folder = variable("TENON_TEST_NODE_MODULES").value_or("");
  need(std::filesystem::is_directory(folder), "$TENON_TEST_NODE_MODULES, which scripts/test installs");
  return folder;
}

Command node_script(const std::string& name, const Words& arguments) {
  Command command{.words = {need_program("node"), checkout() / "tests/audit/formats" / name}};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  command.env["NODE_PATH"] = node_modules();
  return command;
}

}  // namespace tenon::test
