// The model's project on disk, changed at random and held against builds from nothing.
//
// $TENON_SOAK_SEED chooses the first trial of each test, and $TENON_SOAK_STEPS how many steps all of its
// trials take together. A seed decides what is done, but not at which point of a running build it lands.

#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "soak/model.h"
#include "support/project.h"

namespace tenon::test {

// A long run is many short trials, so that one which fails can be repeated in seconds.
struct Plan {
  unsigned seed;
  unsigned steps;
  const Model* model;
};

// At least two, of which the odd ones use Landlock and the even ones namespaces.
std::vector<Plan> plans(unsigned default_steps, const Model& model = packages_model());
std::string plan_name(const testing::TestParamInfo<Plan>& info);

class Trial {
 public:
  explicit Trial(const Plan& plan);

  Project& project() { return project_; }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t times) { return below(times) == 0; }
  template <class Item>
  const Item& one_of(const std::vector<Item>& items) {
    return items.at(below(items.size()));
  }

  // Changes to the project, which are saved in any of the ways that editors and version control have.

  void turn_a_knob();
  // To an earlier state, which may differ in many files.
  void go_back();
  // Mostly the latter, since a state that was seen needs no second clean build.
  void change();
  [[nodiscard]] const Choices& choices() const { return choices_; }
  void choose(const Choices& choices);

  // Adds a line to the story that a failure tells.
  void note(const std::string& line) { story_ += "  " + line + "\n"; }

  Command build_command();
  // Sleeps for a random part of the time that a build with work to do takes here.
  void wait_a_moment();

  // Whether a build of the project as it is now ended as one from nothing does: with the same status and
  // messages and, if it succeeded, with the same bytes in out/.
  testing::AssertionResult is_right(const Result& result);
  testing::AssertionResult builds_right();

  // Its message is the story so far.
  [[nodiscard]] testing::AssertionResult failure() const;

 private:
  void save(const std::string& path, const Node& node);

  Plan plan_;
  std::mt19937 random_;
  Project project_;
  Choices choices_;
  Situation situation_;
  std::vector<Choices> history_;
  std::string story_;
  std::chrono::steady_clock::duration busy_time_{};
};

}  // namespace tenon::test
