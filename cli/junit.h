// The outcomes of tests in JUnit's XML, for CI servers. It is well formed whatever a test prints.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace cli {

class Junit {
 public:
  // One for each target. All that follows belongs to it; before the first, nothing is kept.
  void begin_suite(std::string name) { suites_.push_back({std::move(name)}); }
  // A test that is expected and never ends is an error.
  void expect(const std::string& test);
  void started(const std::string& test);
  void ended(const std::string& test, std::string_view outcome, bool cached, std::string_view output);
  void error(const base::Diagnostic& diagnostic, std::string_view output);

  std::string xml() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Case {
    std::string outcome;
    std::string message;
    std::string output;
    bool cached = false;
    std::optional<Clock::time_point> began;
    double seconds = 0;
  };

  struct Suite {
    std::string name;
    std::map<std::string, Case> cases;
    std::string errors;  // of anything but a test
  };

  static std::string xml_of(const Suite& suite);

  std::vector<Suite> suites_;
  Case* unexplained_ = nullptr;  // it has failed, and the next error says how
};

}  // namespace cli
