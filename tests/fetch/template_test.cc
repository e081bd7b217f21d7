// Templates give what their own tool gives: CMake's configure_file, or Autoconf's config.status.

#include <random>

#include "fetch/sources.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

using Variables = std::map<std::string, std::string>;

class Templates : public testing::Test {
 protected:
  // Has Tenon fill each of `texts`, as `N.out` from `N.in`, with `keys` in each table.
  Result generate(const Words& texts, const std::string& keys) {
    std::string tables = "[bin.app]\nsources = ['main.c']\ninclude = ['@gen']\n";
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const std::string name = std::to_string(index);
      project_.write(name + ".in", texts[index]);
      tables += "[generate.'" + name + ".out']\nfrom = '" + name + ".in'\n" + keys + "\n";
    }
    project_.manifest(tables);
    return project_.build();
  }

  [[nodiscard]] Path generated(std::size_t index) const {
    for (const Path& file : files_below(project_.path("out"))) {
      if (file.filename() == std::to_string(index) + ".out") return file;
    }
    return "absent";
  }

  std::string filled(const std::string& text, const std::string& keys) {
    const Result result = generate({text}, keys);
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(lacks(result.err, "warning"));
    return read_file(generated(0));
  }

  static std::string vars(const Variables& variables) {
    std::string keys;
    for (const auto& [name, value] : variables) keys += "vars.'" + name + "' = '" + value + "'\n";
    return keys;
  }

  void expect_as_cmake(const Words& texts, const Variables& variables, const std::string& keys = {},
                       const std::string& options = {}) {
    ASSERT_EQ(generate(texts, vars(variables) + keys).status, 0);
    std::string script = "cmake_minimum_required(VERSION 3.20)\n";
    for (const auto& [name, value] : variables) script += "set(" + name + " [==[" + value + "]==])\n";
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const std::string name = std::to_string(index);
      script += "configure_file(" + name + ".in ../cmake/" + name + " " + options + ")\n";
    }
    project_.write("../fill.cmake", script);
    ASSERT_EQ(project_.execute({need_program("cmake"), "-P", "../fill.cmake"}).status, 0);
    for (std::size_t index = 0; index < texts.size(); ++index)
      EXPECT_EQ(read_file(generated(index)), project_.read("../cmake/" + std::to_string(index)))
          << texts[index];
  }

  // `settings` is text for configure.ac.
  std::string from_autoconf(const std::string& text, const std::string& settings) {
    project_.write("../autoconf/file.in", text);
    project_.write("../autoconf/configure.ac", "AC_INIT([app], [1])\n" + settings + "\nAC_OUTPUT\n");
    need_program("autoconf");
    output_of({.words = {"sh", "-c", "autoconf && ./configure"}, .folder = project_.path("../autoconf")});
    return project_.read("../autoconf/file");
  }

  static std::string from_corpus(const std::string& archive, const std::string& file) {
    return run({"tar", "-xOf", need_corpus() / archive, "--wildcards", "--no-wildcards-match-slash",
                "*/" + file})
        .out;
  }

  Project project_;
};

TEST_F(Templates, CMakesAreFilledAsByConfigureFile) {
  expect_as_cmake(
      {"#define VERSION \"${V}\"\n", "#define BOTH @V@ ${V} ${${N}} ${@N@} @a.b@ ${}\n",
       "#cmakedefine ON\n  #  cmakedefine ON x\n  #\tcmakedefine OFF x\n#cmakedefine ABSENT @ABSENT@\n",
       "#cmakedefine01 ON\n # cmakedefine01\tOFF\n#cmakedefine01 ON /* ${V} */\n// #cmakedefine OFF\n",
       "#cmakedefine ON\n#undef ON\n#undef V\n#define V @V@\n#undef OTHER\n",
       "\xEF\xBB\xBF#cmakedefine ON\r\n\r\n#cmakedefine01 OFF\r\nlast ${V}",
       "#cmakedefine ON @{ @} a@b.c, d@e @@ @@V@@ \\${V} $${V} $<x> $(x) @AGAIN@\n"},
      {{"V", "2.5"}, {"N", "V"}, {"a.b", "dot"}, {"ON", "ON"}, {"OFF", "OFF"}, {"AGAIN", "@V@ ${V}"}});
}

