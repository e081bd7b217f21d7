#include "rules/compile_database.h"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "project/outputs/output_base.h"
#include "rules/analysis.h"
#include "rules/foreign/analysis.h"
#include "rules/foreign/built_files.h"
#include "rules/language.h"
#include "rules/planner.h"
#include "rules/sources.h"

namespace rules {
namespace {

std::string entries_for(const SourceInfo& info, const Context& context) {
  std::string entries;
  for (const Language* language : languages()) {
    const std::vector<RootedPath> sources = sources_in(*language, info);
    if (!sources.empty()) entries += language->editor_entries(info, sources, context);
  }
  return entries;
}

// The entries that the last build wrote. Each is a line that ends with its file.
class EarlierEntries {
 public:
  explicit EarlierEntries(const Context& context) : folders_(context.engine().folders()) {}

  // With the earlier entry of each file that has one.
  std::string in_place_of(std::string_view entries) {
    if (!by_file_) {
      by_file_.emplace();
      const std::string text =
          base::read_file(base::join(folders_.out, project::compile_commands_name)).value_or("");
      for (const std::string& line : lines_of(text)) by_file_->emplace(file_of(line), line);
    }
    std::string kept;
    for (const std::string& line : lines_of(entries)) {
      const auto earlier = by_file_->find(file_of(line));
      kept += ",\n" + (earlier != by_file_->end() ? earlier->second : line);
    }
    return kept;
  }

 private:
  static constexpr std::string_view file_key = ",\"file\":";

  static std::vector<std::string> lines_of(std::string_view text) {
    std::vector<std::string> lines = base::split(text, "\n");
    for (std::string& line : lines) line.resize(line.find_last_not_of(',') + 1);
    std::erase_if(lines, [](const std::string& line) {
      return !base::contains(line, file_key) || !line.ends_with('}');
    });
    return lines;
  }

  static std::string file_of(const std::string& line) { return line.substr(line.rfind(file_key)); }

  const engine::Folders& folders_;
  std::optional<base::TextMap<std::string>> by_file_;
};

// Of a target that was not asked for, as far as that can be known without making anything.
std::string entries_of_unwanted(const Target& target, const std::unordered_set<const Target*>& wanted,
                                const Context& context) try {
  std::deque<CompileInfo> libraries;
  std::vector<const CompileInfo*> visible;
  for (const Target* library : target.visible)
    visible.push_back(
        &libraries.emplace_back(make_compile_info(*library, context.analysis.known_files(*library->owner))));
  SourceInfo info =
      make_source_info(target, context.analysis.known_files(*target.owner), std::move(visible), context);
  for (const Target* sibling : target.inherits) {
    if (wanted.contains(sibling))
      base::append(info.system.compile_flags,
                   context.analysis.system_libraries(*sibling).get().compile_flags);
  }
  return entries_for(info, context);
} catch (const base::Error&) {
  return {};  // the fault is reported when that target is asked for
}

}  // namespace

std::string compile_database(const Context& context) {
  const Targets wanted = with_members(context.analysis.wanted());
  engine::NodeIds nodes;
  for (const Target* target : wanted) nodes.push_back(context.analysis.compiled(*target).node());
  ForeignAnalysis& foreign = context.analysis.foreign();
  for (const Target* project : foreign.projects()) nodes.push_back(foreign.steps(*project).node());
  context.engine().require(nodes);
  const std::unordered_set<const Target*> is_wanted(wanted.begin(), wanted.end());
  std::string others;
  EarlierEntries earlier(context);
  for (const Targets* targets : {&context.targets.libraries(), &context.targets.programs()}) {
    for (const Target* target : with_members(*targets)) {
      if (!target->package().is_member || is_wanted.contains(target)) continue;
      // pkg-config is not asked about it, since that might fail.
      const auto lacks_flags = [&](const Target* each) {
        return !each->keys.pkg_config.empty() && !is_wanted.contains(each);
      };
      const std::string entries = entries_of_unwanted(*target, is_wanted, context);
      others += lacks_flags(target) || std::ranges::any_of(target->inherits, lacks_flags)
                    ? earlier.in_place_of(entries)
                    : entries;
    }
  }
  std::string text;
  for (const Target* target : wanted) text += context.analysis.compiled(*target).get().editor_entries;
  for (const Target* project : foreign.projects())
    text += foreign_editor_entries(*foreign.steps(*project).get());
  text += others;
  // In place of the first entry's comma.
  return text.replace(0, 1, "[") + "\n]\n";
}

}  // namespace rules
