#include "cli/progress.h"

#include <fmt/core.h>

#include "actions/compile/messages.h"
#include "actions/kinds.h"

namespace cli {

using Kind = engine::Event::Kind;

namespace {

actions::Log log_of(const engine::Action& action) { return actions::kind_named(action.kind).log; }

}  // namespace

Progress::Seen& Progress::seen(engine::ActionId id) {
  const auto index = static_cast<size_t>(id);
  if (index >= seen_.size()) seen_.resize(index + 1);
  return seen_[index];
}

void Progress::on(const engine::Event& event, const actions::Registry& registry) {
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
  const engine::Action& action = registry.engine().graph().action(event.id);
  if (event.kind == Kind::StaysHere) {
    if (console_.is_verbose())
      console_.text(printable(fmt::format("running here: {}: {}", action.label, event.text)));
    return;
  }
  if (event.kind == Kind::Printed) return running_.printed(event.id, event.text);
  if (event.kind == Kind::Interrupted) {
    running_.ended(event.id);
    if (log_of(action) == actions::Log::TestOutput) report_test(event, registry);
    return;
  }
  const actions::ActionInfo& info = registry.info(event.id);
  if (!info.package.empty()) count_unit(event, info);
  if (event.kind == Kind::Needed) {
    if (info.test && log_of(action) == actions::Log::TestOutput) report_.junit().expect(*info.test);
    return;
  }
  if (event.kind == Kind::Missed) {
    if (!std::exchange(seen(event.id).missed, true)) ++to_run_;
    return;
  }
  if (event.kind == Kind::Started) {
    started(event.id, action, info);
  } else {
    transfers_.erase(info.progress_file);
    running_.ended(event.id);
    ended(event, registry);
  }
  if (console_.has_live_line() && !was_found(event.kind)) {
    show_count(action.label);
  }
}

// Whatever cancels a job may have killed the keepers too, and then no event has ended their steps.
void Progress::interrupted(const actions::Registry& registry) {
  stop();
  for (const engine::Event& event : std::exchange(unexplained_, {})) failed(event, registry);
  for (const engine::ActionId id : running_.ids())
    on({Kind::Interrupted, id,
        std::make_shared<const engine::Result>(engine::Result{.failure = engine::Failure()})},
       registry);
  report_.junit().interrupted();
}

void Progress::save(base::Writer& summary) const {
  summary.number(units_.size());
  for (const auto& [package, units] : units_)
    summary.text(package).number(units.needed).texts({units.languages.begin(), units.languages.end()});
}

void Progress::load(base::Reader& summary) {
  has_saved_graph_ = true;
  for (size_t packages = summary.count(); packages > 0; --packages) {
    Units& units = units_[summary.text()];
    units.saved = summary.number();
    for (size_t languages = summary.count(); languages > 0; --languages)
      units.languages.insert(summary.text());
  }
}

void Progress::start_anew() {
  const std::lock_guard lock(mutex_);
  has_saved_graph_ = false;
  for (const engine::ActionId id : running_.ids()) running_.ended(id);
  seen_.clear();
  unexplained_.clear();
  to_run_ = have_run_;
  for (auto& [package, units] : units_) units = {.announced = units.announced};
}

void Progress::count_unit(const engine::Event& event, const actions::ActionInfo& info) {
  Units& units = units_[info.package];
  if (event.kind == Kind::Needed && !seen(event.id).ended) ++units.needed;
  if (event.kind == Kind::Needed && seen(event.id).ended) --units.looked_up;
  if (event.kind == Kind::Needed) units.languages.insert(info.language);
  if (units.announced) return;
  if (event.kind == Kind::Missed) ++units.missed;
  if (event.kind == Kind::Missed || was_found(event.kind)) ++units.looked_up;
  units.started |= event.kind == Kind::Started;
  const bool has_run = event.kind == Kind::Ran || event.kind == Kind::RemoteRan || event.kind == Kind::Failed;
  if (!has_run && (!units.started || units.looked_up < units.needed)) return;
  units.announced = true;
  const size_t all = std::max(units.needed, units.saved);
  std::vector<std::string> languages(units.languages.begin(), units.languages.end());
  std::string listed = base::join_words(languages, ", ");
  if (const size_t last = listed.rfind(", "); last != std::string::npos) listed.replace(last, 1, " and");
  console_.status("Compiling", fmt::format("{} of {} {} unit{} of {}", units.missed, all, listed,
                                           all == 1 ? "" : "s", info.package));
}

void Progress::started(engine::ActionId id, const engine::Action& action, const actions::ActionInfo& info) {
  if (info.test && log_of(action) == actions::Log::TestOutput) report_.junit().started(*info.test);
  running_.started(id, action);
  if (!ticker_.joinable()) ticker_ = std::jthread([this](const std::stop_token& stop) { tick(stop); });
  const actions::Kind& kind = actions::kind_named(action.kind);
  if (!kind.verb.empty() && !info.is_quiet)
    console_.status(kind.verb, action.label + std::string(kind.remark));
  if (!info.progress_file.empty() && console_.has_live_line()) transfers_[info.progress_file] = action.label;
  if (console_.is_verbose())
    console_.text("running: " + printable(base::replace_all(base::shell_line(action.arguments),
                                                            sandbox::work_folder_mark, "$PWD")));
}

void Progress::tick(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (
      !never_.wait_for(lock, stop, std::chrono::milliseconds(200), [&] { return stop.stop_requested(); })) {
    running_.tick();
    show_transfers();
  }
}

void Progress::show_transfers() {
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

void Progress::show_count(const std::string& label) {
  console_.live(fmt::format("{:>10} {}", fmt::format("[{}/{}]", have_run_, to_run_), label));
}

void Progress::ended(const engine::Event& event, const actions::Registry& registry) {
  const engine::Action& action = registry.engine().graph().action(event.id);
  Seen& state = seen(event.id);
  if (std::exchange(state.missed, false)) ++have_run_;
  if (has_saved_graph_ && event.kind == Kind::Failed && registry.info(event.id).lacks_explainer)
    return unexplained_.push_back(event);
  const auto said = said_.find(action.name);
  const bool was_said = !has_saved_graph_ && said != said_.end() && said->second->key == event.result->key;
  if (has_saved_graph_) said_[action.name] = event.result;
  if (event.kind != Kind::UpToDate && !was_said && console_.is_json()) {
    Console::emit(Console::event("action")
                      .text("kind", action.kind)
                      .text("label", action.label)
                      .text("outcome", outcome_of(event.kind)));
  }
  if (event.kind == Kind::Failed && !was_said) failed(event, registry);
  if (event.kind == Kind::Failed) return;
  if (event.kind != Kind::UpToDate && !was_said) report_.count_step(event.kind);
  // It ends again if the cache lost its output, and has been heard already.
  if (std::exchange(state.ended, true)) return;

  const std::string& log = event.result->log;
  if (log_of(action) == actions::Log::TestOutput && was_said) {
    report_.forbid_replay();
  } else if (log_of(action) == actions::Log::TestOutput) {
    report_test(event, registry);
  } else if (log_of(action) == actions::Log::BenchOutput && console_.is_json()) {
    Console::emit(Console::event("bench").text("name", action.label).text("output", log));
  } else if (log_of(action) == actions::Log::BenchOutput) {
    console_.live("");
    Console::answer(log);
  } else if (!log.empty() && log_of(action) == actions::Log::Warnings) {
    report_.tool_output(event.id, registry.as_shown(log), registry.info(event.id).is_third_party, was_said);
  }
}

// Returns the output that is still to be shown with the test's error.
std::string Progress::report_test(const engine::Event& event, const actions::Registry& registry) {
  const bool needs_cases = report_.junit().is_wanted() || console_.is_json() || console_.is_verbose();
  Tested test = tested(event, registry, needs_cases);
  report_.test(event.id, test, registry.engine().graph().action(event.id).policy.streams_log);
  return test.streamed && !console_.is_json() ? "" : std::move(test.output);
}

void Progress::failed(const engine::Event& event, const actions::Registry& registry) {
  const engine::Action& action = registry.engine().graph().action(event.id);
  const engine::Result& result = *event.result;
  const std::string log =
      log_of(action) == actions::Log::TestOutput ? report_test(event, registry) : result.log;
  auto [diagnostics, shown, excerpt] = registry.explain(event.id, result);
  base::Diagnostic& diagnostic = diagnostics.front();
  const actions::Product product = actions::product_of(action.kind);
  std::string output = registry.as_shown(console_.is_verbose() && product == actions::Product::Binary ? log
                                         : excerpt && !console_.is_verbose() ? *excerpt
                                                                             : log.substr(0, shown));
  // In text the tool's own words show the place.
  if (console_.is_json() &&
      (product == actions::Product::Object || product == actions::Product::CompilerState ||
       (product == actions::Product::Binary && !diagnostic.span))) {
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
