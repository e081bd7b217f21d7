// The outcomes of tests in JUnit's XML, for CI servers. It is well formed whatever a test prints.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "cli/tested.h"

namespace cli {

class Junit {
 public:
  // One for each target. All that follows belongs to it; before the first, nothing is kept.
  void begin_suite(std::string name) { suites_.push_back({std::move(name)}); }
  bool is_wanted() const { return !suites_.empty(); }
  // A test that is expected and never ends is an error.
  void expect(const actions::TestName& test);
  void started(const actions::TestName& test);
  void ended(const Tested& test);
  void error(const base::Diagnostic& diagnostic, std::string_view output);
  void interrupted();

  std::string xml() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::optional<Tested> ended;
    std::string message;
    std::optional<Clock::time_point> began;
    double seconds = 0;
  };

  struct Suite {
    std::string name;
    std::map<actions::TestName, Entry> tests;
    std::string errors;  // of anything but a test
    bool is_interrupted = false;
  };

  std::string xml_of(const Suite& suite) const;

  std::vector<Suite> suites_;
  Entry* unexplained_ = nullptr;  // it has failed, and the next error says how
};

}  // namespace cli
