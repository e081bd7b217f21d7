#include "cli/tested.h"

#include "actions/failed_program.h"

namespace cli {
namespace {

using Kind = engine::Event::Kind;

Verdict verdict_of(const engine::Event& event) {
  const engine::Result& result = *event.result;
  if (event.kind == Kind::Interrupted) return Verdict::Interrupted;
  if (result.failure) return result.failure->exit.timed_out ? Verdict::Timeout : Verdict::Failed;
  if (result.skipped) return Verdict::Skipped;
  return result.failed_attempts.empty() ? Verdict::Passed : Verdict::Flaky;
}

std::string joined(std::string log, const std::string& more) {
  if (!log.empty() && !more.empty() && !log.ends_with('\n')) log += '\n';
  return log + more;
}

actions::Cases cases_of(const engine::Event& event, const engine::Engine& engine) {
  const engine::Result& result = *event.result;
  if (result.failure) return actions::read_cases(result.report);
  const std::optional<uint32_t> report = report_of(engine.graph().action(event.id));
  if (!report) return {};
  actions::Cases cases =
      result.outputs[*report].size == 0
          ? actions::read_cases(result.report)
          : actions::read_cases(base::MappedFile(engine.blob_path({event.id, *report})).bytes());
  // The exit status has the last word. The report may be that of a child which was meant to fail.
  if (std::ranges::count(cases.all, actions::TestCase::Outcome::Failed, &actions::TestCase::outcome) > 0)
    cases.all.clear();
  return cases;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::string_view names[] = {"passed", "flaky", "skipped", "failed", "timeout", "interrupted"};
  return names[static_cast<size_t>(verdict)];
}

std::string Tested::skip_reason() const {
  constexpr size_t longest = 200;
  std::string_view text = output;
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  text.remove_prefix(text.rfind('\n') + 1);
  return text.size() <= longest ? base::without_colour(base::trimmed(text)) : "";
}

Tested tested(const engine::Event& event, const actions::Registry& registry, bool needs_cases) {
  const engine::Action& action = registry.engine().graph().action(event.id);
  const engine::Result& result = *event.result;
  Tested test{.name = registry.info(event.id).test.value_or(actions::TestName{.name = action.label}),
              .label = action.label,
              .verdict = verdict_of(event),
              .cached = was_found(event.kind)};
  test.streamed = action.policy.streams_log && !test.cached;
  actions::Cases cases;
  if (needs_cases || result.failure || action.policy.streams_log) cases = cases_of(event, registry.engine());
  test.output = joined(result.log, cases.log);
  test.cases = std::move(cases.all);
  for (const engine::FailedAttempt& attempt : result.failed_attempts) {
    test.failed_attempts.push_back({actions::how_it_ended(attempt.exit, action.policy),
                                    joined(attempt.log, actions::read_cases(attempt.report).log)});
  }
  if (result.failure && result.failure->kept != engine::KeptFiles::None)
    test.kept = registry.engine().folders().on_disk(action.policy.keeps_failure_in);
  return test;
}

}  // namespace cli
