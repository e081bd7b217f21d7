// Turns the engine's events into progress lines, the live counter, and entries of the report.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <thread>
#include <vector>

#include "actions/registry.h"
#include "cli/report.h"

namespace cli {

class Progress {
 public:
  Progress(Console& console, Report& report) : console_(console), report_(report) {}

  void on(const engine::Event& event, const actions::Registry& registry);
  // When no step runs any more.
  void stop() { ticker_ = {}; }

 private:
  // The units of one package, which are announced together once it is known how many must be compiled.
  struct Units {
    size_t needed = 0;
    size_t looked_up = 0;
    size_t missed = 0;
    std::set<std::string_view> languages;
    bool started = false;
    bool announced = false;
  };

  struct Seen {
    bool missed = false;
    bool ended = false;
  };

  void count_unit(const engine::Event& event, const actions::ActionInfo& info);
  void started(const engine::Action& action, const actions::ActionInfo& info);
  void ended(const engine::Event& event, const actions::Registry& registry);
  void failed(const engine::Event& event, const actions::Registry& registry);
  void show_transfers(const std::stop_token& stop);
  void show_count(const std::string& label);
  Seen& seen(engine::ActionId id);

  Console& console_;
  Report& report_;
  std::map<std::string_view, Units> units_;
  std::vector<Seen> seen_;
  size_t to_run_ = 0;
  size_t have_run_ = 0;

  // A transfer has no events while it runs, so a thread of its own keeps the live line moving.
  std::mutex mutex_;
  std::condition_variable_any never_;
  std::map<std::string, std::string> transfers_;  // their labels, by progress file
  std::jthread ticker_;
};

}  // namespace cli
