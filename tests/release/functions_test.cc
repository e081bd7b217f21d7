// The five answers of `audit --symbol`.
#include "audit/audited.h"
#include "link/tools.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

class Functions : public testing::TestWithParam<std::string> {
 protected:
  Functions() {
    project_.use_toolchain(GetParam());
    project_.neighbour("dep", "[native]\nsources = ['*.c']\n");
    project_.write(
        "../dep/kept.c",
        "#include <stdio.h>\n__attribute__((noinline)) int kept(int n) { return printf(\"%d\", n); }\n");
    project_.write("../dep/unused.c", "int unused(int n) { return n * 9; }\n");
    project_.write("main.c", R"(#include <stdio.h>
#define local static
int kept(int);
static int folded_in(int n) { return printf("%d\n", n * 7); }
local int dissolved(void) { return 0; }
#ifdef NEVER
int switched_off(void) { return 1; }
#endif
int main(int count, char** words) { (void)words; return folded_in(count) + kept(count) + dissolved(); }
)");
  }

  void build(const std::string& profile = {}) {
    project_.manifest(
        "[dependencies]\ndep = { path = '../dep' }\n[bin.app]\nsources = ['*.c']\nlinkFlags = "
        "['-Wl,--gc-sections']\n[profile.release]\n" +
        profile);
    must(project_.build({"--release"}));
  }
  Result ask(const std::string& name) {
    return project_.tenon({"audit", "--release", "--json", "--symbol", name});
  }
  Record first_answer(const std::string& name) {
    return items(Report(ask(name)).only("audit-symbol"), "answers").at(0);
  }
  std::string answer(const std::string& name) { return first_answer(name)["answer"]; }

  Project project_;
};

TEST_P(Functions, EachFateHasItsOwnAnswerAndStatus) {
  for (const char* profile : {"", "strip = true", "splitDebug = true"}) {
    build(profile);
    EXPECT_EQ(answer("kept"), "linked");
    EXPECT_EQ(answer("folded_in"), "inlined");
    EXPECT_EQ(first_answer("folded_in")["inlinedInto/0"], "main");
    EXPECT_EQ(answer("unused"), "dropped");
    EXPECT_EQ(answer("switched_off"), "never-compiled");
    EXPECT_EQ(answer("dissolved"), "cannot-tell");
  }
  for (const auto& [name, status] :
       {std::pair("kept", 0), {"folded_in", 0}, {"unused", 1}, {"switched_off", 1}, {"dissolved", 3}})
    EXPECT_EQ(ask(name).status, status) << name;
}

TEST_P(Functions, OptimisedCodeWithoutDebugDataProvesNoAbsence) {
  build("debugInfo = false");
  EXPECT_EQ(answer("kept"), "linked");
  EXPECT_EQ(answer("folded_in"), "cannot-tell");
  EXPECT_TRUE(contains(first_answer("folded_in")["reasons/1"], "without DWARF"));
}

TEST_P(Functions, ASourceThatChangedProvesNoAbsence) {
  build();
  project_.write("main.c", "int main(void) { return 0; }\n");
  EXPECT_EQ(answer("dissolved"), "cannot-tell");
}

TEST_P(Functions, CodeFromLinkTimeOptimisationIsNeverTheRootPackages) {
  build("lto = true");
  EXPECT_EQ(first_answer("kept")["origin"], "dep");
  EXPECT_EQ(answer("unused"), "dropped");
  EXPECT_EQ(answer("folded_in"), "inlined");
  const Record audit = document_of(project_, {"audit", "--release"});
  size_t of_link = 0;
  for (const Record& object : items(audit, "objects")) {
    const std::string kind = item_at(audit, "origins", object["origin"])["kind"];
    if (kind == "link") of_link += std::stoul(object["bytes"]);
    if (kind == "package") {
      EXPECT_EQ(object["bytes"], "0") << object["path"];
    }
  }
  EXPECT_GT(of_link, 0);
}

