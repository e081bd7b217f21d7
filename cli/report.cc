#include "cli/report.h"

#include <fmt/core.h>

#include "actions/compile/messages.h"
#include "base/bytes.h"

namespace cli {

void Report::begin_build() {
  is_repeating_ = false;
  outputs_.clear();
  notices_.clear();
  artifacts_.clear();
}

void Report::tool_output(const std::string& text, bool foreign) {
  outputs_.emplace_back(text, foreign);
  if (is_repeating_) return;
  if (foreign && !console_.is_verbose()) return;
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

void Report::test(const std::string& name, std::string_view outcome, bool cached, const std::string& output) {
  const bool passed = outcome == "passed";
  ++(passed ? passed_ : failed_);
  junit_.ended(name, outcome, cached, output);
  if (console_.is_json()) {
    Console::emit(Console::event("test")
                      .text("name", name)
                      .text("outcome", outcome)
                      .flag("cached", cached)
                      .text("output", output));
    return;
  }
  if (passed && console_.is_verbose()) console_.text(output);
  console_.status(passed ? "Passed" : "Failed", cached ? name + " (cached)" : name,
                  passed ? Style::Good : Style::Bad);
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
  if (passed_ + failed_ > 0)
    parts.push_back(fmt::format("{} of {} passed", passed_, base::counted(passed_ + failed_, "test")));
  if (warnings_ > 0) parts.push_back(base::counted(warnings_, "warning"));
  if (parts.empty()) return;
  if (errors_ > 0) parts.push_back(base::counted(errors_, "error"));
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began_;
  console_.status(errors_ > 0 ? "Stopped" : "Finished",
                  fmt::format("{} in {:.2f} s: {}", profile_, took.count(), base::join_words(parts, ", ")),
                  errors_ > 0 ? Style::Bad : Style::Good);
}

std::string Report::encode() const {
  base::Writer writer;
  writer.number(notices_.size());
  for (const base::Diagnostic& notice : notices_) {
    const base::Span span = notice.span.value_or(base::Span());
    writer.text(notice.code).text(notice.message).text(notice.help);
    writer.text(span.file).number(span.line).number(span.column).number(span.width);
  }
  writer.number(outputs_.size());
  for (const auto& [text, foreign] : outputs_) writer.text(text).flag(foreign);
  writer.number(artifacts_.size());
  for (const project::Artifact& artifact : artifacts_)
    writer.text(artifact.kind)
        .text(artifact.name)
        .text(artifact.path)
        .texts(artifact.link_args)
        .texts(artifact.environment);
  return writer.bytes();
}

void Report::replay(std::string_view encoded, const engine::Folders& folders) {
  base::Reader reader(encoded);
  const auto text = [&] { return std::string(reader.text()); };
  const auto number = [&] { return static_cast<uint32_t>(reader.number()); };
  for (size_t left = reader.number(); left > 0; --left) {
    base::Diagnostic warning{text(), text(),
                             text(), base::Span{text(), number(), number(), number()},
                             {},     base::Severity::Warning};
    notice(warning);
  }
  for (size_t left = reader.number(); left > 0; --left) {
    const std::string output = text();
    tool_output(output, reader.flag());
  }
  for (size_t left = reader.number(); left > 0; --left) {
    artifact({text(), text(), text(), reader.texts(), reader.texts()}, folders);
  }
}

}  // namespace cli
