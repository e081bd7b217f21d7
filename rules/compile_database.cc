#include "rules/compile_database.h"

#include <deque>
#include <unordered_set>

#include "rules/analysis.h"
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
  context.engine().require(nodes);
  const std::unordered_set<const Target*> is_wanted(wanted.begin(), wanted.end());
  std::string others;
  for (const Targets* targets : {&context.targets.libraries(), &context.targets.programs()}) {
    for (const Target* target : with_members(*targets)) {
      if (target->package().is_member && !is_wanted.contains(target))
        others += entries_of_unwanted(*target, is_wanted, context);
    }
  }
  std::string text;
  for (const Target* target : wanted) text += context.analysis.compiled(*target).get().editor_entries;
  text += others;
  // In place of the first entry's comma.
  return text.replace(0, 1, "[") + "\n]\n";
}

}  // namespace rules
