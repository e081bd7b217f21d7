// Where everything that Tenon says goes: text to standard error, or JSON to standard output.
// Standard output is otherwise left to what a command was asked for, and to the program that `run` runs.
#pragma once

#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "base/json.h"
#include "base/printable.h"
#include "cli/options.h"
#include "engine/folders.h"

namespace cli {

enum class Style : uint8_t { Good, Bad, Warning, Quiet, Strong };

class Console {
 public:
  explicit Console(const Options& options);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { live(""); }

  bool is_json() const { return json_; }
  bool is_verbose() const { return verbose_; }
  bool has_live_line() const { return terminal_ && !json_; }
  // Spans name files from the root, and a path into out/ is shown where it lies.
  void set_folders(engine::Folders folders) { folders_ = std::move(folders); }

  // Spans in that manifest are in this text, which is not on disk yet.
  void set_draft(project::Draft draft) { draft_ = std::move(draft); }

  std::string styled(Style style, std::string_view text) const;
  // "  Linking app".
  std::string status_line(std::string_view verb, std::string_view rest, Style style = Style::Good) const;
  void status(std::string_view verb, std::string_view rest, Style style = Style::Good);
  // Whole lines, with their colour taken out if it is not wanted.
  void text(std::string_view lines);
  // One line under all the rest, which the next replaces. Empty removes it.
  void live(std::string line);
  // `output` is a tool's, and comes first.
  void diagnostic(const base::Diagnostic& diagnostic, std::string_view output = {});

  static base::JsonObject event(std::string_view type);
  static void emit(const base::JsonObject& event) { answer(event.str() + "\n"); }
  // What the command was asked for.
  static void answer(std::string_view text);

 private:
  std::string render(const base::Diagnostic& diagnostic) const;
  std::string excerpt(const base::Span& span, Style style) const;

  bool json_;
  bool verbose_;
  bool terminal_;
  bool colour_;
  engine::Folders folders_;
  project::Draft draft_;
  std::string live_;
};

using base::printable;

}  // namespace cli
