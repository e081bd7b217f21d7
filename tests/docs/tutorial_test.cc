// Follows docs/tutorial.md as a reader would.
//
// A sample that is introduced as "`FILE`:" is written to that file. In a `console` sample, each line after
// "$ " is run, and must print the lines below it. There "..." stands for any text in a line or, alone, for
// any number of lines. A command must fail if its output shows an error, and otherwise succeed.

#include <gtest/gtest.h>

#include <span>

#include "docs/markdown.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

struct Exchange {
  std::string command;
  std::string output;
};

std::vector<Exchange> exchanges_in(const Sample& sample) {
  std::vector<Exchange> exchanges;
  for (const std::string& line : lines_of(sample.text)) {
    if (line.starts_with("$ ")) {
      exchanges.push_back({.command = line.substr(2), .output = ""});
    } else {
      exchanges.at(exchanges.size() - 1).output += line + "\n";
    }
  }
  return exchanges;
}

// Sizes differ between builds of the toolchain.
Words lines_without_sizes(const std::string& text) {
  return lines_of(replaced(text, R"( *[\d.]+ (B|KiB|MiB)\b)", " SIZE"));
}

bool line_matches(const std::string& shown, const std::string& printed) {
  const std::string literal = replaced(shown, R"([\^$\\.*+?()[\]{}|])", R"(\$&)");
  return !captures(printed, "^(" + replaced(literal, R"((\\\.){3})", ".*") + ")$").empty();
}

bool lines_match(std::span<const std::string> shown, std::span<const std::string> printed) {
  if (shown.empty()) return printed.empty();
  if (shown.front() == "...")
    return lines_match(shown.subspan(1), printed) ||
           (!printed.empty() && lines_match(shown, printed.subspan(1)));
  return !printed.empty() && line_matches(shown.front(), printed.front()) &&
         lines_match(shown.subspan(1), printed.subspan(1));
}

testing::AssertionResult goes_as_shown(Project& project, const Exchange& exchange) {
  if (exchange.command.starts_with("cd ")) {
    project.command().folder = project.path(exchange.command.substr(3));
    return testing::AssertionSuccess();
  }
  const Result result = project.execute({"sh", "-c", "exec 2>&1\n" + exchange.command});
  const bool shows_error = contains(exchange.output, "error[");
  if ((result.status != 0) == shows_error &&
      lines_match(lines_without_sizes(exchange.output), lines_without_sizes(result.out)))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "`" << exchange.command << "` ended with status " << result.status
                                     << " and printed:\n"
                                     << result.out;
}

TEST(Tutorial, EveryCommandPrintsWhatThePageShows) {
  need_program("qemu-aarch64");
  Project project;
  project.use_toolchain("zig");
  project.set_env("TENON_DISTDIR", need_corpus());
  project.set_env("PATH", tenon_program().parent_path().string() + ":/usr/bin:/bin");
  project.command().folder = project.path("../home");

  const Page page = read_page("docs/tutorial.md");
  ASSERT_FALSE(page.samples.empty());
  for (const Sample& sample : page.samples) {
    if (sample.language == "console") {
      for (const Exchange& exchange : exchanges_in(sample))
        ASSERT_TRUE(goes_as_shown(project, exchange)) << sample.place;
    } else {
      ASSERT_NE(sample.file, "") << sample.place << " is neither a `console` sample nor a named file";
      project.write(sample.file, sample.text);
    }
  }
}

}  // namespace
}  // namespace tenon::test
