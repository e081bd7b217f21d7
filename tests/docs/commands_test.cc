// Every `tenon ...` that the manual shows, in a shell sample or between backticks, given to the real parser.

#include <gtest/gtest.h>

#include <algorithm>

#include "docs/markdown.h"
#include "support/project.h"

namespace tenon::test {
namespace {

struct ShellLine {
  std::string place;
  std::string text;
};

std::vector<ShellLine> shell_lines_of(const Page& page) {
  std::vector<ShellLine> lines;
  for (const Sample& sample : page.samples) {
    for (const std::string& line : lines_of(replaced(sample.text, R"(\\\n)", " "))) {
      if (sample.language == "sh") lines.push_back({sample.place, line});
      if (sample.language == "console" && line.starts_with("$ "))
        lines.push_back({sample.place, line.substr(2)});
    }
  }
  for (const Paragraph& paragraph : page.paragraphs) {
    for (const std::string& code : captures(paragraph.text, "`([^`]*)`")) {
      // A synopsis has optional parts, as in `tenon verify [NAME...]`.
      lines.push_back({paragraph.place, replaced(code, R"( \[[^\]]*\])", "")});
    }
  }
  return lines;
}

// The arguments of each call of `tenon` in the line.
std::vector<Words> calls_in(const std::string& line) {
  std::vector<Words> commands(1);
  for (const std::string& word : captures(line, R"(((?:"[^"]*"|'[^']*'|[^\s"'])+))")) {
    if (word.starts_with('#')) break;
    if (word == "|" || word == "&&" || word == "||" || word.starts_with('>')) {
      commands.emplace_back();
    } else if (const bool sets_variable = commands.back().empty() && contains(word, "="); !sets_variable) {
      commands.back().push_back(replaced(word, "[\"']", ""));
    }
  }
  std::vector<Words> calls;
  for (const Words& words : commands) {
    if (words.size() > 1 && words.front() == "tenon") calls.emplace_back(words.begin() + 1, words.end());
  }
  return calls;
}

// Tenon looks for an option with two values only after it has parsed the whole line. So two folders make it
// check the line and stop, and no command of the manual is carried out.
testing::AssertionResult is_accepted(Project& project, Words arguments) {
  // Prose may name a command without the arguments that it requires.
  if (arguments.size() == 1) arguments.emplace_back("--help");
  const bool only_prints_help = arguments.back() == "--help";
  arguments.insert(std::ranges::find(arguments, "--"), {"-C", "one", "-C", "another"});
  const Result result = project.tenon(arguments);
  if (only_prints_help ? result.status == 0 : contains(result.text(), "-C is given twice"))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << result.text();
}

TEST(Manual, EveryCommandLineIsAccepted) {
  Project project;
  int count = 0;
  for (const Page& page : read_manual()) {
    for (const ShellLine& line : shell_lines_of(page)) {
      for (const Words& arguments : calls_in(line.text)) {
        EXPECT_TRUE(is_accepted(project, arguments)) << line.place << ": " << line.text;
        ++count;
      }
    }
  }
  EXPECT_GT(count, 100);
}

TEST(Manual, AWrongCommandLineWouldBeNoticed) {
  Project project;
  for (const char* line :
       {"tenon biuld", "tenon build --relaese", "A=1 tenon add --vendor", "tenon cache trim",
        "true && tenon test --sandbox chroot", "tenon add a --tag v1"}) {
    EXPECT_FALSE(is_accepted(project, calls_in(line).at(0))) << line;
  }
}

}  // namespace
}  // namespace tenon::test