TEST_F(Templates, ValuesAreTrueAsTheyAreToCMake) {
  Variables variables;
  std::string text;
  for (const char* value : {"", "0", "00", "0.0", "1", "off", "No", "n", "false", "Ignore", "NOTFOUND",
                            "notfound", "x-NOTFOUND", "x-notfound", " ", "yes", "word"}) {
    const std::string name = "V" + std::to_string(variables.size());
    variables[name] = value;
    text += "#cmakedefine " + name + "\n#cmakedefine01 " + name + "\n";
  }
  expect_as_cmake({text}, variables);
}

TEST_F(Templates, RandomOnesAreFilledAsByConfigureFile) {
  const Words parts{"#cmakedefine A",
                    "# cmakedefine B",
                    "#cmakedefine01 A",
                    "#  cmakedefine01\tB",
                    "#undef A",
                    "#cmakedefine ",
                    "@A@",
                    "${A}",
                    "${B}",
                    "@B@",
                    " @ ",
                    "$ ",
                    "}",
                    "\\",
                    "\"",
                    " ",
                    "\t",
                    ";",
                    "#",
                    "\n",
                    "\n",
                    "\r\n"};
  std::mt19937 random{1};
  Words texts(4);
  for (std::string& text : texts) {
    for (int count = 0; count < 1000; ++count)
      text += parts[random() % parts.size()] + (count % 2 == 0 ? "," : "");
    text = "#cmakedefine A\n" + text;
  }
  const Variables variables{{"A", "a;\"b\""}, {"B", "off"}};
  expect_as_cmake(texts, variables);
  expect_as_cmake(texts, variables, "style = 'cmake-at-only'", "@ONLY");
}

TEST_F(Templates, RealOnesAreFilledAsByConfigureFile) {
  expect_as_cmake({from_corpus("zlib_1.2.13.dfsg.orig.tar.bz2", "zconf.h.cmakein"),
                   from_corpus("glfw3_3.3.8.orig.tar.gz", "src/glfw_config.h.in")},
                  {{"Z_HAVE_UNISTD_H", "1"}, {"_GLFW_X11", "1"}});
  expect_as_cmake({from_corpus("libpng1.6_1.6.39.orig.tar.gz", "libpng.pc.in")},
                  {{"prefix", "/usr"},
                   {"exec_prefix", "${prefix}"},
                   {"libdir", "/lib"},
                   {"includedir", "/include"},
                   {"PNGLIB_MAJOR", "1"},
                   {"PNGLIB_MINOR", "6"},
                   {"PNGLIB_VERSION", "1.6.39"},
                   {"LIBS", "-lz"}},
                  "", "@ONLY");
}

TEST_F(Templates, AutoheadersAreFilledAsByConfigStatus) {
  const std::string text =
      from_corpus("libffi_3.4.4.orig.tar.gz", "fficonfig.h.in") + "#define SIZE 0\n#undef SIZE";
  const std::string expected = from_autoconf(
      text,
      "AC_DEFINE([HAVE_MMAP]) AC_DEFINE([WORDS_BIGENDIAN]) AC_DEFINE([SIZE], [8]) AC_CONFIG_HEADERS([file])");
  EXPECT_EQ(
      filled(
          text,
          "vars = { HAVE_MMAP = true, WORDS_BIGENDIAN = 1, SIZE = 8, HAVE_MEMCPY = false, PACKAGE_NAME = "
          "'app', "
          "PACKAGE_TARNAME = 'app', PACKAGE_VERSION = '1', PACKAGE_STRING = 'app 1', PACKAGE_BUGREPORT = '', "
          "PACKAGE_URL = '' }"),
      expected.substr(expected.find('\n') + 1));
}