TEST_P(Functions, ACxxFunctionIsFoundWithoutItsScope) {
  project_.manifest("[bin.app]\nsources = ['a.cc']\n");
  project_.write("a.cc", R"(#include <cstdio>
namespace geo {
namespace { int hidden(int n) { return std::printf("%d", n); } }
struct Box { int area(int n) const { return std::printf("%x", n); } };
}
int main(int count, char**) { return geo::hidden(count) + geo::Box().area(count); }
)");
  must(project_.build({"--release"}));
  for (const char* name : {"hidden", "geo::hidden", "area", "Box::area", "geo::Box::area"})
    EXPECT_EQ(answer(name), "inlined") << name;
}

TEST_P(Functions, NoSpellingOfALinkedFunctionIsAbsent) {
  project_.manifest("[bin.app]\nsources = ['a.cc']\n");
  project_.write("a.cc", R"(#include <cstdio>
namespace { int hid(int n) { return std::printf("%d", n); } }
static int inner(int n) { return std::printf("%o", n); }
struct Db {
  ~Db() { std::puts("end"); }
  int operator()(int n) { return std::printf("%x", n); }
  int connect(int n) { return std::printf("%u", n); }
};
int outer(int n) { return hid(n) + inner(n); }
int main(int count, char**) { Db db; return outer(count) + db(count) + db.connect(count); }
)");
  for (const char* profile : {"debug", "release"}) {
    must(project_.build({"--profile", profile}));
    for (const char* name : {"hid", "Db::~Db", "Db::operator()", "::outer", "_ZL5inneri", "connect"})
      EXPECT_EQ(project_.tenon({"audit", "--profile", profile, "--symbol", name}).status, 0)
          << name << profile;
  }
}

TEST_P(Functions, AStaticFunctionIsNotGivenToAGlobalOfItsName) {
  project_.write(
      "main.c",
      "#include <stdio.h>\n__attribute__((noinline)) static int unused(int n) { return printf(\"%d\", n); }\n"
      "int main(int n, char** w) { return unused(n) + !w; }\n");
  build("lto = true");
  EXPECT_EQ(answer("unused"), "linked");
  EXPECT_NE(first_answer("unused")["origin"], "dep");
}

TEST_P(Functions, WhatLeftNoNameIsNotCalledAbsent) {
  project_.write("f.h", "int puts(const char*);\ninline int twice(void) { return puts(\"a\"); }\n");
  project_.write("f.c", "#include \"f.h\"\nextern int twice(void);\n");
  project_.write("main.c",
                 "#include \"f.h\"\nstatic const int gain = 3;\n"
                 "int main(int n, char** w) { return twice() + n * gain + !w; }\n");
  build("debugInfo = false");
  EXPECT_EQ(answer("twice"), "cannot-tell");
  build();
  EXPECT_EQ(answer("gain"), "cannot-tell");
}

constexpr const char* one_section_each =
    "linkFlags = ['-Wl,--gc-sections']\n[profile.release]\nflags = ['-ffunction-sections', "
    "'-fdata-sections']\n";

TEST_P(Functions, AGlobalThatLinkedCodeDissolvedIsNotCalledDropped) {
  project_.write("api.h", "#define API(type, name) type name(int)\nint unused(int);\nAPI(int, old_style);\n");
  project_.write("lib.c", R"(#include <stdio.h>
#include "api.h"
#define CHECK(n) by_macro(n)
#define WRAP(name, function) int name(int n) { return function(n) + 2; }
#define serve lib_serve
const int limit = 3;
int allowed(int n) { (void)n; return 1; }
int by_macro(int n) { (void)n; return 1; }
int by_static(int n) { (void)n; return 1; }
int wrapped(int n) { (void)n; return 1; }
static int between(int n) { return by_static(n); }
WRAP(wrapper, wrapped)
int only_for_unused(int n) { return n * 7; }
int old_style(n) int n; { return only_for_unused(n); }
int (*const unused_table[])(int) = {old_style};
__attribute__((noinline)) int unused(int n) { return only_for_unused(n) + 1; }
__attribute__((noinline)) int serve(int n) {
  return allowed(n) && CHECK(n) && between(n) ? printf("%d", n * limit) : 0;
}
)");
  project_.write("main.c",
                 "int lib_serve(int), wrapper(int);\n"
                 "int main(int n, char** w) { return lib_serve(n) + wrapper(n) + !w; }\n");
  for (const char* profile : {"", "lto = true"}) {
    project_.manifest(std::string("[bin.app]\nsources = ['*.c']\n") + one_section_each + profile);
    must(project_.build({"--release"}));
    for (const char* name : {"allowed", "by_macro", "by_static", "wrapped", "limit"})
      EXPECT_NE(ask(name).status, 1) << name << profile;
    EXPECT_TRUE(contains(first_answer("allowed")["reasons/0"], "dissolved"));
    for (const char* name : {"unused", "only_for_unused", "old_style", "unused_table"})
      EXPECT_EQ(answer(name), "dropped") << name << profile;
  }
  project_.write("lib.c", "");
  EXPECT_EQ(answer("allowed"), "cannot-tell");
}

