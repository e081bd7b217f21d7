#include "rules/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "rules/analysis.h"
#include "rules/debug/launch.h"
#include "rules/foreign/plan.h"
#include "rules/installed_files.h"
#include "rules/link/library.h"
#include "rules/link/link_info.h"
#include "rules/link/program.h"
#include "rules/link/shared_library.h"
#include "rules/script/generators.h"
#include "rules/tidy/plan.h"

namespace rules {
namespace {

class Planner {
 public:
  Planner(const project::Selection& selection, const Context& context)
      : selection_(selection),
        context_(context),
        analysis_(context.analysis),
        wanted_(analysis_.wanted()),
        asked_(selection.libraries.begin(), selection.libraries.end()) {
    plan_.notes = context.targets.packages().warnings;
    std::unordered_set<const ConfiguredPackage*> seen;
    for (const Target* target : wanted_) {
      if (seen.insert(target->owner).second) packages_.push_back(target->owner);
      if (target->kind == Target::Kind::Program) programs_.push_back(target);
    }
  }

  Lowered plan() && {
    if (context_.request.goal == project::Goal::Check) return std::move(*this).plan_check();
    wait_for_targets();
    std::vector<TestRun> runs = plan_foreign_projects(selection_, context_, plan_);
    refuse_second_copies(wanted_, context_);
    for (const ConfiguredPackage* package : packages_) {
      if (package->package().is_member) analysis_.generators(*package).get()->plan(programs_, plan_);
    }
    for (const Target* target : wanted_) add_part(info_of(*target));
    add_libraries();
    for (const Target* program : programs_)
      plan_program(analysis_.program(*program).get(), programs_, context_, plan_);
    for (const Target* test : selection_.runs) add_run(runs.emplace_back(add_test_run(*test, context_)));
    if (context_.request.goal == project::Goal::Install) plan_installed_files(context_, plan_);
    std::vector<BindingCheck> checks = add_binding_checks();
    refuse_clashes(plan_, context_.folder);
    add_warnings();
    add_files();
    return {std::move(plan_), std::move(runs), std::move(checks)};
  }

 private:
  Lowered plan_check() && {
    plan_foreign_projects(selection_, context_, plan_);
    plan_.goals = add_tidy_steps(selection_, context_, plan_.notes);
    add_files();
    return {std::move(plan_)};
  }

  void add_run(const TestRun& run) {
    keep_debug_folder(run, context_);
    if (context_.request.debugs) {
      plan_.launch = launch_of(run, context_);
    } else {
      (run.test->is(ProgramKind::Test) ? plan_.goals : plan_.benches).push_back(run.action);
    }
  }

  void add_files() {
    for (const ConfiguredPackage& package : context_.targets.configured())
      plan_.files.push_back(analysis_.known_files(package));
  }

  const LinkInfo& info_of(const Target& target) const { return *analysis_.link_info(target).get(); }

  // For all at once, since each wait starts the plan again.
  void wait_for_targets() {
    engine::NodeIds nodes;
    for (const Target* target : wanted_) {
      nodes.push_back(target->program != nullptr ? analysis_.program(*target).node()
                      : target->is_shared()      ? analysis_.shared_library(*target).node()
                                                 : analysis_.link_info(*target).node());
      if (!target->keys.bindings.empty()) nodes.push_back(analysis_.modules(*target).node());
    }
    for (const Target* test : selection_.runs) nodes.push_back(analysis_.files_of(*test).node());
    context_.engine().require(nodes);

    engine::NodeIds modules;
    for (const Target* target : wanted_) {
      if (target->keys.bindings.empty()) continue;
      for (const Module& module : analysis_.modules(*target).get()) {
        plan_.goals.push_back(module.action);
        modules.emplace_back(module.action);
      }
    }
    if (context_.request.checks_links) context_.engine().require(modules);
  }

  void add_shared_library(const Target& library, project::PlannedTarget& planned) {
    const std::vector<BuiltDylib>& dylibs = analysis_.shared_library(library).get()->built_dylibs;
    for (const BuiltDylib& dylib : dylibs) {
      const bool is_own = &dylib == &dylibs.back();
      planned.dylibs.push_back(dylib.name);
      plan_dylib(dylib, context_, plan_);
      plan_.makers.insert(dylib.maker);
      (is_own && asked_.contains(&library) ? plan_.artifacts : plan_.inner_artifacts)
          .push_back({.kind = "shared-library",
                      .name = is_own ? library.name.value : dylib.name,
                      .path = base::join(context_.folder, dylib.names.front()),
                      .action = dylib.binary.action,
                      .package = library.package().name()});
    }
    plan_neighbours(neighbours_of(analysis_.link_parts({&library}), context_), context_.folder, context_,
                    plan_);
  }

