#include "cli/console.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/file.h"
#include "base/path.h"
#include "base/url.h"
#include "cli/standard_output.h"
#include "project/outputs/output_base.h"

namespace cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

// A reader that has gone is no reason to stop a build.
void write_standard_error(std::string_view text) {
  try {
    base::write_all(STDERR_FILENO, text, "the output");
  } catch (const base::Error&) {
    // Nowhere is left to say so.
  }
}

std::string_view name_of(base::Severity severity) {
  constexpr std::string_view names[] = {"error", "warning", "note"};
  return names[static_cast<size_t>(severity)];
}

std::string_view first_code_points(std::string_view text, size_t count) {
  std::string_view rest = text;
  for (; count > 0 && !rest.empty(); --count) base::pop_code_point(rest);
  return text.substr(0, text.size() - rest.size());
}

}  // namespace

Console::Console(const Options& options)
    : json_(options.json),
      verbose_(options.verbose),
      terminal_(isatty(STDERR_FILENO) != 0 && base::environment_variable("TERM").value_or("dumb") != "dumb"),
      colour_(options.colour == Colour::Always ||
              (options.colour == Colour::Auto && terminal_ && !base::environment_variable("NO_COLOR"))) {}

std::string Console::styled(Style style, std::string_view text) const {
  constexpr std::string_view codes[] = {"1;32", "1;31", "1;33", "1;34", "1"};
  return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<size_t>(style)], text)
                 : std::string(text);
}

std::string Console::status_line(std::string_view verb, std::string_view rest, Style style) const {
  return styled(style, fmt::format("{:>10}", verb)) + " " + printable(rest);
}

void Console::status(std::string_view verb, std::string_view rest, Style style) {
  if (!json_) text(status_line(verb, rest, style));
}

void Console::text(std::string_view lines) {
  if (lines.empty()) return;
  std::string shown = project::with_real_out(folders_, lines);
  if (!colour_) shown = base::without_colour(shown);
  if (!shown.ends_with('\n')) shown += '\n';
  write_standard_error(live_.empty() ? shown : std::string(erase_line) + shown + live_);
}

void Console::live(std::string line) {
  if (!has_live_line() || line == live_) return;
  // A line that wrapped could not be erased. A character may be two columns wide.
  winsize size{};
  const size_t columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  line = printable(line);
  std::string_view rest = line;
  for (size_t used = 0; !rest.empty() && used + 2 < columns;)
    used += base::pop_code_point(rest).size() > 2 ? 2 : 1;
  live_ = line.substr(0, line.size() - rest.size());
  write_standard_error(std::string(erase_line) + live_);
}

std::string Console::excerpt(const base::Span& span, Style style) const {
  constexpr size_t widest = 160;
  const std::string number = std::to_string(span.line);
  const std::string margin(number.size(), ' ');
  std::string text = fmt::format("{}{} {}:{}:{}\n", margin, styled(Style::Quiet, "-->"), printable(span.file),
                                 span.line, span.column);
  constexpr size_t most_read = size_t{32} << 20;
  const base::MappedFile file(folders_.on_disk(span.file));
  const std::string content = base::mask_credentials(
      span.file == draft_.file ? std::string_view(draft_.text) : file.bytes().substr(0, most_read));
  std::string_view rest = base::without_bom(content);
  std::string_view line;
  for (uint32_t at = 0; at < span.line; ++at) line = base::pop_line(rest);
  if (line.empty() || line.find('\0') != std::string_view::npos) return text;

  // Of a long line, the part around the place.
  size_t before = std::max(span.column, 1U) - 1;
  const size_t skipped = before > widest - 20 ? before - widest / 4 : 0;
  line = first_code_points(line.substr(first_code_points(line, skipped).size()), widest);
  before -= skipped;
  std::string indent;
  const std::string lead = printable(first_code_points(line, before));
  for (std::string_view left = lead; !left.empty();)
    indent += base::pop_code_point(left) == "\t" ? '\t' : ' ';
  const std::string bar = styled(Style::Quiet, margin + " |");
  return text +
         fmt::format("{}\n{} {}\n{} {}{}\n", bar, styled(Style::Quiet, number + " |"), printable(line), bar,
                     indent,
                     styled(style, std::string(std::clamp<size_t>(span.width, 1, widest - before), '^')));
}

std::string Console::render(const base::Diagnostic& diagnostic) const {
  const Style style = diagnostic.severity == base::Severity::Error ? Style::Bad : Style::Warning;
  std::string text = styled(style, fmt::format("{}[{}]", name_of(diagnostic.severity), diagnostic.code)) +
                     styled(Style::Strong, ": " + printable(diagnostic.message)) + "\n";
  if (diagnostic.span && !diagnostic.span->file.empty()) text += excerpt(*diagnostic.span, style);
  const std::string margin(diagnostic.span ? std::to_string(diagnostic.span->line).size() : 1, ' ');
  const auto add = [&](std::string_view kind, const std::string& words) {
    text += fmt::format("{} {} {} {}\n", margin, styled(Style::Quiet, "="), styled(Style::Strong, kind),
                        printable(words));
  };
  for (const std::string& note : diagnostic.notes) add("note:", note);
  if (!diagnostic.help.empty()) add("help:", diagnostic.help);
  return text;
}

void Console::diagnostic(const base::Diagnostic& diagnostic, std::string_view output) {
  if (!json_) {
    text(output);
    text(render(diagnostic));
    return;
  }
  base::JsonObject object = event("diagnostic");
  object.text("code", diagnostic.code)
      .text("severity", name_of(diagnostic.severity))
      .text("message", base::mask_credentials(diagnostic.message));
  if (const std::optional<base::Span>& span = diagnostic.span; span && !span->file.empty()) {
    object.object("span", base::JsonObject()
                              .text("file", project::with_real_out(folders_, span->file))
                              .number("line", span->line)
                              .number("column", span->column));
  }
  std::vector<std::string> notes = diagnostic.notes;
  for (std::string& note : notes) note = base::mask_credentials(note);
  if (!notes.empty()) object.texts("notes", notes);
  if (!diagnostic.help.empty()) object.text("help", base::mask_credentials(diagnostic.help));
  if (!output.empty()) {
    const std::string plain = project::with_real_out(folders_, base::without_colour(output));
    object.text("output", base::mask_credentials(plain));
  }
  emit(object);
}

base::JsonObject Console::event(std::string_view type) {
  return base::JsonObject().text("type", type).number("version", 1);
}

void Console::answer(std::string_view text) { write_standard_output(text); }

}  // namespace cli
