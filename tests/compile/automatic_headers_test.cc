// Headers are precompiled without being asked, and only the clock can tell.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <string>

#include "support/project.h"

namespace tenon::test {
namespace {

const std::string plain_profile = "\n[profile.plain]\ninherits = 'debug'\nprecompile = false\n";

class Automatic : public testing::Test {
 protected:
  Automatic() {
    project_.use_toolchain("zig");
    use_keys("");
  }

  void use_keys(const std::string& keys) {
    project_.manifest("[bin.app]\nsources = ['main.cc']\ninclude = ['include']\n" + keys + plain_profile);
    project_.write("include/unused.h", "");
  }

  // The cache is shared with other tests, and only a compile that runs has headers precompiled.
  void write_main(const std::string& text) {
    project_.write("main.cc", text + "\n// " + project_.root().string() + "\n");
  }

  static bool precompiled(const Report& report, const std::string& header) {
    return std::ranges::count(report.ran("preamble"), header) +
               std::ranges::count(report.cached("preamble"), header) >
           0;
  }

  // Debug data is all that differs, so this shows that a precompiled header was used, and was not given up.
  bool differs_from_plain() {
    EXPECT_EQ(project_.build().status, 0);
    EXPECT_EQ(project_.build({"--profile", "plain"}).status, 0);
    return read_file(project_.output()) != read_file(project_.output("app", "plain"));
  }