  void add_part(const LinkInfo& part) {
    project::PlannedTarget& planned = plan_.targets[&part.target];
    planned.has_archive = part.archive.has_value();
    planned.has_code = part.archive || !part.searched_archives.empty() || !part.prebuilt.archives.empty() ||
                       !part.prebuilt.dylibs.empty();
    for (const SharedLibrary& dylib : part.prebuilt.dylibs) planned.dylibs.push_back(dylib.name);

    if (part.own_dylib) {
      const std::string& file = part.prebuilt.dylibs.back().name;
      plan_.goals.push_back(part.own_dylib->action);
      plan_.copies.insert(part.own_dylib->copies.begin(), part.own_dylib->copies.end());
      plan_.inner_artifacts.push_back({.kind = "shared-library",
                                       .name = file,
                                       .path = base::join(context_.folder, file),
                                       .action = part.own_dylib->action,
                                       .package = part.package().name()});
    }
    if (part.target.is_shared()) add_shared_library(part.target, planned);
    if (!part.archive) return;
    plan_.goals.push_back(std::get<engine::Produced>(part.archive->content).action);
    if (publishes_archive(part.target, context_)) {
      plan_.artifacts.push_back({.kind = "library",
                                 .name = part.target.name.value,
                                 .path = part.archive->path,
                                 .action = plan_.goals.back(),
                                 .package = part.package().name()});
    }
  }

  // A library without headers is only a part of its package's programs.
  bool is_private(const Target& library) const {
    return context_.request.goal == project::Goal::Install &&
           (!library.siblings->programs_of(ProgramKind::Bin).empty() || !info_of(library).archive) &&
           public_headers(info_of(library)).empty();
  }

  void add_libraries() {
    const bool is_for_others = context_.request.library != project::Library::None;
    // A package without a library may still wrap those of its dependencies.
    const bool is_alone = selection_.libraries.size() == 1;
    bool has_any = false;
    for (const Target* library : wanted_) {
      if (!library->implies_form && (!is_for_others || !asked_.contains(library))) continue;
      if (library->is_absent_native() && !is_alone) continue;
      has_any |= is_private(*library) || add_library(*library, context_, plan_);
    }
    if (!is_for_others || has_any || selection_.libraries.empty() ||
        context_.request.goal == project::Goal::Install)
      return;
    const Package& package = selection_.libraries.front()->package();
    throw base::Error("PKG0002", fmt::format("the package '{}' has no library", package.name()),
                      "give it `sources` or `include` under [native]", package.manifest.name.span);
  }

  std::vector<BindingCheck> add_binding_checks() {
    std::vector<BindingCheck> checks;
    const auto binds = [](const Target* target) { return !target->keys.bindings.empty(); };
    if (!context_.request.checks_links || std::ranges::none_of(wanted_, binds)) return checks;
    Targets checked = programs_;
    std::erase_if(checked, [](const Target* program) { return program->is(ProgramKind::Plugin); });
    const Targets in_programs = project::link_order(checked);
    for (const Target* library : selection_.libraries) {
      if (std::ranges::count(in_programs, library) == 0) checked.push_back(library);
    }
    for (const Target* target : checked) {
      std::optional<BindingCheck> check = add_binding_check(analysis_.link_parts({target}), context_);
      if (!check) continue;
      plan_.goals.push_back(check->link);
      checks.push_back(std::move(*check));
    }
    return checks;
  }

  void add_warnings() {
    for (const ConfiguredPackage* package : packages_) {
      for (const Target* tool : analysis_.generators(*package).get()->tools())
        base::append(plan_.notes, analysis_.compiled(*tool).get().warnings);
      base::append(plan_.notes, package->script.warnings);
    }
    for (const Target* target : with_members(wanted_))
      base::append(plan_.notes, analysis_.compiled(*target).get().warnings);
  }

  const project::Selection& selection_;
  const Context& context_;
  Analysis& analysis_;
  const Targets& wanted_;
  std::unordered_set<const Target*> asked_;
  std::vector<const ConfiguredPackage*> packages_;
  Targets programs_;
  Plan plan_;
};

}  // namespace

Lowered make_plan(const project::Selection& selection, const Context& context) {
  return Planner(selection, context).plan();
}

Targets with_members(const Targets& targets) {
  Targets all;
  for (const Target* target : targets) {
    all.push_back(target);
    base::append(all, target->members);
  }
  return all;
}

}  // namespace rules
