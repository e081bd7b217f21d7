#include "base/glob.h"

#include <gtest/gtest.h>

#include <random>
#include <regex>
#include <string>

namespace base {
namespace {

TEST(Glob, StarStaysWithinAFolderAndDoubleStarCrossesAnyNumber) {
  EXPECT_TRUE(path_matches("src/*.c", "src/a.c"));
  EXPECT_FALSE(path_matches("src/*.c", "src/deep/a.c"));
  EXPECT_TRUE(path_matches("src/**/*.c", "src/a.c"));
  EXPECT_TRUE(path_matches("src/**/*.c", "src/very/deep/a.c"));
}

TEST(Glob, QuestionMarkTakesOneCharacterHoweverManyBytes) {
  EXPECT_TRUE(name_matches("?.c", "é.c"));
  EXPECT_FALSE(name_matches("??.c", "é.c"));
}

TEST(Glob, NamesMatchAsTheEqualRegularExpressionDoes) {
  std::mt19937 random(1);
  const auto word = [&](std::string_view letters) {
    std::string text(random() % 7 + 1, ' ');
    for (char& c : text) c = letters[random() % letters.size()];
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    const std::string pattern = word("ab*?");
    const std::string name = word("ab");
    std::string expression;
    for (const char c : pattern) expression += c == '*' ? ".*" : c == '?' ? "." : std::string(1, c);
    ASSERT_EQ(name_matches(pattern, name), std::regex_match(name, std::regex(expression)))
        << pattern << " on " << name;
  }
}

}  // namespace
}  // namespace base
