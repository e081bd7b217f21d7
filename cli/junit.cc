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

std::string element(std::string_view name, std::string_view type, std::string_view message,
                    const std::string& inner = {}) {
  return fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", name, type,
                     escaped(excerpt(message)), inner);
}

std::string system_out(const std::string& output) {
  return "<system-out>" + escaped(output) + "</system-out>";
}

// The `testcase` elements of one suite, and their counts.
class Body {
 public:
  void add_unreached(const std::string& group, const std::string& name, const std::string& errors,
                     bool is_interrupted) {
    ++errors_;
    add(group, name, 0,
        element("error", is_interrupted ? "interrupted" : "build",
                is_interrupted ? "Tenon was interrupted before it ran" : "the build stopped before it ran",
                escaped(excerpt(errors))));
  }

  // A test has an element of its own beside those of its cases, since it can fail outside any of them.
  void add_test(const std::string& group, const Tested& test, const std::string& message, double seconds) {
    std::string inner;
    if (test.cached) inner += cached;
    if (test.verdict == Verdict::Skipped) {
      inner += skipped(test.skip_reason());
    } else if (test.verdict == Verdict::Interrupted) {
      ++errors_;
      inner += element("error", name_of(test.verdict), message);
    } else if (!is_good(test.verdict)) {
      inner += failure(name_of(test.verdict), message, "");
    }
    // As Maven's Surefire writes them.
    for (const Tested::Attempt& attempt : test.failed_attempts) {
      inner += element(is_good(test.verdict) ? "flakyFailure" : "rerunFailure", "failed", attempt.message,
                       system_out(attempt.output));
    }
    if (!test.output.empty()) inner += "      " + system_out(test.output) + "\n";
    add(group, test.name.name, seconds, inner);
    seconds_ += seconds;
    for (const actions::TestCase& each : test.cases)
      add_case(group + "." + test.name.name, each, test.cached);
  }

  std::string suite(const std::string& name) const {
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" "
        "time=\"{:.3f}\">\n{}  </testsuite>\n",
        escaped(name), tests_, failures_, errors_, skipped_, seconds_, text_);
  }

  bool has_errors() const { return errors_ > 0; }

 private:
  static constexpr std::string_view cached =
      "      <properties><property name=\"cached\" value=\"true\"/></properties>\n";

  void add_case(const std::string& group, const actions::TestCase& test, bool is_cached) {
    std::string inner(is_cached ? cached : "");
    if (test.outcome == actions::TestCase::Outcome::Skipped) inner += skipped(test.message);
    if (test.outcome == actions::TestCase::Outcome::Failed)
      inner += failure("failed", test.message, test.details);
    add(test.suite.empty() ? group : group + "." + test.suite, test.name, test.seconds, inner);
  }

  std::string skipped(std::string_view reason) {
    ++skipped_;
    return fmt::format("      <skipped message=\"{}\"/>\n", escaped(excerpt(reason)));
  }

  std::string failure(std::string_view type, std::string_view message, std::string_view details) {
    ++failures_;
    return element("failure", type, message, escaped(excerpt(details)));
  }

  void add(const std::string& group, const std::string& name, double seconds, const std::string& inner) {
    ++tests_;
    text_ += fmt::format("    <testcase name=\"{}\" classname=\"{}\" time=\"{:.3f}\">\n{}    </testcase>\n",
                         escaped(name), escaped(group), seconds, inner);
  }

  std::string text_;
  size_t tests_ = 0;
  size_t failures_ = 0;
  size_t errors_ = 0;
  size_t skipped_ = 0;
  double seconds_ = 0;
};

}  // namespace

void Junit::expect(const actions::TestName& test) {
  if (is_wanted()) suites_.back().tests.try_emplace(test);
}

void Junit::started(const actions::TestName& test) {
  if (is_wanted()) suites_.back().tests[test].began = Clock::now();
}

void Junit::ended(const Tested& test) {
  if (!is_wanted()) return;
  Entry& entry = suites_.back().tests[test.name];
  entry.ended = test;
  entry.ended->output = excerpt(test.output);
  for (Tested::Attempt& attempt : entry.ended->failed_attempts) attempt.output = excerpt(attempt.output);
  if (entry.began) entry.seconds = std::chrono::duration<double>(Clock::now() - *entry.began).count();
  if (!is_good(test.verdict)) unexplained_ = &entry;
}

void Junit::error(const base::Diagnostic& diagnostic, std::string_view output) {
  if (!is_wanted()) return;
  if (Entry* failed = std::exchange(unexplained_, nullptr)) {
    failed->message = diagnostic.message;
    return;
  }
  suites_.back().errors += fmt::format("{}error[{}]: {}\n", output, diagnostic.code, diagnostic.message);
}

void Junit::interrupted() {
  if (is_wanted()) suites_.back().is_interrupted = true;
}

std::string Junit::xml_of(const Suite& suite) const {
  Body body;
  for (const auto& [test, entry] : suite.tests) {
    // Servers tell tests apart by class and name alone.
    const std::string group = suites_.size() > 1 ? test.package + "." + suite.name : test.package;
    if (entry.ended) {
      body.add_test(group, *entry.ended, entry.message, entry.seconds);
    } else {
      body.add_unreached(group, test.name, suite.errors, suite.is_interrupted);
    }
  }
  // No test has such a name. Without it, a build that failed early would look like a clean run.
  if ((!suite.errors.empty() || suite.is_interrupted) && !body.has_errors())
    body.add_unreached(suite.name, "(build)", suite.errors, suite.is_interrupted);
  return body.suite(suite.name);
}

std::string Junit::xml() const {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Suite& suite : suites_) text += xml_of(suite);
  return text + "</testsuites>\n";
}

}  // namespace cli
