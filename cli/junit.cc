#include "cli/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "base/text.h"

namespace cli {
namespace {

// Whether it is UTF-8, for a character that XML 1.0 allows.
bool is_xml_character(std::string_view bytes) {
  constexpr char32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<unsigned char>(bytes.front());
  if (bytes.size() == 1) return (first >= ' ' && first < 0x80) || first == '\n' || first == '\t';
  if (bytes.size() > 4 || std::countl_one(first) != std::ssize(bytes)) return false;
  char32_t code = first & (0x7fU >> bytes.size());
  for (const unsigned char byte : bytes.substr(1)) code = code << 6U | (byte & 0x3fU);
  return code >= least[bytes.size()] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) &&
         code != 0xfffe && code != 0xffff;
}

// For text and for attributes.
std::string escaped(std::string_view text) {
  std::string xml;
  while (!text.empty()) {
    std::string_view point = text.substr(0, 1);
    if (static_cast<unsigned char>(point.front()) < 0x80) {
      text.remove_prefix(1);
    } else {
      point = base::pop_code_point(text);
    }
    if (point.find_first_of("<>&\"\r") == 0) {
      xml += fmt::format("&#{};", static_cast<int>(point.front()));
    } else {
      xml += is_xml_character(point) ? point : "\uFFFD";
    }
  }
  return xml;
}

// Parsers refuse a text of more than a few megabytes.
std::string excerpt(std::string_view output) {
  constexpr size_t half = size_t{512} << 10;
  std::string text = base::without_colour(output);
  if (text.size() > 2 * half) text.replace(half, text.size() - 2 * half, "\n[output left out]\n");
  return text;
}

}  // namespace

void Junit::expect(const std::string& test) {
  if (!suites_.empty()) suites_.back().cases.try_emplace(test);
}

void Junit::started(const std::string& test) {
  if (!suites_.empty()) suites_.back().cases[test].began = Clock::now();
}

void Junit::ended(const std::string& test, std::string_view outcome, bool cached, std::string_view output) {
  if (suites_.empty()) return;
  Case& ended = suites_.back().cases[test];
  ended.outcome = outcome;
  ended.cached = cached;
  ended.output = excerpt(output);
  if (ended.began) ended.seconds = std::chrono::duration<double>(Clock::now() - *ended.began).count();
  if (outcome != "passed") unexplained_ = &ended;
}

void Junit::error(const base::Diagnostic& diagnostic, std::string_view output) {
  if (suites_.empty()) return;
  if (Case* failed = std::exchange(unexplained_, nullptr)) {
    failed->message = diagnostic.message;
    return;
  }
  suites_.back().errors += fmt::format("{}error[{}]: {}\n", output, diagnostic.code, diagnostic.message);
}

std::string Junit::xml_of(const Suite& suite) {
  std::map<std::string, Case> cases = suite.cases;
  const auto never_ended = [](const auto& named) { return named.second.outcome.empty(); };
  // No test has such a name. Without it, a build that failed early would look like a clean run.
  if (!suite.errors.empty() && std::ranges::none_of(cases, never_ended)) cases["(build)"];
  const std::string name = escaped(suite.name);
  std::string body;
  size_t failures = 0;
  double seconds = 0;
  for (const auto& [test, each] : cases) {
    body += fmt::format("    <testcase name=\"{}\" classname=\"{}\" time=\"{:.3f}\">\n", escaped(test), name,
                        each.seconds);
    if (each.cached) body += "      <properties><property name=\"cached\" value=\"true\"/></properties>\n";
    if (each.outcome.empty()) {
      body +=
          fmt::format("      <error type=\"build\" message=\"the build stopped before it ran\">{}</error>\n",
                      escaped(excerpt(suite.errors)));
    } else if (each.outcome != "passed") {
      body +=
          fmt::format("      <failure type=\"{}\" message=\"{}\"/>\n", each.outcome, escaped(each.message));
      ++failures;
    }
    if (!each.output.empty())
      body += fmt::format("      <system-out>{}</system-out>\n", escaped(each.output));
    body += "    </testcase>\n";
    seconds += each.seconds;
  }
  return fmt::format(
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\">\n{}  "
      "</testsuite>\n",
      name, cases.size(), failures, std::ranges::count_if(cases, never_ended), seconds, body);
}

std::string Junit::xml() const {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Suite& suite : suites_) text += xml_of(suite);
  return text + "</testsuites>\n";
}

}  // namespace cli
