// Constants, enums and the widths of numbers are the C compiler's, on each target.

#include "bind/workspace.h"

namespace tenon::test {
namespace {

constexpr std::string_view integers = R"(
#define TOP 0x8000000000000000ull
#define ALL ~0UL
#define MINUS (-1)
#define OCTAL 010
#define LEAST (-9223372036854775807LL - 1)
#define LETTER '\xff'
#define SUM (OCTAL | 1 << 4) + sizeof(long)
enum full { FULL = ~0U };
enum negative { NEGATIVE = -1 };
enum wide { WIDE = 1ULL << 40 };
enum __attribute__((packed)) small { SMALL = 200 };
enum mixed { MIXED_HIGH = ~0U, MIXED_LOW = -1 };
enum { LOOSE = 3, LOOSE_HIGH = 0x80000000 };
)";

const Words integer_names = {"TOP",    "ALL",   "MINUS",      "OCTAL",     "LEAST",
                             "LETTER", "SUM",   "FULL",       "WIDE",      "NEGATIVE",
                             "SMALL",  "LOOSE", "MIXED_HIGH", "MIXED_LOW", "LOOSE_HIGH"};

TEST(BindValues, MacrosAndEnumsMatchTheCompilerOnEachTarget) {
  const Workspace work{integers};
  for (const char* target : all_targets) {
    const std::string module = work.bind({.target = target});
    std::string checks = "#include \"api.h\"\n";
    for (const std::string& name : integer_names) {
      const std::string value = between(line_with(module, "let " + name + ":"), " = ", ";");
      const std::string is_negative = value.starts_with('-') ? "1" : "0";
      checks += "_Static_assert((" + name + ") + 0ull == " + value + "ull && ((" + name +
                ") < 0) == " + is_negative + ");\n";
    }
    for (const std::string name : {"full", "negative", "wide", "small", "mixed"}) {
      const std::string type = between(module, "pub type " + name + " = ", ";");
      const std::string is_signed = type.starts_with("int") ? "1" : "0";
      checks += "_Static_assert(sizeof(enum " + name + ") * 8 == " + between(type, "int", ";") + ");\n";
      checks += "_Static_assert(((enum " + name + ")-1 < 0) == " + is_signed + ");\n";
    }
    work.write("checks.c", checks);
    work.clang(target, {"-c", "checks.c"});
  }
}

TEST(BindValues, ProgramsPrintWhatCPrints) {
  const Workspace work{integers};
  std::string c = "#include <stdio.h>\n#include \"api.h\"\nint main(void) {\n";
  std::string d = "import core.stdc.stdio, api;\nextern (C) int main() {\n";
  std::string pascal = "uses api;\nbegin\n";
  std::string python = "from api import *\n";
  for (const std::string& name : integer_names) {
    const std::string call = "printf((" + name + ") < 0 ? \"%lld\\n\" : \"%llu\\n\", ";
    c += call + "(long long)(" + name + "));\n";
    d += call + "cast(long)" + name + ");\n";
    pascal += "WriteLn(" + name + ");\n";
    python += "print(" + name + ")\n";
  }
  for (const char* lang : {"d", "pascal", "python"}) work.bind({.lang = lang});
  const std::string expected = work.run_c(c + "}\n");
  EXPECT_EQ(work.run_d(d + "return 0; }\n"), expected);
  EXPECT_EQ(work.run_pascal(pascal + "end.\n"), expected);
  EXPECT_EQ(work.run_python(python), expected);
}

TEST(BindValues, XtlangLeavesOutWhatNeedsAnUnsignedType) {
  const std::string module = Workspace{integers}.bind({.lang = "xtlang"});
  for (const char* name : {"TOP", "ALL", "FULL", "SMALL"})
    EXPECT_TRUE(contains(left_out(module, name), "unsigned"));
  EXPECT_TRUE(contains(module, "(bind-val MINUS i32 -1)"));
}

TEST(BindValues, FloatsKeepEveryBit) {
  const Workspace work{R"(
#define TENTH 0.1
#define SINGLE 0.1f
#define THIRD (1.0 / 3)
#define WHOLE 2.
#define GREATEST __DBL_MAX__
#define TINIEST __DBL_DENORM_MIN__
#define ZERO (-0.0)
)"};
  std::string c = "#include <stdio.h>\n#include \"api.h\"\nint main(void) { union { double d; long n; } u;\n";
  std::string d =
      "import core.stdc.stdio, api;\nunion U { double d; long n; }\nextern (C) int main() { U u;\n";
  std::string pascal = "uses api;\nvar d: Double;\nbegin\n";
  std::string python = "import struct\nfrom api import *\n";
  for (const std::string name : {"TENTH", "SINGLE", "THIRD", "WHOLE", "GREATEST", "TINIEST", "ZERO"}) {
    for (std::string* program : {&c, &d}) *program += "u.d = " + name + "; printf(\"%ld\\n\", u.n);\n";
    pascal += "d := " + name + "; WriteLn(PInt64(@d)^);\n";
    python += "print(*struct.unpack('q', struct.pack('d', " + name + ")))\n";
  }
  for (const char* lang : {"d", "pascal", "python"}) work.bind({.lang = lang});
  const std::string expected = work.run_c(c + "}\n");
  EXPECT_EQ(work.run_d(d + "return 0; }\n"), expected);
  EXPECT_EQ(work.run_pascal(pascal + "end.\n"), expected);
  EXPECT_EQ(work.run_python(python), expected);
}

TEST(BindValues, StringsKeepEveryByteAndStayText) {
  const std::string long_text(300, 'x');
  const Workspace work{R"c(
#define ODD ("\"'\\\n\0" "1\xff\u2028{$error}*/ \
\a")
#define PLAIN "caf\u00e9 \"x\"\n"
#define LONG ")c" + long_text +
                       "\"\n"};
  for (const char* lang : {"d", "pascal", "python"}) work.bind({.lang = lang});
  const std::string expected =
      std::string{"\"'\\\n"} + '\0' + "1\xff\u2028{$error}*/ \acaf\u00e9 \"x\"\n" + long_text;
  EXPECT_EQ(work.run_d(R"(import core.stdc.stdio, api;
extern (C) int main() { enum all = ODD ~ PLAIN ~ LONG; foreach (c; all) putchar(c); return 0; })"),
            expected);
  EXPECT_EQ(work.run_pascal("{$H+} uses api; begin Write(ODD, PLAIN, LONG) end."), expected);
  EXPECT_EQ(work.run_python("import api, sys; sys.stdout.buffer.write(api.ODD + api.PLAIN + api.LONG)"),
            expected);
  for (const char* lang : {"lyric", "xtlang", "tape"}) {
    const std::string module = work.bind({.lang = lang});
    EXPECT_TRUE(contains(left_out(module, "ODD"), "not printable"));
    EXPECT_TRUE(contains(module, R"( "café \"x\"\n")"));
  }
}

TEST(BindValues, OtherMacrosAreListedAndSpoilNoneAfterThem) {
  const Workspace work{R"(
#define OPEN (
#define VIA_OPEN OPEN 1
#define BEGIN do {
#define PAIR 1, 2
#define TWO_WORDS 1 2
#define TYPE unsigned int
#define UNKNOWN nowhere
#define NOTHING ((void*)0)
#define WIDE L"w"
#define HERE __LINE__
#define WHEN __DATE__
#define INFINITE (1.0 / 0.0)
#define BY_ZERO (1 / 0)
#define SHIFTED (1 << 40)
#define HUGE_INTEGER ((__int128)1 << 100)
#define PRECISE 0.1L
int call(void);
#define CALLED call()
#define EMPTY
#define GONE 1
#undef GONE
#define TWICE 1
#undef TWICE
#define TWICE 2
enum { SELF = 4, COUNT };
#define SELF SELF
#define COUNT (COUNT - 2)
)"};
  const std::string module = work.bind({});
  for (const char* name :
       {"OPEN", "VIA_OPEN", "BEGIN", "PAIR", "TWO_WORDS", "TYPE", "UNKNOWN", "NOTHING", "WIDE", "HERE",
        "WHEN", "INFINITE", "BY_ZERO", "SHIFTED", "HUGE_INTEGER", "PRECISE", "CALLED"}) {
    EXPECT_NE(left_out(module, name), "") << name;
  }
  EXPECT_TRUE(lacks(module, "EMPTY"));
  EXPECT_TRUE(lacks(module, "GONE"));
  EXPECT_TRUE(contains(
      module, "\npub let SELF: int32 = 4;\npub let COUNT: int32 = 3;\npub let TWICE: int32 = 2;\n\n"));
}

TEST(BindValues, LongAndCharFollowTheTarget) {
  const Workspace work{"long f(long);\nstruct longs { long a; unsigned long b; };\nchar g(char c);\n"};
  for (const char* target : {linux_x86, macos}) {
    const std::string module = work.bind({.target = target});
    EXPECT_TRUE(contains(module, "fn f(p0: int): int;"));
    EXPECT_TRUE(contains(module, "pub var a: int,\n    pub var b: uint,"));
    EXPECT_TRUE(contains(module, "fn g(c: int8): int8;"));
  }
  const std::string module = work.bind({.target = windows});
  EXPECT_TRUE(contains(module, "fn f(p0: int32): int32;"));
  EXPECT_TRUE(contains(module, "pub var a: int32,\n    pub var b: uint32,"));
  EXPECT_TRUE(contains(work.bind({.target = linux_arm}), "fn g(c: uint8): uint8;"));
  EXPECT_TRUE(contains(work.bind({.lang = "xtlang", .target = windows}), "f [i32,i32]*"));
  EXPECT_TRUE(contains(work.bind({.lang = "tape"}), "fn f(p0: i64) -> i64;"));
}

}  // namespace
}  // namespace tenon::test
