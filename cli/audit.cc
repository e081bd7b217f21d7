// audit and why, which read what a build recorded, and build nothing.
#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <ctime>

#include "audit/build_info.h"
#include "audit/diff.h"
#include "audit/formats/formats.h"
#include "audit/inspect.h"
#include "audit/json.h"
#include "audit/questions.h"
#include "audit/symbol_answer.h"
#include "audit/text.h"
#include "audit/why.h"
#include "base/filesystem.h"
#include "base/path.h"
#include "cli/builder.h"
#include "cli/commands.h"

namespace cli {
namespace {

std::string local_time(std::time_t time) {
  std::tm parts{};
  localtime_r(&time, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", &parts)};
}

// As it was typed, and as a journal would name the file that it leads to from where the user stands.
std::vector<std::string> readings_of(const Options& options, const engine::Folders& project,
                                     const std::string& path) {
  const std::string absolute = base::normal_path(path_given(options, path));
  const std::optional<std::string_view> in_out = base::below(project.out, absolute);
  return {path, in_out ? base::join(engine::out_folder, *in_out) : base::relative_to(project.root, absolute),
          absolute, base::real_path(absolute).value_or(absolute)};
}

std::string write_whole(const audit::Audit& found, const std::string& format, bool verbose) {
  const std::map<std::string_view, std::string (*)(const audit::Audit&)> writers{
      {"json", audit::write_json},
      {"cyclonedx", audit::cyclonedx},
      {"spdx", audit::spdx},
      {"provenance", audit::provenance},
      {"html", audit::html}};
  return format == "text" ? audit::write_text(found, verbose) : writers.at(format)(found);
}

std::string format_of(const Options& options) {
  return options.json && options.audit.format == "text" ? "json" : options.audit.format;
}

audit::Audit read_saved(const Options& options, const std::string& file) {
  const std::string path = path_given(options, file);
  std::string text;
  base::read_chunks(base::open_file(path, O_RDONLY).get(), path,
                    [&](std::string_view chunk) { text += chunk; });
  return audit::read_json(text, file);
}

// Returns the exit status. `file_readings` are for --file.
int answer(const Options& options, const audit::Audit& found, const std::vector<std::string>& file_readings) {
  const AuditOptions& asked = options.audit;
  const std::string format = format_of(options);
  const bool json = format == "json";
  if (asked.symbol.empty() && asked.file.empty() && asked.diff.empty()) {
    Console::answer(write_whole(found, format, options.verbose || asked.all));
    return 0;
  }
  if (!json && format != "text")
    throw base::Error("CLI0001", "--format " + format + " is for the whole audit",
                      "ask the question without it, or with --json");
  if (!asked.symbol.empty()) {
    constexpr int statuses[] = {0, 1, 3};
    const audit::SymbolAnswer said = audit::answer_symbol(found, asked.symbol, json);
    Console::answer(said.text);
    return statuses[static_cast<size_t>(said.presence)];
  }
  // For --diff, both go through JSON, which has no place for names that are not UTF-8.
  Console::answer(!asked.file.empty()
                      ? audit::answer_file(found, file_readings, json)
                      : audit::write_diff(read_saved(options, asked.diff),
                                          audit::read_json(audit::write_json(found), ""), json));
  return 0;
}

// Standard output holds one document, and nothing else.
Options in_words(Options options) {
  options.json = false;
  return options;
}

int answer_and_deny(const Options& options, const audit::Audit& found,
                    const std::vector<std::string>& file_readings) {
  int status = answer(options, found, file_readings);
  for (const std::string& kind : options.audit.deny) {
    const std::optional<base::Diagnostic> denied = audit::denial(found, kind);
    if (!denied) continue;
    Console(in_words(options)).diagnostic(*denied);
    status = exit_status_of(*denied);
  }
  return status;
}

int audit_saved(const Options& options) {
  const audit::Audit saved = read_saved(options, options.audit.from);
  if (!options.word.empty()) {
    const std::string path = path_given(options, options.word);
    const base::Digest found = base::Digest::of_file(base::open_file(path, O_RDONLY).get(), path);
    if (found != saved.digest) {
      throw base::Error({.code = "AUD0007",
                         .message = fmt::format("'{}' is not the file that '{}' describes", options.word,
                                                options.audit.from),
                         .help = "take the audit of the same release and target; a file that was stripped or "
                                 "signed later has other bytes",
                         .notes = {fmt::format("the audit is of '{}' for {}, sha256:{}", saved.name,
                                               saved.target, saved.digest.hex()),
                                   "the file is sha256:" + found.hex()}});
    }
    Console(in_words(options))
        .status("Matches", fmt::format("'{}' is the file that the audit describes", options.word));
  }
  return answer_and_deny(options, saved, {options.audit.file});
}

// If the profile has been built for only one target, the user need not name it.
std::string folder_to_audit(const Options& options, const engine::Folders& folders) {
  const std::string usual = project::output_folder(options.request.profile, options.targets.front());
  std::vector<std::string> built = project::output_folders(folders);
  std::erase_if(built,
                [&](const std::string& folder) { return base::parent(folder) != base::parent(usual); });
  return built.size() == 1 && options.target_names.empty() && options.toolchain.empty() ? built.front()
                                                                                        : usual;
}

// Without --profile or --target, in whichever folder that was.
std::optional<engine::Journal> last_work(const Options& options, const engine::Folders& project,
                                         std::string& folder) {
  std::optional<engine::Journal> latest;
  int64_t latest_ns = 0;
  const std::vector<std::string> folders =
      options.names_folder
          ? std::vector{project::output_folder(options.request.profile, options.targets.front())}
          : project::output_folders(project);
  for (const std::string& each : folders) {
    const std::string kept = project.on_disk(audit::journals_in(each));
    std::optional<engine::Journal> journal = engine::Journal::of_product(kept, engine::Journal::latest_work);
    const int64_t written_ns =
        std::max(base::stamp_of(engine::Journal::newest_path(kept).c_str()).modified_ns,
                 base::stamp_of(engine::Journal::changes_path(kept).c_str()).modified_ns);
    if (!journal || (latest && std::pair(journal->time, written_ns) < std::pair(latest->time, latest_ns)))
      continue;
    latest = std::move(journal);
    latest_ns = written_ns;
    folder = each;
  }
  return latest;
}

// For an output that the last build did not look at: the last build that did.
std::optional<engine::Journal> work_on(const std::vector<std::string>& paths, const engine::Folders& project,
                                       std::string& folder) {
  for (const std::string& each : project::output_folders(project)) {
    for (const std::string& path : paths) {
      if (!base::below(each, path)) continue;
      folder = each;
      return engine::Journal::of_product(project.on_disk(audit::journals_in(each)), path);
    }
  }
  return std::nullopt;
}

// Where nothing was built, a lock would make a folder that nobody asked for, or fail among read-only sources.
std::optional<project::OutputBase> lock_if_built(const Options& options, const engine::Folders& folders,
                                                 Console& console) {
  console.set_folders(folders);
  if (project::output_folders(folders).empty() && !project::is_foreign_out(folders)) return std::nullopt;
  return open_output_base(options, console);
}

}  // namespace

int audit_output(const Options& options, Console& console) {
  if (!options.audit.from.empty()) return audit_saved(options);
  require_one_target(options);
  const engine::Folders folders = find_folders(options);
  const std::optional<project::OutputBase> lock = lock_if_built(options, folders, console);
  const audit::Subject subject =
      audit::find_subject(folders, folder_to_audit(options, folders), path_given(options, "."), options.word);
  const AuditOptions& asked = options.audit;
  const bool is_for_saving = format_of(options) == "json" && asked.file.empty() && asked.diff.empty();
  return answer_and_deny(
      options,
      audit::inspect(subject, {.left_members = asked.all, .symbols = is_for_saving || !asked.symbol.empty()}),
      readings_of(options, folders, asked.file));
}

int why(const Options& options, Console& console) {
  require_one_target(options);
  const engine::Folders folders = find_folders(options);
  const std::optional<project::OutputBase> lock = lock_if_built(options, folders, console);
  std::string folder;
  std::optional<engine::Journal> journal = last_work(options, folders, folder);
  if (!journal)
    throw base::Error("AUD0001", "no build has left a record",
                      "build first, with the same --profile and --target");
  std::optional<std::vector<audit::Reason>> reasons = audit::reasons_of(*journal);
  std::string_view which = "with work to do";
  if (!options.word.empty()) {
    const std::vector<std::string> paths = readings_of(options, folders, options.word);
    reasons = audit::reasons_about(*journal, std::move(*reasons), paths);
    if (auto earlier = reasons ? std::nullopt : work_on(paths, folders, folder)) {
      journal = std::move(earlier);
      reasons = audit::reasons_about(*journal, audit::reasons_of(*journal), paths);
      which = "of that output";
    }
  }
  if (!reasons) {
    throw base::Error("AUD0004",
                      fmt::format("no step of the last build in {} read or made '{}'", folder, options.word),
                      "name a source, a header or an output; or nothing, for every step");
  }
  if (options.json) {
    Console::answer(audit::write_reasons_json(*journal, *reasons));
    return 0;
  }
  Console::answer(fmt::format("The last build {} was in {}, at {}.\n\n", which,
                              project::with_real_out(folders, folder), local_time(journal->time)) +
                  (reasons->empty()
                       ? audit::line(fmt::format("Nothing ran for '{}', or because of it.", options.word))
                       : audit::write_reasons(*journal, *reasons, options.verbose)));
  return 0;
}

}  // namespace cli
