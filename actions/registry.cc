#include "actions/registry.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/failed_program.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "base/helper_main.h"

namespace actions {

bool is_public_variable(std::string_view name) {
  constexpr std::string_view names[] = {"AR",
                                        "CC",
                                        "CCACHE_DISABLE",
                                        "CXX",
                                        "GLIBC_TUNABLES",
                                        "PATH",
                                        "PWD",
                                        "SOURCE_DATE_EPOCH",
                                        "TENON_TOOLCHAIN"};
  return name.ends_with("FLAGS") || std::ranges::count(names, name) > 0;
}

engine::ActionId Registry::add(engine::Action action, ActionInfo info) {
  for (const engine::Output& output : action.outputs) {
    if (!output.publish.empty()) engine_.publisher().list().declare(output.publish, info.maker);
  }
  if (const std::string& kept = action.policy.keeps_failure_in; !kept.empty())
    engine_.publisher().list().declare(kept, info.maker);
  const engine::ActionId id = engine_.add(std::move(action));
  const size_t index = static_cast<size_t>(id) - loaded_;
  infos_.resize(std::max(infos_.size(), index + 1));
  infos_[index] = std::move(info);
  return id;
}

const ActionInfo& Registry::info(engine::ActionId id) const {
  if (static_cast<size_t>(id) >= loaded_) return infos_.at(static_cast<size_t>(id) - loaded_);
  if (const auto known = loaded_infos_.find(id); known != loaded_infos_.end()) return known->second;
  base::Reader note(engine_.saved_note(id));
  ActionInfo info{.is_quiet = note.flag(),
                  .package = note.text(),
                  .language = note.text(),
                  .is_third_party = note.flag(),
                  .lacks_explainer = note.flag()};
  if (!note.at_end()) info.test = {std::string(note.text()), std::string(note.text())};
  return loaded_infos_[id] = std::move(info);
}

std::string Registry::note_of(engine::ActionId id) const {
  const ActionInfo& about = info(id);
  base::Writer note;
  note.flag(about.is_quiet).text(about.package).text(about.language).flag(about.is_third_party);
  note.flag(about.explainer || about.declared);
  if (about.test) note.text(about.test->package).text(about.test->name);
  return note.bytes();
}

void Registry::save(base::Writer& summary) const {
  summary.number(renames_.size());
  for (const auto& [path, shown] : renames_) summary.text(path).text(shown);
}

void Registry::load(base::Reader& summary, size_t actions) {
  loaded_ = actions;
  renames_.resize(summary.count());
  for (auto& rename : renames_) rename = {std::string(summary.text()), std::string(summary.text())};
}

void Registry::clear() {
  loaded_ = 0;
  loaded_infos_.clear();
  infos_.clear();
  renames_.clear();
}

void Registry::show_as(const std::string& path, const std::string& shown) {
  const std::string start = path + "/";
  const auto place = std::ranges::find_if(renames_, [&](const auto& rename) {
    return rename.first.size() < start.size() || rename.first == start;
  });
  if (place == renames_.end() || place->first != start)
    renames_.emplace(place, start, shown.empty() ? "" : shown + "/");
}

std::string Registry::as_shown(std::string text) const {
  for (const auto& [path, shown] : renames_) {
    if (base::contains(text, path)) text = base::replace_all(text, path, shown);
  }
  return text;
}

Explanation Registry::explain(engine::ActionId id, const engine::Result& failed) const {
  const engine::Action& action = engine_.graph().action(id);
  const ActionInfo& about = info(id);
  const engine::Failure& failure = *failed.failure;
  if (failure.fault) {
    base::Diagnostic fault = *failure.fault;
    fault.span = about.declared;
    if (action.policy.is_users_command && fault.code == "BLD0007")
      fault.help = "have the command write a file there, in `ctx.gen_dir`, or declare what it does write";
    return {{std::move(fault)}};
  }
  const std::string log = base::without_colour(failed.log);
  if (action.policy.is_program) {
    Explanation explanation{{failed_program(action, failed, engine_.folders())}};
    if (about.explainer) (*about.explainer)(explanation, log, failure);
    return explanation;
  }

  if (base::below(helpers_folder, action.arguments.front())) {
    if (std::optional<base::Diagnostic> told = base::helper_diagnostic(log)) {
      const std::string code = told->code;
      told->message = action.label + ": " + told->message;
      told->span = about.declared;
      return {{std::move(*told)}, failed.log.rfind("error[" + code + "]: ")};
    }
  }
  base::Diagnostic diagnostic{
      "BLD0001", fmt::format("cannot {} '{}'", kind_named(action.kind).failure_verb, action.label)};
  diagnostic.span = about.declared;
  if (failure.exit.signal != 0 || log.empty() || action.policy.is_users_command) {
    diagnostic.notes.push_back(fmt::format("'{}' {}", base::basename(action.arguments.front()),
                                           how_it_ended(failure.exit, action.policy)));
  }
  Explanation explanation{{std::move(diagnostic)}};
  if (about.explainer) (*about.explainer)(explanation, log, failure);
  return explanation;
}

}  // namespace actions
