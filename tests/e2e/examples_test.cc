// Each example builds from its unpatched archive, with each toolchain, and does what the library is for.

#include <gtest/gtest.h>

#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

class Examples : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Examples, testing::Values("host", "zig"), parameter_name);

// The examples name real servers, which no test may ask.
Words from_corpus(Words words = {}) {
  words.insert(words.begin(), {"--offline", "--distdir", need_corpus()});
  return words;
}

void expect_test_to_pass(Project& project, Words words, const std::string& proof) {
  words.emplace_back("-v");
  const Result result = project.test(from_corpus(words));
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.text(), proof));
}

TEST_P(Examples, HelloGreetsAndPassesItsTest) {
  Project project{Example{"hello"}};
  project.use_toolchain(GetParam());
  EXPECT_TRUE(contains(project.run().out, "Hello"));
  EXPECT_EQ(project.test_report().tests(), Words{"greeting passed"});
}

TEST_P(Examples, LuaRunsWhatLuacCompiled) {
  Project project{Example{"lua"}};
  project.use_toolchain(GetParam());
  EXPECT_TRUE(project.run(from_corpus({"lua", "--", "-v"})).out.starts_with("Lua 5.4.4"));
  project.write("answer.lua", "print(math.floor(math.sqrt(1764)))\n");
  ASSERT_EQ(project.run(from_corpus({"luac", "--", "-o", "answer.luac", "answer.lua"})).status, 0);
  EXPECT_EQ(project.run(from_corpus({"lua", "--", "answer.luac"})).out, "42\n");
}

TEST_P(Examples, ZlibPassesItsExample) {
  Project project{Example{"zlib"}};
  project.use_toolchain(GetParam());
  expect_test_to_pass(project, {"example"}, "inflate with dictionary: hello, hello!");
}

TEST_P(Examples, ZstdUndoesWhatItCompressedOnTwoThreads) {
  Project project{Example{"zstd"}};
  project.use_toolchain(GetParam());
  ASSERT_EQ(project.build().status, 0);
  const Result trip =
      project.execute({"sh", "-c", R"(seq 100000 | "$0" -T2 | "$0" -d)", project.output("zstd")});
  EXPECT_TRUE(same_bytes(trip.out, run({"seq", "100000"}).out));
  EXPECT_EQ(trip.err, "");
}

TEST_P(Examples, LibpngOnZlibPassesItsTest) {
  Project project{Example{"libpng"}};
  project.use_toolchain(GetParam());
  expect_test_to_pass(project, {"pngtest"}, "libpng passes test");
}

TEST_P(Examples, LibuvRunsItsLoop) {
  Project project{Example{"libuv"}};
  project.use_toolchain(GetParam());
  EXPECT_TRUE(contains(project.run({"helloworld"}).out, "Now quitting."));
}

// One test, so that GoogleTest is compiled once for the three.
TEST_P(Examples, GoogleTestPassesItsSampleAndTestsFmt) {
  Project project{Example{"googletest"}};
  project.use_toolchain(GetParam());
  EXPECT_EQ(project.build_report(from_corpus()).only("artifact")["kind"], "library");
  expect_test_to_pass(project, {"-C", "../gtest-main", "sample1"}, "[  PASSED  ] 6 tests.");
  expect_test_to_pass(project, {"-C", "../fmt", "args"}, "[  PASSED  ] 12 tests.");
}

}  // namespace
}  // namespace tenon::test