TEST_P(Functions, CxxThatLinkedCodeDissolvedIsNotCalledDropped) {
  project_.manifest(std::string("[bin.app]\nsources = ['a.cc']\n") + one_section_each);
  project_.write("a.cc", R"(#include <mutex>
namespace db {
struct Table {
  Table();
  ~Table();
  void lock();
  void unlock();
  int operator+(int) const;
  int vacuum() const;
};
Table::Table() {}
Table::~Table() {}
void Table::lock() {}
void Table::unlock() {}
int Table::operator+(int) const { return 0; }
int compact() { return 4; }
int Table::vacuum() const { return compact(); }
int at_start() { return 0; }
static int started = at_start();
}
int main() { db::Table table; std::lock_guard<db::Table> guard(table); return table + db::started; }
)");
  must(project_.build({"--release"}));
  for (const char* name :
       {"db::Table::Table", "db::Table::~Table", "db::Table::lock", "db::Table::operator+", "db::at_start"})
    EXPECT_NE(ask(name).status, 1) << name;
  for (const char* name : {"db::Table::vacuum", "db::compact"}) EXPECT_EQ(answer(name), "dropped") << name;
}

TEST_P(Functions, NoWayOfNamingACFunctionHidesItsUse) {
  project_.manifest(std::string("[bin.app]\nsources = ['main.c']\n") + one_section_each);
  project_.write("table.def", "X(in_table)\n");
  project_.write("body.inc", "n += in_body();\n");
  project_.write("main.c", R"(#define UNUSED __attribute__((unused))
#define NAME variant
#define X(name) name,
typedef int (*Function)(void);
int in_table(void) { return 0; }
int in_body(void) { return 0; }
int in_struct(void) { return 0; }
int first(void) { return 0; }
int second(void) { return 0; }
int in_variant(void) { return 0; }
int in_alias(void) { return 0; }
int get(void) { return 5; }
static const Function table[] = {
#include "table.def"
};
static const struct { Function run; } hooks UNUSED = {in_struct};
static const Function one = first, two = second;
static int NAME(void) { return in_variant(); }
int real(void) { return in_alias(); }
int other(void) __attribute__((alias("real")));
int main(int n, char** w) {
#include "body.inc"
  return n + !w + table[0]() + hooks.run() + one() + two() + variant() + other();
}
)");
  must(project_.build({"--release"}));
  for (const char* name : {"in_table", "in_body", "in_struct", "second", "variant", "in_variant", "in_alias"})
    EXPECT_NE(ask(name).status, 1) << name;
  EXPECT_EQ(answer("get"), "dropped");
}

TEST_P(Functions, NoShapeOfAClassHidesAUse) {
  project_.manifest(std::string("[bin.app]\nsources = ['a.cc']\n") + one_section_each);
  project_.write("a.cc", R"(#define API __attribute__((visibility("default")))
bool licensed() { return true; }
int on_close() { return 0; }
bool allow() { return true; }
class API Base { public: Base(); ~Base(); int fd, retries; };
Base::Base() : fd{1}, retries(3) { if (!licensed()) fd = -1; }
Base::~Base() { on_close(); }
template <bool (*F)()> struct Runner { bool run() { return F(); } };
struct Derived : Base, Runner<allow> {};
int helper(int n) { return n * 3; }
int parse_operator(int n, int k = 2) { return helper(n) + k; }
int main() { Derived derived; return derived.run() + derived.fd; }
)");
  must(project_.build({"--release"}));
  for (const char* name : {"licensed", "on_close", "allow", "Base::Base"})
    EXPECT_NE(ask(name).status, 1) << name;
  for (const char* name : {"parse_operator", "helper"}) EXPECT_EQ(answer(name), "dropped") << name;
}

