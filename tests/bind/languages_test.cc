// D, Pascal and Python programs on a library of our own, whose header is awkward for each of them.

#include "bind/workspace.h"

namespace tenon::test {
namespace {

constexpr std::string_view expected = "7 42 5 3 11 6 9 8 awkward 1 2\n";

class BindLanguages : public testing::Test {
 protected:
  BindLanguages() { work.build_library(bind_testdata("awkward.c")); }

  Workspace work{bind_testdata("awkward.h")};
};

TEST_F(BindLanguages, DCallsItAll) {
  work.bind({.lang = "d"});
  EXPECT_EQ(work.run_d(R"(import core.stdc.stdio : printf;
import api;
extern (C) int triple(int x) { return 3 * x; }
extern (C) int main() {
  tagged t;
  t.whole = 5;
  t.last = 6;
  counter = 8;
  printf("%d %d %d %d %d %d %d %d %s %d %d\n", cast(int) swap(point(1, 7)).x, apply(&triple, 14), sum(2, 2, 3),
         renamed(), total(&t), in__(6), in_(), read_counter(), title.ptr, function_(), Function());
  return unwrap(number(4)) - 4;
})",
                       {"api.d", "-L-lapi"}),
            expected);
}

TEST_F(BindLanguages, DModuleCompilesForEachTarget) {
  for (const std::string target : all_targets) {
    work.bind({.lang = "d", .target = target});
    work.run({need_program("ldc2"), "-betterC", "-mtriple=" + target, "-c", "api.d"});
  }
}

TEST_F(BindLanguages, PascalCallsItAll) {
  work.bind({.lang = "pascal"});
  EXPECT_EQ(work.run_pascal(R"({$mode objfpc}
uses ctypes, api;
function triple(x: cint): cint; cdecl; begin Result := 3 * x end;
var t: tagged; p: point; n: number;
begin
  t.anonymous0.whole := 5;
  t.last := 6;
  counter := 8;
  p.x := 1;
  p.y := 7;
  n.whole := 4;
  WriteLn(Round(swap(p).x), ' ', apply(@triple, 14), ' ', sum(2, 2, 3), ' ', renamed(), ' ', total(@t), ' ', &in(6),
          ' ', in_(), ' ', read_counter(), ' ', PAnsiChar(@title), ' ', &function(), ' ', Function_());
  Halt(unwrap(n) - 4);
end.)"),
            expected);
}

TEST_F(BindLanguages, PythonCallsItAll) {
  const std::string module = work.bind({.lang = "python"});
  EXPECT_EQ(work.run_python(R"(import ctypes, api
t = api.tagged(whole=5, last=6)
api.counter.value = 8
assert api.apply(None, 3) == 3
grid = api.large_grid()
grid.cells[3][3] = 2
assert api.large_corner(grid) == 2
print(int(api.swap(api.point(1, 7)).x), api.apply(api.step(lambda x: 3 * x), 14), api.sum(2, 2, 3), api.renamed(),
      api.total(t), api.in__(6), api.in_(), api.read_counter(), ctypes.string_at(api.title).decode(),
      api.function(), api.Function())
)"),
            expected);
  // ctypes would put these in the wrong registers.
  EXPECT_TRUE(contains(left_out(module, "unwrap"), "by value"));
  EXPECT_TRUE(contains(left_out(module, "small_corner"), "by value"));
}

TEST_F(BindLanguages, PythonLoadsOnFirstUseFromBesideOrAbove) {
  work.write("lib/bindings/api.py", work.bind({.lang = "python", .library = "moved"}));
  std::filesystem::remove(work.path() / "api.py");
  EXPECT_EQ(work.run_python(R"(import os, sys
sys.path.insert(0, "lib/bindings")
import api
print(api.point(1, 2).y)
try:
    api.renamed
except OSError as error:
    print("libmoved.so" in str(error))
os.rename("libapi.so", "lib/libmoved.so")
from api import *
print(renamed(), hasattr(api, "never_defined"))
os.rename("lib/libmoved.so", "lib/bindings/libmoved.so")
del sys.modules["api"]
import api
print(api.renamed())
)"),
            "2.0\nTrue\n3 False\n3\n");
}

TEST_F(BindLanguages, WhatHoldsALeftOutRecordGoesWithItAndAPointerStays) {
  for (const char* lang : all_languages) {
    const std::string module = work.bind({.lang = lang});
    EXPECT_TRUE(contains(left_out(module, "struct flags"), "a bit field does not cross"));
    EXPECT_TRUE(contains(left_out(module, "struct holder"), "it needs struct flags"));
    EXPECT_TRUE(contains(left_out(module, "take_holder"), "it needs struct holder"));
    EXPECT_TRUE(contains(work.read("symbols.txt"), "point_at_holder"));
    EXPECT_TRUE(lacks(work.read("symbols.txt"), "take_holder"));
  }
}

}  // namespace
}  // namespace tenon::test
