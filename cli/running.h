// The steps that run now. It shows what they stream, by whole lines under their labels, and without a
// terminal it says now and then that they are still there, so that a CI server does not take silence for a
// hang.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/console.h"
#include "engine/action.h"

namespace cli {

class Running {
 public:
  explicit Running(Console& console) : console_(console) {}

  void started(engine::ActionId id, const engine::Action& action);
  void printed(engine::ActionId id, std::string_view text);
  void ended(engine::ActionId id);
  // Several times a second.
  void tick();

  std::vector<engine::ActionId> ids() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Step {
    std::string_view kind;
    std::string label;
    Clock::time_point began;
    std::chrono::seconds next_mention;
    std::string unshown;  // the start of a line
    Clock::time_point last_printed;
  };

  void show(Step& step, size_t size);
  void mention(Step& step, std::chrono::seconds age);

  Console& console_;
  std::map<engine::ActionId, Step> steps_;
};

}  // namespace cli
