#include "project/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/glob.h"
#include "project/manifest/parse.h"

namespace project {
namespace {

bool is_meant(const Target& target, const std::string& name) {
  if (target.is_placeholder()) return false;
  if (target.is_foreign()) return false;
  return is_called(target, target.name.value, name, target.program != nullptr && target.program->is_run()) ||
         (target.is_native() && is_called(target, "native", name, false));
}

Targets called(Targets targets, const std::string& name) {
  std::erase_if(targets, [&](const Target* target) { return !is_meant(*target, name); });
  return targets;
}

class Selector {
 public:
  Selector(const TargetGraph& graph, const Request& request)
      : graph_(graph),
        request_(request),
        kind_(request.goal == Goal::Test    ? ProgramKind::Test
              : request.goal == Goal::Bench ? ProgramKind::Bench
              : request.debugs              ? kind_to_debug()
                                            : ProgramKind::Bin) {}

  Selection select() && {
    if (request_.names.empty()) {
      add_all();
    } else {
      add_named();
    }
    add_projects();
    if (request_.goal == Goal::Run) require_one_program();
    if (request_.goal == Goal::Test) filter_tests();
    if (kind_ != ProgramKind::Bin) selection_.runs = selection_.programs;
    if (request_.goal == Goal::Test && request_.names.empty()) add(chosen(ProgramKind::Bin));
    if (request_.library != Library::None) check_forms();
    add_companions();
    return std::move(selection_);
  }

 private:
  // Of the members.
  Targets all(ProgramKind kind) const {
    Targets some = graph_.programs();
    std::erase_if(some,
                  [&](const Target* program) { return !program->is(kind) || !program->package().is_member; });
    return some;
  }

  Targets chosen(ProgramKind kind) const {
    Targets some = all(kind);
    std::erase_if(some, [](const Target* program) { return !program->owner->is_chosen; });
    return some;
  }

  // A program comes before a test of its name. Without a name, a test is meant only where there is no
  // program.
  ProgramKind kind_to_debug() const {
    if (request_.names.empty() && !projects_for("").empty()) return ProgramKind::Bin;
    for (const ProgramKind kind : {ProgramKind::Bin, ProgramKind::Test, ProgramKind::Bench}) {
      if (!(request_.names.empty() ? chosen(kind) : called(all(kind), request_.names.front())).empty())
        return kind;
    }
    return ProgramKind::Bin;
  }

  void add(const Targets& programs) {
    for (const Target* program : programs) {
      if (added_.insert(program).second) selection_.programs.push_back(program);
    }
  }

  void add_chosen_libraries() {
    for (const Package* member : graph_.packages().chosen) {
      if (member->manifest.foreign) continue;
      const PackageTargets& targets = graph_.targets_of(*member);
      // An empty [native] stands for all dependencies, which the package's own tables may not use.
      const bool has_others =
          targets.libraries.size() > 1 ||
          (request_.library == Library::None && !targets.programs_of(ProgramKind::Bin).empty());
      const bool skips_native = has_others && !targets.native().owner->has_native;
      selection_.libraries.insert(selection_.libraries.end(),
                                  targets.libraries.begin() + (skips_native ? 1 : 0),
                                  targets.libraries.end());
    }
  }

  // Those that a name may mean a target of. An empty name stands for all that the command acts on.
  Targets projects_for(const std::string& name) const {
    Targets projects;
    for (const Package* member : graph_.packages().members) {
      const Target& project = graph_.targets_of(*member).native();
      const size_t colon = name.find(':');
      const bool is_named =
          colon != std::string::npos && base::name_matches(name.substr(0, colon), member->name());
      if (project.is_foreign() && request_.goal != Goal::Bench && (is_named || project.owner->is_chosen))
        projects.push_back(&project);
    }
    return projects;
  }

  void add_projects() {
    if (request_.goal == Goal::Run && !selection_.programs.empty()) return;
    if (request_.names.empty()) selection_.projects = projects_for("");
    for (const std::string& name : request_.names) {
      if (base::has_wildcard(name) || std::ranges::count(selection_.open_names, name) > 0)
        base::append_new(selection_.projects, projects_for(name));
    }
  }

  void add_all() {
    if (request_.goal != Goal::Run && request_.goal != Goal::Bench) add_chosen_libraries();
    if (request_.goal == Goal::Install ? request_.library == Library::Shared
                                       : request_.library != Library::None)
      return;
    add(chosen(kind_));
    if (request_.goal == Goal::Check) {
      add(chosen(ProgramKind::Test));
      add(chosen(ProgramKind::Bench));
    }
    loads_all_plugins_ = request_.goal != Goal::Run && kind_ == ProgramKind::Bin;
  }