  // A header that is large enough to be precompiled for itself.
  void write_dependency(int value, const std::string& more = "") {
    project_.write("../tree/big.h", "#pragma once\n#include <string>\n" + more + "\n/*" +
                                        std::string(300'000, '.') + "*/\ninline int big() { return " +
                                        std::to_string(value) + "; }\n" +
                                        "inline const char* place() { return __FILE__; }\n");
    project_.manifest(
        "[native.vendor]\ntree = { path = '../tree' }\n[bin.app]\nsources = ['main.cc']\n"
        "include = ['@tree']\nflags = ['-Wall']" +
        plain_profile);
  }

  Project project_;
};

class AutomaticIn : public Automatic, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, AutomaticIn, testing::Values("namespaces", "landlock"), parameter_name);

const std::string greeting = "#include <iostream>\nint main() { std::cout << std::string(2, 'a') << '\\n'; }";

TEST_P(AutomaticIn, UnitGetsTheHeaviestTierThatItReadsAndTheSameCode) {
  project_.use_sandbox(GetParam());
  write_main(greeting);
  EXPECT_TRUE(precompiled(project_.build_report(), "<ostream>"));
  EXPECT_EQ(project_.run().out, "aa\n");
  EXPECT_TRUE(differs_from_plain());
  EXPECT_TRUE(lacks(project_.read("compile_commands.json"), "pch"));
}

TEST_F(Automatic, UnitGetsNoHeaderThatItDoesNotRead) {
  write_main(
      "#include <string>\n#ifdef _WIN32\n#include <iostream>\n#endif\n"
      "#if __has_builtin(__no_such_builtin)\n#include <vector>\n#endif\nint main() {}");
  const Report report = project_.build_report();
  EXPECT_TRUE(precompiled(report, "<string>"));
  EXPECT_FALSE(precompiled(report, "<vector>"));
}

TEST_F(Automatic, ScanFollowsGuardsMacrosAndConditionalsThatEveryBranchAgreesOn) {
  project_.write("include/config.h", R"(#ifndef CONFIG_H
#define CONFIG_H
#define AT_LEAST(year) (__cplusplus >= year##00L)
#define PRAGMA(words) _Pragma(#words)
#if defined(_MSC_VER)
#define snprintf _snprintf
#endif
PRAGMA(clang diagnostic push)
namespace own { struct Early { int size; }; }
#endif
)");
  write_main(
      "#include <config.h>\n#include \"config.h\"\n#if AT_LEAST(2017) && __has_include(<vector>)\n"
      "#if __has_feature(address_sanitizer)\n#include <set>\n#else\n#include <vector>\n#endif\n#endif\nint "
      "main() {}");
  EXPECT_TRUE(precompiled(project_.build_report(), "<vector>"));
}

TEST_F(Automatic, FirstUnitToReadAGeneratedHeaderGetsThemToo) {
  project_.manifest("[generate.'made.h']\ndefines = { PLACE = '" + project_.root().string() +
                    "' }\n[bin.app]\nsources = ['main.cc']\ninclude = ['@gen']" + plain_profile);
  write_main("#include <made.h>\n" + greeting);
  EXPECT_TRUE(precompiled(project_.build_report(), "<ostream>"));
  project_.clean();
  EXPECT_EQ(project_.build_report().ran("compile"), Words{});
}

TEST_F(Automatic, ProfileTurnsItOff) {
  write_main(greeting);
  const Report report = project_.build_report({"--profile", "plain"});
  EXPECT_EQ(report.ran("compile"), Words{"main.cc"});
  EXPECT_FALSE(precompiled(report, "<string>"));
}

TEST_F(Automatic, CachedCompileNeedsNoHeader) {
  write_main(greeting);
  project_.build_report();
  project_.clean();
  const Report report = project_.build_report();
  EXPECT_EQ(report.cached("compile"), Words{"main.cc"});
  EXPECT_FALSE(precompiled(report, "<string>"));
}

TEST_F(Automatic, AuditListsTheFilesOfAPlainCompile) {
  project_.write("include/never.h", "");
  write_main("#if __has_builtin(__no_such_builtin)\n#include <never.h>\n#endif\n" + greeting);
  ASSERT_TRUE(differs_from_plain());
  const auto files_in = [&](const std::string& profile) {
    std::set<std::string> files;
    const std::string audit = project_.tenon({"audit", "app", "--json", "--profile", profile}).out;
    for (size_t end = 0; (end = audit.find(".h\"", end + 1)) != std::string::npos;) {
      const size_t start = audit.rfind('"', end);
      files.insert(audit.substr(start, end - start));
    }
    return files;
  };
  EXPECT_GT(files_in("plain").size(), 100);
  EXPECT_EQ(files_in("debug"), files_in("plain"));
}

TEST_F(Automatic, HeaderThatNewlyShadowsOneBehindATierIsSeen) {
  write_main(
      "#include <string>\n#ifndef SHADOWED\n#define SHADOWED 0\n#endif\n#include <cstdio>\n"
      "int main() { std::printf(\"%d\\n\", SHADOWED); }");
  EXPECT_EQ(project_.run().out, "0\n");
  project_.write("include/wchar.h", "#define SHADOWED 1\n#include_next <wchar.h>\n");
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Automatic, WarningsAndErrorsAreThoseOfAPlainCompile) {
  use_keys("flags = ['-Wall']");
  // In the unit; with a note in a standard header; in a standard header; and an error there.
  for (const char* body : {"int unused;", "std::iterator<int, int>* old = nullptr; (void)old;",
                           "struct Base { virtual void act() {} }; std::unique_ptr<Base> owner(new Base);",
                           "std::make_unique<int>(1, 2);"}) {
    write_main("#include <string>\n#include <memory>\nint main() { " + std::string(body) + " }");
    const auto said = [&](const std::string& profile) {
      const std::string text = project_.build({"--profile", profile}).err;
      return text.substr(0, text.find(" generated."));
    };
    const std::string plain = said("plain");
    EXPECT_TRUE(contains(plain, "main.cc:3:"));
    EXPECT_EQ(said("debug"), plain);
  }
}

TEST_F(Automatic, LeadingHeaderOfADependencyIsPrecompiledAndItsEditsAreSeen) {
  write_dependency(1);
  write_main(
      "#include <cstdio>\n#include <big.h>\nint main() { std::printf(\"%d %s\\n\", big(), place()); }");
  EXPECT_TRUE(precompiled(project_.build_report(), "<big.h>"));
  EXPECT_EQ(project_.run().out, "1 out/src/app/tree/big.h\n");
  write_dependency(2);
  EXPECT_EQ(project_.run().out, "2 out/src/app/tree/big.h\n");
  EXPECT_TRUE(differs_from_plain());
}

TEST_F(Automatic, HeaderOfADependencyAfterAMacroIsLeftToTheUnit) {
  write_dependency(1, "#ifndef CHOICE\n#define CHOICE 1\n#endif");
  write_main(
      "#define CHOICE 2\n#include <big.h>\n#include <cstdio>\nint main() { std::printf(\"%d\\n\", CHOICE); "
      "}");
  EXPECT_FALSE(precompiled(project_.build_report(), "<big.h>"));
  EXPECT_EQ(project_.run().out, "2\n");
}

TEST_F(Automatic, TemplateOfADependencyFindsAnOverloadThatTheUnitAdds) {
  write_dependency(1,
                   "struct Id {}; template <class T> int describe(const T&) { return 1; }\n"
                   "template <class T> int show(const T& each) { return describe(each); }\n"
                   "inline int show_id() { return show(Id()); }");
  write_main(
      "#include <big.h>\nint describe(const Id&) { return 2; }\nint main() { __builtin_printf(\"%d\", "
      "show_id()); }");
  EXPECT_TRUE(precompiled(project_.build_report(), "<big.h>"));
  EXPECT_EQ(project_.run().out, "2");
}

TEST_F(Automatic, HeaderOfADependencyThatLeavesAPragmaOpenOrNamesTheUnitIsLeftToTheUnit) {
  write_main("#include <big.h>\nint main() {}");
  for (const char* text :
       {"#pragma GCC visibility push(hidden)", "#define OLD 1\n#pragma clang deprecated(OLD)",
        "#include <ostream>\ninline const char* unit() { return __BASE_FILE__; }"}) {
    write_dependency(1, text);
    EXPECT_FALSE(precompiled(project_.build_report(), "<big.h>")) << text;
  }
}

TEST_F(Automatic, HeaderOfADependencyThatWarnsStillDoes) {
  write_dependency(1, "#warning from the dependency");
  write_main("#include <big.h>\nint main() {}");
  EXPECT_TRUE(contains(project_.build().err, "from the dependency"));
}

TEST_F(Automatic, VerifyFindsAUnitThatCompilesOnlyWithTheHeaders) {
  project_.use_cache(project_.path("../own cache"));
  project_.manifest("[native]\nsources = ['main.cc']");
  write_main("#include <iosfwd>\nvoid end(std::ostream& out) { out.flush(); }\n#include <ostream>");
  ASSERT_EQ(project_.build().status, 0);
  const Result result = project_.start("verify").wait();
  EXPECT_TRUE(refused(result, "AUD0006"));
  EXPECT_TRUE(contains(result.err, "precompiled"));
}

// A unit that could tell. It prints one number, or does not compile.
struct Difference {
  std::string name;
  std::string text;  // before main
  std::string expression;
  std::string expected;  // empty for an error
  std::string keys;
};

const Difference differences[] = {
    {"MacroThatConfiguresAHeader",
     "#define _LIBCPP_ENABLE_CXX17_REMOVED_AUTO_PTR\n#include <memory>\n#include <string>",
     "sizeof(std::auto_ptr<int>)", "8"},
    {"MacroThatRenamesAFunction", "#define clamp renamed\n#include <string>", "std::renamed(7, 0, 9)", "7"},
    {"FlagThatRenamesAFunction", "#include <string>", "std::renamed(7, 0, 9)", "7",
     "defines = ['clamp=renamed']"},
    {"MacroThatOpensAClass", "#define private public\n#include <memory>\n#include <string>",
     "sizeof(std::shared_ptr<int>().__ptr_)", "8"},
    {"MacroTestedBeforeItsHeader",
     "#ifdef EOF\n#define SEEN 1\n#else\n#define SEEN 0\n#endif\n#include <string>", "SEEN", "0"},
    {"MacroTestedThroughAnother",
     "#define ALIAS EOF\n#if ALIAS\n#define SEEN 1\n#else\n#define SEEN 0\n#endif\n#include <string>", "SEEN",
     "0"},
    {"MacroTestedByAPastedName",
     "#define PASTE(a, b) a##b\n#if PASTE(BUF, SIZ)\n#define SEEN 1\n#else\n#define SEEN 0\n#endif\n#include "
     "<string>",
     "SEEN", "0"},
    {"MacroTestedBetweenTwoHeaders",
     "#include <cstddef>\n#ifdef BUFSIZ\n#define SEEN 1\n#else\n#define SEEN 0\n#endif\n#include <string>",
     "SEEN", "0"},
    {"MacroTestedInAForcedInclude", "#include <string>", "SEEN", "0",
     "flags = ['-include', 'include/forced.h']"},
    {"MacroTestedOnASplicedLine",
     "#ifdef E\\\r\nOF\r\n#define SEEN 1\r\n#else\r\n#define SEEN 0\r\n#endif\r\n#include <string>", "SEEN",
     "0"},
    {"MacroUsedAsAName", "namespace own { enum { BUFSIZ = 3, three = BUFSIZ }; }\n#include <string>",
     "own::three", "3"},
    {"MacroInABranchThatOnlyTheCompilerDecides",
     "#if __has_builtin(__builtin_expect)\n#define clamp renamed\n#endif\n#include <string>",
     "std::renamed(7, 0, 9)", "7"},
    {"FlagThatAHeaderChanges", "#include <string>", "_POSIX_C_SOURCE", "200809",
     "defines = ['_POSIX_C_SOURCE=200112L']"},
    {"PackedHeader",
     "#include <cstddef>\n#pragma pack(push, 1)\n#include <utility>\n#pragma pack(pop)\n#include <string>",
     "sizeof(std::pair<char, int>)", "5", "flags = ['-w']"},
    {"HeaderPackedByAMacro",
     "#include <cstddef>\n#define PACK _Pragma(\"pack(push, 1)\")\nPACK\n#include <utility>\n#pragma "
     "pack(pop)\n#include <string>",
     "sizeof(std::pair<char, int>)", "5", "flags = ['-w']"},
    {"HeaderInANamespace", "#include <cstddef>\nnamespace own {\n#include <string>\n}", "0"},
    {"HeaderInANamespaceThatAMacroOpens",
     "#include <cstddef>\n#define OPEN namespace own {\nOPEN\n#include <string>\n}", "0"},
    {"IncludeInARawString", "const char* text = R\"(\n#include <string>\n)\";", "sizeof(std::string)"},
    {"IncludeInAComment", "/*\n#include <string>\n*/", "sizeof(std::string)"},
    {"TypeUsedBeforeItsHeader", "uint32_t early;\n#include <string>", "0"},
    {"FunctionUsedBeforeItsHeader",
     "#include <cstddef>\nint early() { return strlen(\"a\"); }\n#include <string>", "0"},
    {"TemplateUsedBeforeItsHeader", "#include <string>\nstd::vector<int> early;\n#include <vector>", "0"},
    {"OwnDeclarationBeforeAnOverload",
     "int abs(...) { return 1; }\nconst int early = abs(-5);\n#include <string>", "early", "1"},
    {"SpecialisationOfWhatATierInstantiates",
     "#include <string>\ntemplate <> std::u16string::basic_string(const std::u16string&) {}", "1", "1"},
    {"CallThatWouldFindAFunctionOfTheLibrary",
     "#include <utility>\nnamespace own { char minmax(...); struct Pair : std::pair<int, int> {};\n"
     "const int early = sizeof(minmax(Pair(), Pair())); }\n#include <string>",
     "own::early", "1"},
    {"FlagsWhoseOrderCounts", "#include <string>", "__FINITE_MATH_ONLY__", "0",
     "flags = ['-w', '-Ofast', '-fno-finite-math-only']"},
    {"WarningOfAHeaderAboutAFlag", "#include <string>", "0", "",
     "flags = ['-Werror', '-D_BSD_SOURCE', '-U_GNU_SOURCE', '-D_X=1', '-D_X=2']"},
    {"DeprecatedMacro", "#include <string>\n#include <atomic>\nstd::atomic<int> old = ATOMIC_VAR_INIT(1);",
     "0", "", "flags = ['-Werror']\ncxxStd = 'c++20'"},
    {"OrderOfStaticInitialisers",
     "int count = 0;\ninline int first = ++count;\n#include <string>\nint second = ++count;",
     "first * 10 + second", "12"},
};

class UnitThatCouldTell : public Automatic, public testing::WithParamInterface<Difference> {};

INSTANTIATE_TEST_SUITE_P(Each, UnitThatCouldTell, testing::ValuesIn(differences),
                         [](const auto& info) { return info.param.name; });

TEST_P(UnitThatCouldTell, MeansWhatItDoesInAPlainCompile) {
  const Difference& unit = GetParam();
  use_keys(unit.keys);
  project_.write("include/forced.h", "#ifdef EOF\n#define SEEN 1\n#else\n#define SEEN 0\n#endif\n");
  write_main(unit.text + "\nint main() { __builtin_printf(\"%d\", int(" + unit.expression + ")); }");
  const Result result = project_.run();
  EXPECT_EQ(result.out, unit.expected) << result.err;
  if (unit.expected.empty()) {
    EXPECT_TRUE(failed_with(result, "BLD0001"));
  }
}

}  // namespace
}  // namespace tenon::test
