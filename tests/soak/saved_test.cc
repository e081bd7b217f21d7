// A project builds the same however its files were saved and named, and whatever the user's language.

#include <gtest/gtest.h>

#include <map>
#include <regex>
#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

const std::string composed = "caf\xC3\xA9";
const std::string decomposed = "cafe\xCC\x81";

// Every kind of file that Tenon reads has a say in what the program prints.
class Saved : public testing::Test {
 protected:
  static constexpr const char* right = "café 0 3 1.5 ID 12 2 5 7\n";

  Saved() {
    project_.write("../repo/git.h", "#define GIT 5\n");
    const Result made = project_.execute({"sh", "-ec",
                                          "cd ../repo; git init -q; git add .; "
                                          "git -c user.name=a -c user.email=a@example.org commit -qm a"});
    EXPECT_EQ(made.status, 0);
    files_["tenon.toml"] +=
        "[native.vendor.repo]\ngit = 'file://" + project_.path("../repo").string() + "'\n";
    for (const auto& [name, text] : files_) {
      project_.write(name, text);
    }
  }

  Project project_;
  std::map<std::string, std::string> files_{{"tenon.toml", R"([package]
name = "app"
[native.vendor.tree]
path = "vendor"
patches = ["fix.patch"]
[generate."config.h"]
from = "config.h.in"
vars = { NAME = "café", ON = true, OFF = "ignore", N = 3, HALF = 1.5 }
[bin.app]
sources = [
    "main.c",  # the program
]
include = ["@gen", "@tree", "@repo"]
defines = ["""
WRAPPED=\
    7"""]
)"},
                                            {"build.star", R"(def build(ctx):
    text = """#define A 1
"""
    for name in ctx.read("names.txt").splitlines():
        text += '#define %s "%s"\n' % (name.upper(), name.upper())
    length = len("""1
2""") + \
        9
    ctx.write("script.h", text + "#define LENGTH %d\n" % length)
)"},
                                            {"names.txt", "id\nother\n"},
                                            {"vendor/tree.h", "// one\n#define TREE 1\n// café\n// end\n"},
                                            {"fix.patch", R"(--- a/tree.h
+++ b/tree.h
@@ -1,3 +1,3 @@
 // one
-#define TREE 1
+#define TREE 2
 // café
)"},
                                            {"config.h.in", R"(#cmakedefine ON
#cmakedefine01 OFF
#define NAME "@NAME@"
#define HALF ${HALF}
#cmakedefine N @N@
)"},
                                            {"main.c", R"(#include "config.h"
#include "git.h"
#include "script.h"
#include "tree.h"
int printf(const char *, ...);
#ifdef ON
int main(void) {
    printf("%s %d %d %g %s %d %d %d %d\n", NAME, OFF, N, HALF, ID, LENGTH, TREE, GIT, WRAPPED);
}
#endif
)"}};
};

TEST_F(Saved, EachFileMayHaveCrlfABomTabsOrNoFinalNewline) {
  ASSERT_EQ(project_.run().out, right);
  files_["tenon.lock"] = project_.read("tenon.lock");
  for (const auto& [name, text] : files_) {
    const std::string crlf = std::regex_replace(text, std::regex{"\n"}, "\r\n");
    const std::string tabs = std::regex_replace(text, std::regex{"    "}, "\t");
    for (const std::string& saved :
         {crlf, "\xEF\xBB\xBF" + crlf.substr(0, crlf.size() - 2), tabs.substr(0, tabs.size() - 1)}) {
      project_.write(name, saved);
      const Result result = project_.run({"--locked"});
      if (name == "build.star" && saved.find('\t') != std::string::npos) {
        // A tab has no agreed width.
        EXPECT_TRUE(contains(result.err, "help: indent with spaces"));
      } else {
        EXPECT_EQ(result.out, right) << name << " as " << testing::PrintToString(saved);
      }
    }
    project_.write(name, text);
  }
}

// Turkish has a decimal comma, and an `i` whose capital is not `I`.
TEST_F(Saved, UsersLocaleChangesNoByte) {
  const Path locales = project_.path("../locales");
  std::filesystem::create_directory(locales);
  ASSERT_EQ(run({need_program("localedef"), "-i", "tr_TR", "-f", "ISO-8859-9", locales / "tr_TR"}).status, 0);
  project_.set_env("LOCPATH", locales);
  project_.set_env("LC_ALL", "tr_TR");
  ASSERT_EQ(project_.execute({"locale", "decimal_point"}).out, ",\n");

  std::string first;
  for (const std::string locale : {"tr_TR", "C", "C.UTF-8", "xx_NOWHERE.UTF-8"}) {
    project_.set_env("LANG", locale);
    project_.set_env("LC_ALL", locale);
    project_.use_cache(project_.path("../cache-" + locale));
    project_.clean();
    EXPECT_EQ(project_.run().out, right) << locale;
    const std::string built = read_file(project_.output()) + project_.read("tenon.lock");
    first = first.empty() ? built : first;
    EXPECT_TRUE(same_bytes(built, first)) << locale;
    project_.remove("tenon.lock");
  }
}

TEST(SavedNames, ComposedDecomposedAndLatinOnesAreThreeFiles) {
  Project project{"value", decomposed};
  project.set_env("LC_ALL", "C");
  project.write("main.c", program_printing("sum", "int sum;"));
  const Words names{composed, decomposed, "caf\xE9"};
  int value = 1;
  for (const std::string& name : names) {
    project.write(name + ".h", "#define STEP " + std::to_string(std::exchange(value, value * 10)) + "\n");
    project.write(name + ".c", "#include \"" + name + ".h\"\nextern int sum;\n" +
                                   "__attribute__((constructor)) static void add(void) { sum += STEP; }\n");
  }
  EXPECT_EQ(project.run().out, "111\n");
  project.write(decomposed + ".h", "#define STEP 20\n");
  EXPECT_EQ(project.build_report().ran("compile"), Words{decomposed + ".c"});
  EXPECT_EQ(project.run().out, "121\n");
  project.manifest("[bin.app]\nsources = ['main.c', '" + decomposed + ".c']");
  EXPECT_EQ(project.run().out, "20\n");
}

TEST(SavedNames, ALetterIsNeverTakenForASpace) {
  for (const std::string letter : {"é", "Ж", "あ", "ﬁ"}) {
    Project project{"value", "app"};
    project.write(letter + ".c", program_printing("7", ""));
    project.manifest("[bin.app]\nsources = [\"\"\"\\\n  " + letter + ".c\"\"\"]");
    EXPECT_EQ(project.run().out, "7\n") << letter;
    project.manifest(letter + "[bin.app]");
    EXPECT_TRUE(contains(project.build().err, "saw '" + letter + "'")) << letter;
  }
}

TEST(SavedNames, AKeyKeepsItsLettersAndIsGivenOnlyOnceHoweverItIsSpelt) {
  Project project{"value", "app"};
  project.manifest("[bin.app]\n'éあ' = 1");
  EXPECT_TRUE(contains(project.build().err, "unknown key `éあ`"));
  project.manifest("[bin.app]\n'é' = 1\n\"\\u00e9\" = 2");
  EXPECT_TRUE(contains(project.build().err, "the key 'é' is given twice"));
}

}  // namespace
}  // namespace tenon::test
