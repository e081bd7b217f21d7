// Real headers: one program in each language uses zlib, SQLite, Lua and KissFFT through their modules.

#include "bind/workspace.h"

namespace tenon::test {
namespace {

constexpr std::string_view expected = "zlib 1000 1\nsqlite 42\nlua 1024\nfft 10 -2 2\n";

void bind_libraries(const Workspace& work, const std::string& lang) {
  const Bind libraries[] = {
      {.header = "/usr/include/zlib.h", .module = "zlib_c", .library = "z"},
      {.header = "/usr/include/sqlite3.h", .module = "sqlite_c", .library = "sqlite3"},
      {.header = "/usr/include/lua5.4/lua.h", .module = "lua_c", .library = "lua5.4"},
      {.header = "/usr/include/lua5.4/lauxlib.h", .module = "lauxlib_c", .library = "lua5.4"},
      {.header = "/usr/include/kissfft/kiss_fft.h", .module = "kiss_c", .library = "kissfft-float"},
  };
  for (Bind bind : libraries) {
    need(std::filesystem::exists(bind.header), bind.header);
    bind.lang = lang;
    bind.flags = {"-idirafter", "/usr/include/x86_64-linux-gnu", "-idirafter", "/usr/include"};
    EXPECT_TRUE(lacks(work.bind(bind), "/usr/include"));
  }
}

TEST(BindLibraries, DCompressesQueriesEvaluatesAndTransforms) {
  const Workspace work;
  bind_libraries(work, "d");
  EXPECT_EQ(
      work.run_d(bind_testdata("libraries/main.d"), {"zlib_c.d", "sqlite_c.d", "lua_c.d", "kiss_c.d", "-L-lz",
                                                     "-L-lsqlite3", "-L-llua5.4", "-L-lkissfft-float"}),
      expected);
}

TEST(BindLibraries, PascalCompressesQueriesEvaluatesAndTransforms) {
  const Workspace work;
  bind_libraries(work, "pascal");
  EXPECT_EQ(work.run_pascal(bind_testdata("libraries/main.pas")), expected);
}

TEST(BindLibraries, PythonCompressesQueriesEvaluatesAndTransforms) {
  const Workspace work;
  bind_libraries(work, "python");
  EXPECT_EQ(work.run_python(bind_testdata("libraries/main.py")), expected);
}

}  // namespace
}  // namespace tenon::test
