#include "audit/timeline.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"

namespace audit {

using Kind = engine::Event::Kind;

std::chrono::microseconds Timeline::since_start(std::chrono::steady_clock::time_point time) const {
  return std::chrono::floor<std::chrono::microseconds>(time - began_);
}

size_t Timeline::add(const engine::Event& event, const engine::Graph& graph) {
  const engine::Action& action = graph.action(event.id);
  Span span{.kind = std::string(action.kind), .label = action.label, .start = since_start(event.time)};
  for (const engine::ActionId producer : producers_of(action)) {
    const auto found = latest_.find(producer);
    if (found == latest_.end() || spans_[found->second].chain <= span.chain) continue;
    span.chain = spans_[found->second].chain;
    span.after = found->second;
  }
  spans_.push_back(std::move(span));
  return latest_[event.id] = spans_.size() - 1;
}

void Timeline::on(const engine::Event& event, const engine::Graph& graph) {
  if (event.kind == Kind::Started && !running_.contains(event.id)) {
    Span& span = spans_[running_[event.id] = add(event, graph)];
    span.lane = std::find(busy_.begin(), busy_.end(), false) - busy_.begin();
    busy_.resize(std::max(busy_.size(), span.lane + 1));
    busy_[span.lane] = true;
  }
  const auto running = running_.find(event.id);
  const bool has_run = running != running_.end();
  if (event.kind < (has_run ? Kind::UpToDate : Kind::Cached) || event.kind > Kind::Failed) return;
  Span& span = spans_[has_run ? running->second : add(event, graph)];
  span.outcome = outcome_of(event.kind == Kind::UpToDate ? Kind::Cached : event.kind);
  if (!has_run) return;
  span.took = since_start(event.time) - span.start;
  span.chain += span.took;
  busy_[span.lane] = false;
  running_.erase(running);
}

std::vector<size_t> Timeline::longest_chain() const {
  std::vector<size_t> chain;
  if (spans_.empty()) return chain;
  const auto last = std::ranges::max_element(spans_, {}, &Span::chain);
  for (std::optional<size_t> at = last - spans_.begin(); at; at = spans_[*at].after) {
    if (spans_[*at].lane != 0) chain.push_back(*at);
  }
  std::ranges::reverse(chain);
  return chain;
}

CriticalPath Timeline::critical_path() const {
  CriticalPath path;
  for (const size_t at : longest_chain()) {
    path.steps.push_back({spans_[at].label, spans_[at].took});
    path.took += spans_[at].took;
  }
  return path;
}

std::string Timeline::trace() const {
  using base::JsonObject;
  const auto event = [](std::string_view phase, std::string_view name, size_t lane) {
    return JsonObject().text("ph", phase).text("name", name).number("pid", 1).number("tid", lane + 1);
  };
  std::vector<std::string> events{event("X", "tenon", 0)
                                      .number("ts", 0)
                                      .number("dur", since_start(std::chrono::steady_clock::now()).count())
                                      .str()};
  for (size_t lane = 0; lane < busy_.size(); ++lane) {
    const std::string name = lane == 0 ? "build" : "job " + std::to_string(lane);
    events.push_back(event("M", "thread_name", lane).object("args", JsonObject().text("name", name)).str());
  }
  const std::vector<size_t> critical = longest_chain();
  for (size_t at = 0; at < spans_.size(); ++at) {
    const Span& span = spans_[at];
    JsonObject made = event(span.lane == 0 ? "i" : "X", span.label, span.lane);
    made.text("cat", span.kind).number("ts", span.start.count());
    if (span.lane != 0) made.number("dur", span.took.count());
    const bool is_critical = std::ranges::binary_search(critical, at);
    events.push_back(
        made.object("args", JsonObject().text("outcome", span.outcome).flag("critical", is_critical)).str());
  }
  return "{\"traceEvents\":[\n" + base::join_words(events, ",\n") + "\n]}\n";
}

}  // namespace audit