TEST_F(Templates, AutoconfsKeepTheirBracesAndTheirUndefs) {
  const std::string text = "top=@top@\r\nlib=${top}/lib\n#undef top\n#define top @top@";
  const std::string expected = from_autoconf(text, "AC_SUBST([top], [/usr]) AC_CONFIG_FILES([file])");
  EXPECT_EQ(filled(text, "vars.top = '/usr'"), expected);
  EXPECT_EQ(filled(text, "vars.top = '/usr'\nstyle = 'autoconf'"), expected);
}

TEST_F(Templates, UndefOfANameWithoutAValueStaysUnlessTheStyleIsAutoheader) {
  const std::string text = "#undef NAME\n# undef OFF\n#undef min\n";
  const std::string keys = "vars = { NAME = 'calc', OFF = false }\n";
  EXPECT_EQ(filled(text, keys), "#define NAME \"calc\"\n/* # undef OFF */\n#undef min\n");
  EXPECT_EQ(filled(text, keys + "style = 'autoheader'"),
            "#define NAME \"calc\"\n/* # undef OFF */\n/* #undef min */\n");
}

TEST_F(Templates, ReferenceThatCannotBeFilledIsNeverLeftInSilence) {
  for (const std::string line : {"${MISSPELT}", "$ENV{HOME}", "${A:-1}", "${A"}) {
    const Result result = generate({"#cmakedefine A\n" + line}, "vars.A = 1");
    EXPECT_TRUE(refused(result, "BLD0009"));
    EXPECT_TRUE(contains(result.err, "line 2 of '0.in'"));
    EXPECT_TRUE(contains(result.err, "cmake-at-only"));
  }
  EXPECT_TRUE(refused(generate({"${MISSPELT}"}, "vars.A = 1"), "BLD0009"));
  EXPECT_TRUE(refused(generate({{"\xFF\xFE@\0A\0@\0", 8}}, "vars.A = 1"), "BLD0009"));
  EXPECT_TRUE(
      contains(generate({"@A@ ${MISSPELT}"}, "vars.A = 1").err, "0.in:1:1: warning: ${MISSPELT} stays"));
  EXPECT_TRUE(
      contains(generate({"#cmakedefine B\n#undef A"}, "vars.A = 1").err, "warning: `#undef A` stays"));
  EXPECT_TRUE(refused(generate({""}, "style = 'meson'"), "PKG0002"));
}

TEST_F(Templates, WithoutVarsAnyFileIsCopied) {
  const std::string text{"@A@ ${B}\r\n#undef C\n\0\xFF", 21};
  EXPECT_EQ(filled(text, ""), text);
  EXPECT_EQ(filled("#cmakedefine A", "style = 'copy'"), "#cmakedefine A");
}

TEST_F(Templates, BracesOfANameThatTheTemplateSetsStayHoweverItIsSet) {
  for (const std::string start :
       {"top = ", "export top=", "\t top=", "top := ", "top ?= ", "declare -x top="})
    EXPECT_EQ(filled(start + "@top@\nbin = ${top}/bin\n", "vars.top = '/usr'"),
              start + "/usr\nbin = ${top}/bin\n");
  EXPECT_EQ(filled("V = \"${V}\"\n", "vars.V = 1"), "V = \"1\"\n");
}

TEST_F(Templates, DoubtfulGuessIsWarnedOf) {
  EXPECT_TRUE(contains(generate({"@A@ ${A}"}, "vars.A = 1").err, "warning: ${A} is filled in"));
  EXPECT_TRUE(contains(generate({"@A@"}, "").err, "warning: @A@ is not filled in"));
  EXPECT_EQ(filled("@A@", "style = 'copy'"), "@A@");
}

}  // namespace
}  // namespace tenon::test