TEST_P(Functions, BlocksThatDependOnAConditionHideNoUse) {
  project_.manifest(std::string("[bin.app]\nsources = ['main.c']\n") + one_section_each);
  project_.write("main.c", R"(int allowed(void) { return 1; }
int unused(int n) {
#ifdef OTHER
  if (n) {
#else
  if (!n) {
#endif
    return 1;
  }
  return 2;
}
int main(void) { return allowed(); }
)");
  must(project_.build({"--release"}));
  EXPECT_NE(ask("allowed").status, 1);
}

TEST_P(Functions, StaticsThatTheLinkerDiscardedAreNotCalledDropped) {
  project_.manifest("[bin.app]\nsources = ['main.c']\nlinkFlags = ['-Wl,-x']\n");
  project_.write("main.c",
                 "__attribute__((noinline)) static int own(int n) { return n * 9; }\n"
                 "int main(int n, char** w) { return own(n) + !w; }\n");
  must(project_.build({"--release"}));
  EXPECT_NE(ask("own").status, 1);
}

TEST_P(Functions, CodeInASharedLibraryOfTheBuildIsNotCalledAbsent) {
  project_.manifest(
      "[lib.part]\nsources = ['part.c']\nshared = true\n[bin.app]\nsources = ['main.c']\nuses = ['part']\n");
  project_.write("part.c", "int deep(void) { return 1; }\nint part(void) { return deep(); }\n");
  project_.write("main.c", program_printing("part()", "int part(void);"));
  must(project_.build());
  const Result result = project_.tenon({"audit", "app", "--symbol", "deep"});
  EXPECT_EQ(result.status, 3);
  EXPECT_TRUE(contains(result.out, "libpart.so"));
}

INSTANTIATE_TEST_SUITE_P(, Functions, testing::Values("zig", "host"), parameter_name);

TEST(Inlining, IsSeenForWindowsAndWasi) {
  Project project;
  project.use_toolchain("zig");
  project.write("main.c",
                "#include <stdio.h>\nstatic int say(int n) { return printf(\"%d\", n); }\nint main(int n, "
                "char** w) { return say(n) + !w; }\n");
  for (const char* target : {windows, wasi}) {
    must(project.build({"--release", "--target", target}));
    EXPECT_TRUE(
        contains(printed(project.tenon({"audit", "--release", "--target", target, "--symbol", "say"})),
                 "say is inlined into"));
  }
}

TEST(Maps, MoldsIsRead) {
  need_program("mold");
  Project project;
  project.extend_manifest("linkFlags = ['-fuse-ld=mold']\n");
  must(project.build());
  const Record audit = document_of(project, {"audit"});
  EXPECT_TRUE(items(audit, "notes").empty());
  EXPECT_GT(std::stoul(object_of(audit, "main.c")["bytes"]), 0);
  EXPECT_TRUE(contains(printed(project.tenon({"audit", "--symbol", "main"})), "defined in main.c"));
}

TEST(Maps, CodeIsToldFromDebugData) {
  Project project;
  must(project.build());
  const Record audit = document_of(project, {"audit"});
  for (const auto& [name, kind] : {std::pair(".text", "code"),
                                   {".rodata", "data"},
                                   {".bss", "zeros"},
                                   {".debug_info", "debug"},
                                   {".symtab", "other"}})
    EXPECT_EQ(item_with(audit, "sections", "name", name)["kind"], kind);
  EXPECT_TRUE(contains(line_with(printed(project.tenon({"audit"})), "In all:"), "of debug data"));
}

}  // namespace
}  // namespace tenon::test
