#include "cli/running.h"

#include <fmt/core.h>

#include "base/text.h"

namespace cli {
namespace {

using std::chrono::seconds;

// The time between two mentions doubles, up to the second of these.
constexpr seconds first_mention{15};
constexpr seconds longest_silence{60};

// A line that stays open is shown as far as it has come.
constexpr seconds longest_open_line{2};
constexpr size_t longest_line = size_t{64} << 10;

}  // namespace

void Running::started(engine::ActionId id, const engine::Action& action) {
  steps_[id] = {
      .kind = action.kind, .label = action.label, .began = Clock::now(), .next_mention = first_mention};
}

void Running::printed(engine::ActionId id, std::string_view text) {
  Step& step = steps_.at(id);
  step.unshown += text;
  step.last_printed = Clock::now();
  show(step, step.unshown.rfind('\n') + 1);
  if (step.unshown.size() > longest_line) show(step, step.unshown.size());
}

void Running::ended(engine::ActionId id) {
  if (auto found = steps_.extract(id)) show(found.mapped(), found.mapped().unshown.size());
}

void Running::tick() {
  const Clock::time_point now = Clock::now();
  for (auto& [id, step] : steps_) {
    if (now - step.last_printed > longest_open_line) show(step, step.unshown.size());
    const auto age = std::chrono::floor<seconds>(now - step.began);
    if (age >= step.next_mention && !console_.has_live_line()) mention(step, age);
  }
}

std::vector<engine::ActionId> Running::ids() const {
  std::vector<engine::ActionId> ids;
  ids.reserve(steps_.size());
  for (const auto& [id, step] : steps_) ids.push_back(id);
  return ids;
}

void Running::show(Step& step, size_t size) {
  if (size == 0) return;
  std::string_view text = std::string_view(step.unshown).substr(0, size);
  if (console_.is_json()) {
    Console::emit(Console::event("output").text("label", step.label).text("text", text));
  } else {
    const std::string margin = console_.styled(Style::Quiet, printable(step.label) + " |") + " ";
    std::string lines;
    while (!text.empty()) lines.append(margin).append(base::pop_line(text)).append("\n");
    console_.text(lines);
  }
  step.unshown.erase(0, size);
}

void Running::mention(Step& step, seconds age) {
  step.next_mention = age + std::min(age, longest_silence);
  if (console_.is_json()) {
    Console::emit(Console::event("running")
                      .text("kind", step.kind)
                      .text("label", step.label)
                      .number("seconds", age.count()));
  }
  console_.status("Waiting",
                  fmt::format("for {} {}, still running after {} s", step.kind, step.label, age.count()),
                  Style::Quiet);
}

}  // namespace cli
