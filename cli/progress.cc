#include "cli/progress.h"

#include <fmt/core.h>

#include "actions/compile/messages.h"

namespace cli {

using Kind = engine::Event::Kind;

namespace {

bool was_found(Kind kind) {
  return kind == Kind::UpToDate || kind == Kind::Cached || kind == Kind::RemoteCached;
}

}  // namespace

Progress::Seen& Progress::seen(engine::ActionId id) {
  const auto index = static_cast<size_t>(id);
  if (index >= seen_.size()) seen_.resize(index + 1);
  return seen_[index];
}

void Progress::on(const engine::Event& event, const rules::Steps& steps) {
  const std::lock_guard lock(mutex_);
  if (event.kind == Kind::Unobserved) {
    report_.notice({.code = "ENV0004",
                    .message = fmt::format(
                        "steps cannot be observed, so all that they can see counts as read: {}", event.text),
                    .help = "builds stay right, but more of them runs again; see `tenon explain ENV0004`",
                    .severity = base::Severity::Warning});
    return;
  }
  if (event.kind == Kind::RemoteTrouble) {
    report_.notice({.code = "ENV0007",
                    .message = std::string(event.text),
                    .help = "the build goes on here; `tenon doctor` tests the connection",
                    .severity = base::Severity::Warning});
    return;
  }
  if (event.kind == Kind::Contradicted) return;
  const engine::Action& action = steps.engine().graph().action(event.id);
  if (event.kind == Kind::StaysHere) {
    if (console_.is_verbose())
      console_.text(printable(fmt::format("running here: {}: {}", action.label, event.text)));
    return;
  }
  const rules::Step& step = steps.of(event.id);
  if (!step.package.empty()) count_unit(event, step);
  if (event.kind == Kind::Needed) return;
  if (event.kind == Kind::Missed) {
    if (!std::exchange(seen(event.id).missed, true)) ++to_run_;
    return;
  }
  if (event.kind == Kind::Started) {
    started(action, step);
  } else {
    transfers_.erase(step.progress_file);
    ended(event, steps);
  }
  if (console_.has_live_line() && !was_found(event.kind)) {
    show_count(action.label);
  }
}

void Progress::count_unit(const engine::Event& event, const rules::Step& step) {
  Units& units = units_[step.package];
  if (units.announced) return;
  if (event.kind == Kind::Needed && !seen(event.id).ended) ++units.needed;
  if (event.kind == Kind::Needed && seen(event.id).ended) --units.looked_up;
  if (event.kind == Kind::Needed) units.languages.insert(step.language);
  if (event.kind == Kind::Missed) ++units.missed;
  if (event.kind == Kind::Missed || was_found(event.kind)) ++units.looked_up;
  units.started |= event.kind == Kind::Started;
  const bool has_run = event.kind == Kind::Ran || event.kind == Kind::RemoteRan || event.kind == Kind::Failed;
  if (!has_run && (!units.started || units.looked_up < units.needed)) return;
  units.announced = true;
  std::vector<std::string> languages(units.languages.begin(), units.languages.end());
  std::string listed = base::join_words(languages, ", ");
  if (const size_t last = listed.rfind(", "); last != std::string::npos) listed.replace(last, 1, " and");
  console_.status("Compiling", fmt::format("{} of {} {} unit{} of {}", units.missed, units.needed, listed,
                                           units.needed == 1 ? "" : "s", step.package));
}

void Progress::started(const engine::Action& action, const rules::Step& step) {
  if (action.kind == "test") report_.junit().started(action.label);
  if (!step.verb.empty())
    console_.status(step.verb,
                    action.kind == "runtime" ? action.label + ", once for all projects" : action.label);
  if (!step.progress_file.empty() && console_.has_live_line()) {
    transfers_[step.progress_file] = action.label;
    if (!ticker_.joinable())
      ticker_ = std::jthread([this](const std::stop_token& stop) { show_transfers(stop); });
  }
  if (console_.is_verbose())
    console_.text("running: " + printable(base::replace_all(base::shell_line(action.arguments),
                                                            sandbox::work_folder_mark, "$PWD")));
}

void Progress::show_transfers(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (
      !never_.wait_for(lock, stop, std::chrono::milliseconds(200), [&] { return stop.stop_requested(); })) {
    std::vector<std::string> parts;
    for (const auto& [file, label] : transfers_) {
      const std::vector<std::string> numbers = base::split(base::read_file(file).value_or(""), " \n");
      if (numbers.size() != 2) continue;
      const auto size = [&](size_t i) {
        return base::size_text(std::strtoull(numbers[i].c_str(), nullptr, 10));
      };
      parts.push_back(label + " " + size(0) + (numbers[1] == "0" ? "" : " of " + size(1)));
    }
    if (!parts.empty()) show_count(base::join_words(parts, ", "));
  }
}

void Progress::show_count(const std::string& label) {
  console_.live(fmt::format("{:>10} {}", fmt::format("[{}/{}]", have_run_, to_run_), label));
}

void Progress::ended(const engine::Event& event, const rules::Steps& steps) {
  const engine::Action& action = steps.engine().graph().action(event.id);
  Seen& state = seen(event.id);
  if (std::exchange(state.missed, false)) ++have_run_;
  if (event.kind != Kind::UpToDate && console_.is_json()) {
    Console::emit(Console::event("action")
                      .text("kind", action.kind)
                      .text("label", action.label)
                      .text("outcome", outcome_of(event.kind)));
  }
  if (event.kind == Kind::Failed) return failed(event, steps);
  if (event.kind != Kind::UpToDate) report_.count_step(event.kind);
  // It ends again if the cache lost its output, and has been heard already.
  if (std::exchange(state.ended, true)) return;

  const std::string& log = event.result->log;
  if (action.kind == "test") {
    report_.test(action.label, "passed", was_found(event.kind), log);
  } else if (action.kind == "bench" && console_.is_json()) {
    Console::emit(Console::event("bench").text("name", action.label).text("output", log));
  } else if (action.kind == "bench") {
    console_.live("");
    Console::answer(log);
  } else if (!log.empty() && action.kind != "probe" && action.kind != "check" && !action.policy.network) {
    report_.tool_output(steps.as_shown(log), steps.of(event.id).foreign);
  }
}

void Progress::failed(const engine::Event& event, const rules::Steps& steps) {
  const engine::Action& action = steps.engine().graph().action(event.id);
  const engine::Result& result = *event.result;
  if (action.kind == "test")
    report_.test(action.label, result.failure->exit.timed_out ? "timeout" : "failed", false, result.log);
  auto [diagnostics, shown] = steps.explain(event.id, result);
  base::Diagnostic& diagnostic = diagnostics.front();
  std::string output = steps.as_shown(
      console_.is_verbose() && action.kind == "link" ? result.log : result.log.substr(0, shown));
  // In text the tool's own words show the place.
  if (console_.is_json() &&
      (action.kind.ends_with("compile") || (action.kind == "link" && !diagnostic.span))) {
    for (const base::Diagnostic& message : actions::read_messages(base::without_colour(output))) {
      if (message.severity != base::Severity::Error || !message.span) continue;
      diagnostic.message += ": " + message.message;
      diagnostic.span = message.span;
      break;
    }
  }
  for (const base::Diagnostic& each : diagnostics) report_.error(each, std::exchange(output, {}));
}

}  // namespace cli
