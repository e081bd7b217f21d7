// When each step of a command ran: the trace for Perfetto, and the chain that set the length of the build.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "engine/events.h"
#include "engine/graph.h"

namespace audit {

struct CriticalPath {
  struct Step {
    std::string label;
    std::chrono::microseconds took{0};
  };

  std::vector<Step> steps;  // in the order that they ran
  std::chrono::microseconds took{0};
};

class Timeline {
 public:
  // Before the events of each graph.
  void begin_build() { latest_.clear(); }
  void on(const engine::Event& event, const engine::Graph& graph);

  // The longest chain of steps, each of which needs the one before.
  CriticalPath critical_path() const;
  // In the JSON trace event format.
  std::string trace() const;

 private:
  struct Span {
    std::string kind;
    std::string label;
    std::string_view outcome = "stopped";
    size_t lane = 0;  // 0 for a step that did not have to run
    std::chrono::microseconds start{0};
    std::chrono::microseconds took{0};
    std::chrono::microseconds chain{0};  // up to its end
    std::optional<size_t> after;
  };

  std::chrono::microseconds since_start(std::chrono::steady_clock::time_point time) const;
  size_t add(const engine::Event& event, const engine::Graph& graph);
  std::vector<size_t> longest_chain() const;

  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::vector<Span> spans_;
  std::map<engine::ActionId, size_t> running_;
  std::map<engine::ActionId, size_t> latest_;
  std::vector<bool> busy_{true};
};

}  // namespace audit
