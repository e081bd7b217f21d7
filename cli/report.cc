#include "cli/report.h"

#include <fmt/core.h>

#include "actions/compile/messages.h"
#include "base/bytes.h"

namespace cli {
namespace {

base::JsonObject event_of(const Tested& test) {
  base::JsonObject event = Console::event("test")
                               .text("package", test.name.package)
                               .text("name", test.name.name)
                               .text("outcome", name_of(test.verdict))
                               .flag("cached", test.cached)
                               .text("output", test.output);
  std::vector<base::JsonObject> attempts;
  attempts.reserve(test.failed_attempts.size());
  for (const Tested::Attempt& attempt : test.failed_attempts)
    attempts.push_back(base::JsonObject().text("message", attempt.message).text("output", attempt.output));
  if (!attempts.empty()) event.objects("failedAttempts", attempts);
  if (!test.kept.empty()) event.text("kept", test.kept);
  return event;
}

}  // namespace

void Report::begin_build() {
  is_repeating_ = false;
  outputs_.clear();
  notices_.clear();
  artifacts_.clear();
  test_labels_.clear();
  can_replay_ = true;
}

void Report::tool_output(engine::ActionId step, const std::string& text, bool is_third_party, bool was_said) {
  outputs_.emplace_back(step, text, is_third_party);
  if (is_repeating_ || was_said) return;
  if (is_third_party && !console_.is_verbose()) return;
  if (!console_.is_json()) console_.text(text);
  for (base::Diagnostic& message : actions::read_messages(base::without_colour(text))) {
    if (message.severity != base::Severity::Warning) continue;
    ++warnings_;
    message.code = "BLD0010";
    if (console_.is_json()) console_.diagnostic(message);
  }
}

void Report::notice(const base::Diagnostic& diagnostic) {
  // Several builds of one command may each come upon it.
  const base::Span span = diagnostic.span.value_or(base::Span());
  if (!said_.insert(fmt::format("{}:{}:{}", span.file, span.line, diagnostic.message)).second) return;
  if (diagnostic.severity == base::Severity::Warning) ++warnings_;
  console_.diagnostic(diagnostic);
}

void Report::lasting_notice(const base::Diagnostic& diagnostic) {
  notice(diagnostic);
  if (diagnostic.severity == base::Severity::Warning) notices_.push_back(diagnostic);
}

void Report::error(const base::Diagnostic& diagnostic, std::string_view output) {
  ++errors_;
  junit_.error(diagnostic, output);
  console_.diagnostic(diagnostic, output);
}

void Report::artifact(const project::Artifact& artifact, const engine::Folders& folders) {
  artifacts_.push_back(artifact);
  if (!console_.is_json()) return;
  base::JsonObject event = Console::event("artifact")
                               .text("kind", artifact.kind)
                               .text("name", artifact.name)
                               .text("path", folders.on_disk(artifact.path));
  Console::emit(artifact.kind == "library" ? event.texts("linkArgs", artifact.link_args) : event);
}

void Report::test(engine::ActionId step, const Tested& test, bool shows_output) {
  ++tests_[test.verdict];
  test_labels_.emplace_back(step, test.label);
  can_replay_ &= test.verdict == Verdict::Passed;
  junit_.ended(test);
  if (console_.is_json()) {
    Console::emit(event_of(test));
  } else {
    if (is_good(test.verdict) && !test.streamed && (shows_output || console_.is_verbose()))
      console_.text(test.output);
    constexpr std::pair<const char*, Style> looks[] = {
        {"Passed", Style::Good}, {"Flaky", Style::Warning}, {"Skipped", Style::Warning},
        {"Failed", Style::Bad},  {"Failed", Style::Bad},    {"Cancelled", Style::Bad}};
    const auto [verb, style] = looks[static_cast<size_t>(test.verdict)];
    const std::string remark = test.cached                        ? "cached"
                               : test.verdict == Verdict::Skipped ? test.skip_reason()
                                                                  : "";
    console_.status(verb, remark.empty() ? test.label : fmt::format("{} ({})", test.label, remark), style);
  }
  explain(test);
}

// For the verdicts that no failed step explains.
void Report::explain(const Tested& test) {
  const bool is_shown = test.streamed && !console_.is_json();
  if (test.verdict == Verdict::Interrupted) {
    error({"TST0004", fmt::format("the test '{}' was still running when Tenon was interrupted", test.label)},
          is_shown ? "" : test.output);
  }
  if (!is_good(test.verdict) || test.failed_attempts.empty()) return;
  base::Diagnostic warning{
      .code = "TST0003",
      .message = fmt::format("the test '{}' is flaky: it {} in attempt {}", test.label,
                             test.verdict == Verdict::Skipped ? "was skipped" : "passed",
                             test.failed_attempts.size() + 1),
      .help =
          fmt::format("`tenon test {} --repeat 100` runs it until it fails, and keeps its files", test.label),
      .severity = base::Severity::Warning};
  std::string output;
  for (const Tested::Attempt& attempt : test.failed_attempts) {
    warning.notes.push_back(fmt::format("attempt {} {}", warning.notes.size() + 1, attempt.message));
    output += attempt.output + (attempt.output.empty() || attempt.output.ends_with('\n') ? "" : "\n");
  }
  ++warnings_;
  console_.diagnostic(warning, is_shown ? "" : output);
}

std::string Report::tests_summary() {
  size_t all = 0;
  for (const auto& [verdict, count] : tests_) all += count;
  std::string text = fmt::format("{} of {} passed", tests_[Verdict::Passed] + tests_[Verdict::Flaky],
                                 base::counted(all, "test"));
  for (const Verdict verdict : {Verdict::Flaky, Verdict::Skipped}) {
    if (tests_[verdict] > 0) text += fmt::format(", {} {}", tests_[verdict], name_of(verdict));
  }
  return text;
}

void Report::summarise() {
  using Kind = engine::Event::Kind;
  console_.live("");
  if (console_.is_json()) {
    base::JsonObject summary = Console::event("summary");
    if (critical_path_) {
      std::vector<std::string> labels;
      for (const audit::CriticalPath::Step& step : critical_path_->steps) labels.push_back(step.label);
      summary.texts("criticalPath", labels).number("criticalMicroseconds", critical_path_->took.count());
    }
    Console::emit(summary.number("errors", errors_)
                      .number("warnings", warnings_)
                      .number("ran", steps_[Kind::Ran])
                      .number("cached", steps_[Kind::Cached])
                      .number("remoteCached", steps_[Kind::RemoteCached])
                      .number("remoteRan", steps_[Kind::RemoteRan])
                      .number("bytesDown", traffic_.down)
                      .number("bytesUp", traffic_.up));
    return;
  }
  if (critical_path_ && !critical_path_->steps.empty()) {
    const auto seconds = [](std::chrono::duration<double> time) {
      return fmt::format("{:.2f} s", time.count());
    };
    std::vector<std::string> steps;
    for (const auto& [label, took] : critical_path_->steps)
      steps.push_back(fmt::format("{} ({})", label, seconds(took)));
    console_.status("Critical", fmt::format("path of {}: {}", seconds(critical_path_->took),
                                            base::join_words(steps, " -> ")));
  }
  std::vector<std::string> parts;
  constexpr std::pair<Kind, const char*> outcomes[] = {{Kind::Ran, "ran"},
                                                       {Kind::RemoteRan, "ran on the executor"},
                                                       {Kind::Cached, "came from the cache"},
                                                       {Kind::RemoteCached, "came from the remote cache"}};
  for (const auto& [how, words] : outcomes) {
    if (steps_[how] > 0)
      parts.push_back(fmt::format(
          "{} {}", parts.empty() ? base::counted(steps_[how], "step") : std::to_string(steps_[how]), words));
  }
  if (traffic_.down + traffic_.up > 0)
    parts.push_back(
        fmt::format("{} down and {} up", base::size_text(traffic_.down), base::size_text(traffic_.up)));
  if (!tests_.empty()) parts.push_back(tests_summary());
  if (warnings_ > 0) parts.push_back(base::counted(warnings_, "warning"));
  if (parts.empty()) return;
  if (errors_ > 0) parts.push_back(base::counted(errors_, "error"));
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began_;
  console_.status(errors_ > 0 ? "Stopped" : "Finished",
                  fmt::format("{} in {:.2f} s: {}", profile_, took.count(), base::join_words(parts, ", ")),
                  errors_ > 0 ? Style::Bad : Style::Good);
}

std::optional<std::string> Report::encode() const {
  if (!can_replay_) return std::nullopt;
  base::Writer writer;
  writer.number(notices_.size());
  for (const base::Diagnostic& notice : notices_) {
    const base::Span span = notice.span.value_or(base::Span());
    writer.text(notice.code).text(notice.message).text(notice.help);
    writer.text(span.file).number(span.line).number(span.column).number(span.width);
  }
  writer.number(outputs_.size());
  for (const auto& [step, text, is_third_party] : outputs_)
    writer.choice(step).text(text).flag(is_third_party);
  writer.number(artifacts_.size());
  for (const project::Artifact& artifact : artifacts_)
    writer.text(artifact.kind)
        .text(artifact.name)
        .text(artifact.path)
        .texts(artifact.link_args)
        .texts(artifact.environment);
  writer.number(test_labels_.size());
  for (const auto& [step, label] : test_labels_) writer.choice(step).text(label);
  return writer.bytes();
}

void Report::replay(std::string_view encoded, const engine::Folders& folders,
                    const std::function<bool(engine::ActionId)>& has_ended_again) {
  base::Reader reader(encoded);
  const auto text = [&] { return std::string(reader.text()); };
  const auto number = [&] { return static_cast<uint32_t>(reader.number()); };
  for (size_t left = reader.number(); left > 0; --left) {
    base::Diagnostic warning{text(), text(),
                             text(), base::Span{text(), number(), number(), number()},
                             {},     base::Severity::Warning};
    lasting_notice(warning);
  }
  for (size_t left = reader.number(); left > 0; --left) {
    const engine::ActionId step{number()};
    const std::string output = text();
    const bool is_third_party = reader.flag();
    if (!has_ended_again || !has_ended_again(step)) tool_output(step, output, is_third_party);
  }
  for (size_t left = reader.number(); left > 0; --left) {
    artifact({text(), text(), text(), reader.texts(), reader.texts()}, folders);
  }
  std::string lines;
  for (size_t left = reader.count(); left > 0; --left) {
    const engine::ActionId step{number()};
    const std::string label = text();
    if (has_ended_again && has_ended_again(step)) continue;
    ++tests_[Verdict::Passed];
    test_labels_.emplace_back(step, label);
    lines += console_.status_line("Passed", label + " (cached)") + "\n";
  }
  console_.text(lines);
}

}  // namespace cli
