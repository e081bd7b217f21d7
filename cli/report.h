// What a build has to tell the user, apart from its progress. A build with nothing to do tells it again
// from the state file, so warnings stay until they are mended.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "audit/timeline.h"
#include "cli/console.h"
#include "cli/junit.h"
#include "project/plan.h"

namespace cli {

class Report {
 public:
  Report(Console& console, std::string profile) : console_(console), profile_(std::move(profile)) {}

  // The counts go on; what is encoded starts anew.
  void begin_build();
  // From now on, what tools print when they end well has been said already.
  void begin_repeating() { is_repeating_ = true; }
  // What a step printed although it ended well.
  void tool_output(engine::ActionId step, const std::string& text, bool is_third_party,
                   bool was_said = false);
  void notice(const base::Diagnostic& diagnostic);
  // One that follows from the manifests, and so holds until they change.
  void lasting_notice(const base::Diagnostic& diagnostic);
  void error(const base::Diagnostic& diagnostic, std::string_view output = {});
  void artifact(const project::Artifact& artifact, const engine::Folders& folders);
  // The error of one that failed is to follow.
  void test(engine::ActionId step, const Tested& test, bool shows_output);
  void count_step(engine::Event::Kind how) { ++steps_[how]; }
  // Whether any step has run or come from a cache.
  bool has_done_steps() const {
    return std::ranges::any_of(steps_, [](const auto& counted) { return counted.second > 0; });
  }
  void count_traffic(const remote::RemoteTraffic& more) {
    traffic_ = {traffic_.down + more.down, traffic_.up + more.up};
  }
  void critical_path(audit::CriticalPath path) { critical_path_ = std::move(path); }
  void summarise();

  Junit& junit() { return junit_; }
  const std::vector<project::Artifact>& artifacts() const { return artifacts_; }

  // Nullopt if a build with nothing to do would have more to say than this keeps.
  std::optional<std::string> encode() const;
  void forbid_replay() { can_replay_ = false; }
  // It leaves out what came from the steps that `has_ended_again`.
  void replay(std::string_view encoded, const engine::Folders& folders,
              const std::function<bool(engine::ActionId)>& has_ended_again = nullptr);
  // Whether it has a warning that may name a line of a manifest.
  static bool has_notices(std::string_view encoded) { return base::Reader(encoded).number() > 0; }

 private:
  void explain(const Tested& test);
  std::string tests_summary();

  Console& console_;
  std::string profile_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::vector<std::tuple<engine::ActionId, std::string, bool>> outputs_;
  std::vector<base::Diagnostic> notices_;
  std::vector<project::Artifact> artifacts_;
  std::vector<std::pair<engine::ActionId, std::string>> test_labels_;
  bool can_replay_ = true;
  std::set<std::string> said_;
  bool is_repeating_ = false;
  size_t errors_ = 0;
  size_t warnings_ = 0;
  std::map<engine::Event::Kind, size_t> steps_;
  remote::RemoteTraffic traffic_;
  std::optional<audit::CriticalPath> critical_path_;
  Junit junit_;
  std::map<Verdict, size_t> tests_;
};

}  // namespace cli
