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
#include "cli/running.h"

namespace cli {

class Progress {
 public:
  Progress(Console& console, Report& report) : console_(console), report_(report), running_(console) {}

  void on(const engine::Event& event, const actions::Registry& registry);
  // These are for when no step runs any more.
  void interrupted(const actions::Registry& registry);
  void stop() { ticker_ = {}; }

  // What a build from a saved graph needs: how many units each package has, and their languages.
  void save(base::Writer& summary) const;
  // Until `start_anew`, a failure that a plan could tell more about is held back.
  void load(base::Reader& summary);
  // For the graph that is planned after a saved one. What has been said is not said again.
  void start_anew();

 private:
  // The units of one package, which are announced together once it is known how many must be compiled.
  struct Units {
    size_t needed = 0;
    size_t looked_up = 0;
    size_t missed = 0;
    size_t saved = 0;  // all that a saved graph has
    std::set<std::string_view> languages;
    bool started = false;
    bool announced = false;
  };

  struct Seen {
    bool missed = false;
    bool ended = false;
  };

  void count_unit(const engine::Event& event, const actions::ActionInfo& info);
  void started(engine::ActionId id, const engine::Action& action, const actions::ActionInfo& info);
  void ended(const engine::Event& event, const actions::Registry& registry);
  void failed(const engine::Event& event, const actions::Registry& registry);
  std::string report_test(const engine::Event& event, const actions::Registry& registry);
  void tick(const std::stop_token& stop);
  void show_transfers();
  void show_count(const std::string& label);
  Seen& seen(engine::ActionId id);

  Console& console_;
  Report& report_;
  Running running_;
  std::map<std::string_view, Units> units_;
  std::vector<Seen> seen_;
  size_t to_run_ = 0;
  size_t have_run_ = 0;
  bool has_saved_graph_ = false;
  std::map<std::string_view, std::shared_ptr<const engine::Result>> said_;  // of its actions, by name
  std::vector<engine::Event> unexplained_;

  // A step has no events while it runs, so a thread of its own tells of transfers and of long steps.
  std::mutex mutex_;
  std::condition_variable_any never_;
  std::map<std::string, std::string> transfers_;  // their labels, by progress file
  std::jthread ticker_;
};

}  // namespace cli