  void add_named() {
    const bool is_any_kind = request_.goal == Goal::Build || request_.goal == Goal::Check;
    std::unordered_set<const Target*> named;
    for (const std::string& name : request_.names) {
      const Targets found = is_any_kind ? targets_named(graph_, name) : called(all(kind_), name);
      if (found.empty() && projects_for(name).empty()) refuse_unknown(name, is_any_kind);
      if (found.empty()) selection_.open_names.push_back(name);
      named.insert(found.begin(), found.end());
    }
    for (const Target* program : graph_.programs()) {
      if (named.contains(program)) add({program});
    }
    for (const Target* library : graph_.libraries()) {
      if (named.contains(library)) selection_.libraries.push_back(library);
    }
    if (request_.library != Library::None && selection_.libraries.empty()) add_chosen_libraries();
  }

  std::string owner() const {
    const Packages& packages = graph_.packages();
    if (!packages.is_workspace()) return "the package";
    return packages.chosen.size() == 1 ? fmt::format("the package '{}'", packages.chosen.front()->name())
                                       : "the workspace";
  }

  std::string help_if_none() const {
    return fmt::format("add a [{}.NAME] table to {}", traits_of(kind_).table, manifest_name);
  }

  void refuse_if_features_are_off(const std::string& name) const {
    for (const Package* member : graph_.packages().members) {
      const ConfiguredPackage& owner = *graph_.targets_of(*member).native().owner;
      for (const Program& program : member->manifest.programs) {
        if (name != member->name() + ":" + program.name.value &&
            (!owner.is_chosen || name != program.name.value))
          continue;
        const Native keys = add_up(member->manifest, program.layers, owner.layers);
        if (const Text* feature = missing_feature(keys, *member)) {
          throw base::Error(
              "CLI0001", fmt::format("'{}' needs the feature '{}', which is off", name, feature->value),
              fmt::format("add --features {}{}", owner.is_chosen ? "" : member->name() + "/", feature->value),
              feature->span);
        }
      }
    }
  }

  [[noreturn]] void refuse_unknown(const std::string& name, bool is_any_kind) const {
    refuse_if_features_are_off(name);
    const bool has_package = base::contains(name, ":");
    std::vector<std::string> known;
    std::vector<std::string> elsewhere;
    for (const Targets* targets : {&graph_.programs(), &graph_.libraries()}) {
      for (const Target* target : *targets) {
        const bool fits = is_any_kind || target->is(kind_) ||
                          (request_.debugs && target->program != nullptr && target->program->is_run());
        if (!target->package().is_member || target->is_native() || !fits) continue;
        base::append_new(known, std::vector{target->owner->is_chosen && !has_package ? target->name.value
                                                                                     : target->full_name()});
        if (target->name.value == name) elsewhere.push_back(target->full_name());
      }
    }
    std::string help = choices_for(elsewhere.empty() ? name : elsewhere.front(), known, help_if_none());
    if (elsewhere.size() > 1) help = "name one of: " + base::join_words(elsewhere, ", ");
    if (elsewhere.empty() && graph_.packages().is_workspace() &&
        std::ranges::count(graph_.packages().members, name, &Package::name) > 0)
      help = fmt::format("'{0}' is a package; choose it with `-p {0}`", name);
    throw base::Error("CLI0001",
                      fmt::format("{} has no {} '{}'",
                                  has_package && graph_.packages().is_workspace() ? "the workspace" : owner(),
                                  is_any_kind       ? "program"
                                  : request_.debugs ? "program or test"
                                                    : traits_of(kind_).table,
                                  name),
                      help);
  }

  void require_one_program() const {
    if (selection_.programs.size() == 1 || !selection_.projects.empty()) return;
    std::vector<std::string> known;
    for (const Target* program : selection_.programs.empty() ? all(ProgramKind::Bin) : selection_.programs)
      known.push_back(program->owner->is_chosen ? program->name.value : program->full_name());
    throw base::Error(
        "CLI0001",
        owner() + (selection_.programs.empty() ? " has no program to run" : " has several programs"),
        known.empty() ? help_if_none() : "name one of: " + base::join_words(known, ", "));
  }

  void filter_tests() {
    const TestOptions& options = request_.tests;
    Targets& tests = selection_.programs;
    if (tests.empty() && selection_.projects.empty()) {
      for (const Package* member : graph_.packages().chosen) {
        for (const Program& program : member->manifest.programs) {
          if (program.kind == kind_) refuse_if_features_are_off(program.name.value);
        }
      }
      throw base::Error("TST0002", owner() + " has no test", help_if_none());
    }
    std::vector<std::string> known_tags;
    for (const Target* test : tests) base::append_new(known_tags, values_of(test->keys.tags));
    std::erase_if(tests,
                  [&](const Target* test) { return !is_tagged_in(values_of(test->keys.tags), options); });
    if (tests.empty() && selection_.projects.empty()) {
      const bool is_unknown =
          !options.tags.empty() && std::ranges::count(known_tags, options.tags.front()) == 0;
      throw base::Error("TST0002", "the tags leave no test to run",
                        is_unknown ? choices_for(options.tags.front(), known_tags,
                                                 "give a test tags = [\"" + options.tags.front() + "\"]")
                                   : "leave out a --tag or a --skip-tag");
    }
    if (options.shards > 1) keep_shard(tests);
    added_ = {tests.begin(), tests.end()};
  }

