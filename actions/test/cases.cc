#include "actions/test/cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/text.h"

namespace actions {
namespace {

using Outcome = TestCase::Outcome;
using pugi::xml_node;

// The name of the run tells a report of Catch2 2, which is all that the program says, from one of Catch2 3.
constexpr std::string_view catch2_run_name = "tenon-cases";

// Whether it is an option of Catch2 2 or doctest that chooses what the program prints, or where.
bool is_about_output(std::string_view argument) {
  constexpr std::string_view options[] = {
      "",          "?",  "c",       "count", "d",   "duration", "durations", "h",
      "help",      "l",  "lr",      "ltc",   "lts", "m",        "n",         "name",
      "no-run",    "nr", "o",       "out",   "q",   "quiet",    "r",         "reporter",
      "reporters", "s",  "success", "t",     "v",   "version",  "minimal"};
  if (!argument.starts_with('-')) return false;
  argument.remove_prefix(std::min(argument.find_first_not_of('-'), argument.size()));
  if (argument.starts_with("dt-")) argument.remove_prefix(3);
  argument = argument.substr(0, argument.find_first_of("=:"));
  return argument.starts_with("list") || std::ranges::count(options, argument) > 0;
}

// As whole lines, without the blank space that a writer of XML puts around it.
std::string lines_of(xml_node node) {
  constexpr std::string_view blank = " \t\r\n";
  const std::string_view text = node.text().get();
  const size_t start = text.find_first_not_of(blank);
  if (start == std::string_view::npos) return {};
  return std::string(text.substr(start, text.find_last_not_of(blank) + 1 - start)) + "\n";
}

std::string first_line(std::string_view text) { return std::string(base::pop_line(text)); }

std::string heading(const TestCase& test) {
  return fmt::format("{} {}\n", test.outcome == Outcome::Failed ? "FAILED:" : "In", test.name);
}

// Catch2 puts the run's name before a class, and has "global" for none.
std::string suite_of(xml_node test) {
  std::string suite = test.attribute("classname").value();
  const std::string run = test.parent().attribute("name").value() + std::string(".");
  if (!suite.starts_with(run)) return suite;
  return suite == run + "global" ? "" : suite.substr(run.size());
}

TestCase read_junit_case(xml_node node) {
  TestCase test{.suite = suite_of(node),
                .name = node.attribute("name").value(),
                .seconds = node.attribute("time").as_double()};
  if (node.attribute("status").value() == std::string_view("notrun")) test.outcome = Outcome::Skipped;
  for (const xml_node child : node.children()) {
    const std::string_view name = child.name();
    const bool fails = name == "failure" || name == "error";
    if (!fails && name != "skipped") continue;
    const std::string message = child.attribute("message").value();
    if (test.outcome != Outcome::Failed) {
      test.outcome = fails ? Outcome::Failed : Outcome::Skipped;
      // Catch2 gives the reason for a skip on the line after that word.
      test.message =
          message.empty() ? first_line(base::replace_all(lines_of(child), "SKIPPED\n", "")) : message;
    }
    // Catch2 2 has both for a case that is allowed to fail.
    if (fails && base::contains(node.child("skipped").attribute("message").value(), "!mayfail"))
      test.outcome = Outcome::Skipped;
    test.details += lines_of(child);
  }
  return test;
}

Cases read_junit(const pugi::xml_document& document) {
  Cases cases;
  for (const pugi::xpath_node& found : document.select_nodes("//testsuite")) {
    const xml_node suite = found.node();
    const bool is_all = suite.attribute("name").value() == catch2_run_name;
    if (is_all) cases.log += lines_of(suite.child("system-out")) + lines_of(suite.child("system-err"));
    for (const xml_node node : suite.children("testcase")) {
      // A case without a time was only listed.
      if (node.attribute("time").empty()) continue;
      const TestCase& test = cases.all.emplace_back(read_junit_case(node));
      if (is_all && test.outcome == Outcome::Failed) cases.log += heading(test) + test.details;
    }
  }
  return cases;
}

// A failed assertion, a message or an exception.
std::string doctest_remark(xml_node node) {
  const std::string_view name = node.name();
  if (name == "Exception")
    return (node.attribute("crash").as_bool() ? "crashed: " : "threw: ") + lines_of(node);
  std::string text = fmt::format("{}:{}: {}", node.attribute("filename").value(),
                                 node.attribute("line").value(), node.attribute("type").value());
  text += name == "Message" ? ": " + lines_of(node.child("Text"))
                            : "( " + first_line(lines_of(node.child("Original"))) + " ) failed\n";
  constexpr std::pair<const char*, const char*> parts[] = {{"Expanded", "values"},
                                                           {"Exception", "threw"},
                                                           {"ExpectedException", "expected"},
                                                           {"ExpectedExceptionString", "expected"},
                                                           {"Info", "logged"}};
  for (const auto& [element, word] : parts) {
    for (const xml_node part : node.children(element)) text += fmt::format("  {}: {}", word, lines_of(part));
  }
  return text;
}

TestCase read_doctest_case(xml_node node) {
  const xml_node end = node.child("OverallResultsAsserts");
  TestCase test{.suite = node.parent().attribute("name").value(),
                .name = node.attribute("name").value(),
                .seconds = end.attribute("duration").as_double()};
  if (node.attribute("skipped").as_bool()) {
    test.outcome = Outcome::Skipped;
    return test;
  }
  for (const pugi::xpath_node& found :
       node.select_nodes(".//Expression | .//Message | .//Exception[not(parent::Expression)]")) {
    const std::string remark = doctest_remark(found.node());
    const std::string_view type = found.node().attribute("type").value();
    if (test.message.empty() && !type.starts_with("WARN")) test.message = first_line(remark);
    test.details += remark;
    if (const pugi::xml_attribute subcase = found.node().parent().attribute("name");
        found.node().parent() != node)
      test.details += fmt::format("  subcase: {}\n", subcase.value());
  }
  if (end.empty()) test.details += "it did not come to its end\n";
  // Releases before 2.4.7 only count the assertions.
  const bool has_no_fault = end.attribute("failures").as_int() == 0 && node.child("Exception").empty();
  if (end.empty() || !end.attribute("test_case_success").as_bool(has_no_fault))
    test.outcome = Outcome::Failed;
  if (test.message.empty()) test.message = first_line(test.details);
  return test;
}

// Its own format, since its JUnit report leaves out FAIL and MESSAGE, and is written only at the end.
Cases read_doctest(xml_node root) {
  Cases cases;
  for (const xml_node suite : root.children("TestSuite")) {
    for (const xml_node node : suite.children("TestCase")) {
      const TestCase& test = cases.all.emplace_back(read_doctest_case(node));
      if (test.outcome == Outcome::Failed || !test.details.empty()) cases.log += heading(test) + test.details;
    }
  }
  return cases;
}

}  // namespace

// Those that cost only variables come first, for a program that holds several marks.
std::vector<engine::ReportRequest> case_requests(const std::vector<std::string>& arguments,
                                                 const std::string& file, bool names_own_file) {
  std::vector<engine::ReportRequest> requests;
  if (!names_own_file) {
    // Both follow Bazel's convention, but Catch2 only if it is told that this is Bazel. A program that has
    // them as shared libraries of this machine holds only their names.
    const std::string variable = "XML_OUTPUT_FILE=" + file;
    // Catch2 warns if it is told nothing of shards, and ignores shards whose file it cannot write.
    const std::vector<std::string> for_catch2{variable, "BAZEL_TEST=1", "TEST_SHARD_INDEX=0",
                                              "TEST_TOTAL_SHARDS=1", "TEST_SHARD_STATUS_FILE=/dev/null/none"};
    for (const char* mark : {" is a Catch2 v", "libCatch2.so"})
      requests.push_back({.mark = mark, .environment = for_catch2, .diverts_log = true});
    for (const char* mark : {"XML_OUTPUT_FILE", "libgtest.so"})
      requests.push_back({.mark = mark, .environment = {variable}});
  }
  if (std::ranges::any_of(arguments, is_about_output)) return requests;
  requests.push_back(
      {.mark = " is a Catch v",
       .arguments = {"--reporter", "junit", "--out", file, "--name", std::string(catch2_run_name)},
       .diverts_log = true});
  requests.push_back({.mark = "doctest version is",
                      .arguments = {"--dt-reporters=xml", "--dt-out=" + file, "--dt-duration=true"},
                      .diverts_log = true});
  return requests;
}

Cases read_cases(std::string_view report) {
  if (report.empty()) return {};
  // After a fault the document holds all that came before it.
  pugi::xml_document document;
  document.load_buffer(report.data(), report.size(), pugi::parse_default, pugi::encoding_utf8);
  const xml_node doctest = document.child("doctest");
  return doctest.empty() ? read_junit(document) : read_doctest(doctest);
}

}  // namespace actions