  // By name, so that every machine deals them alike.
  void keep_shard(Targets& tests) const {
    std::map<std::string, const Target*> sorted;
    for (const Target* test : std::exchange(tests, {})) sorted.emplace(test->full_name(), test);
    size_t index = 0;
    for (const auto& [name, test] : sorted) {
      if (index++ % request_.tests.shards == request_.tests.shard - 1) tests.push_back(test);
    }
  }

  void check_forms() const {
    const std::unordered_set<const Target*> asked(selection_.libraries.begin(), selection_.libraries.end());
    for (const Target* library : selection_.libraries) {
      if (library->is_shared()) continue;
      if (library->form != request_.library) {
        throw base::Error(
            "CLI0001",
            fmt::format("'{}' belongs to no package that the command acts on", library->full_name()),
            "--lib makes the libraries of members; name each as PACKAGE:NAME, or choose its package with -p");
      }
      if (library->form != Library::Shared) continue;
      for (const Target* held : held_by(*library)) {
        if (!asked.contains(held) || held->keys.sources.empty()) continue;
        throw base::Error("LNK0005",
                          fmt::format("--shared would put '{}' both in its own shared library and in '{}'",
                                      graph_.label_of(*held), graph_.label_of(*library)),
                          "name one library, or set shared = true in the tables of both", library->name.span);
      }
    }
  }

  // A program may load any plugin of its package. On Windows a plugin links with the first program.
  void add_companions() {
    for (const Target* user : Targets(selection_.programs)) {
      for (const auto& [name, program] : user->started) add({program});
      for (const Target* program : user->siblings->script_programs) {
        if (program->kind == Target::Kind::Program && program->owner == user->owner &&
            reads_generated_files(*user))
          add({program});
      }
    }
    std::vector<const PackageTargets*> packages;
    for (const Target* program : selection_.programs)
      base::append_new(packages, std::vector{program->siblings});
    if (loads_all_plugins_) {
      for (const Package* member : graph_.packages().chosen)
        base::append_new(packages, std::vector{&graph_.targets_of(*member)});
    }
    for (const PackageTargets* package : packages) {
      const Targets plugins = package->programs_of(ProgramKind::Plugin);
      const Targets bins = package->programs_of(ProgramKind::Bin);
      if (!plugins.empty() && !bins.empty() && request_.platform.format == actions::Format::Pe)
        add({bins.front()});
      add(plugins);
    }
  }

  const TargetGraph& graph_;
  const Request& request_;
  ProgramKind kind_;
  Selection selection_;
  std::unordered_set<const Target*> added_;
  bool loads_all_plugins_ = false;
};

}  // namespace

Targets Selection::wanted() const {
  Targets needed = libraries;
  Targets linked = programs;
  std::erase_if(linked, std::mem_fn(&Target::is_command));
  for (const Target* program : linked) base::append(needed, program->dependencies);
  Targets all = link_order(needed);
  base::append(all, linked);
  return all;
}

Selection select_targets(const TargetGraph& graph, const Request& request) {
  if (request.only_binding) return {{&graph.targets_of(only_chosen(graph.packages())).native()}};
  return Selector(graph, request).select();
}

bool is_called(const Target& project, const std::string& own_name, const std::string& name, bool is_test) {
  const auto matches = [&](std::string_view pattern, const std::string& text) {
    return pattern == text || (is_test && base::name_matches(pattern, text));
  };
  // A foreign test's own name may have a colon.
  const size_t colon = name.find(':');
  if (project.owner->is_chosen && (colon == std::string::npos || project.is_foreign()) &&
      matches(name, own_name))
    return true;
  return colon != std::string::npos && matches(name.substr(0, colon), project.package().name()) &&
         matches(name.substr(colon + 1), own_name);
}

bool is_tagged_in(const std::vector<std::string>& tags, const TestOptions& options) {
  const auto has_one_of = [&](const std::vector<std::string>& some) {
    return std::ranges::find_first_of(tags, some) != tags.end();
  };
  return (options.tags.empty() || has_one_of(options.tags)) && !has_one_of(options.skipped_tags);
}

Targets targets_named(const TargetGraph& graph, const std::string& name) {
  Targets programs = called(graph.programs(), name);
  if (!programs.empty()) return programs;
  return called(graph.libraries(), name);
}

const Package& only_chosen(const Packages& packages) {
  if (packages.chosen.size() == 1) return *packages.chosen.front();
  if (packages.top().is_member && packages.chosen.size() == packages.members.size()) return packages.top();
  throw base::Error("CLI0001", "this command works on one package, and the workspace has several",
                    "start it in a member's folder, or name one with -p");
}

}  // namespace project
