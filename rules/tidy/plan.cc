#include "rules/tidy/plan.h"

#include <fmt/core.h>

#include <ranges>
#include <set>

#include "actions/compile/headers.h"
#include "actions/compile/precompile.h"
#include "actions/foreign/paths.h"
#include "actions/tidy/clang_tools.h"
#include "actions/tidy/tidy.h"
#include "rules/analysis.h"
#include "rules/c/modules/interfaces.h"
#include "rules/foreign/analysis.h"
#include "rules/planner.h"
#include "rules/tidy/settings.h"

namespace rules {
namespace {

const char* help_for_unit(std::string_view log) {
  if (base::contains(log, "unknown argument"))
    return "clang-tidy does not know one of the unit's flags; check with another toolchain, or without that "
           "flag";
  if (base::contains(log, "[clang-diagnostic-error]"))
    return "clang-tidy cannot compile the unit; see whether `tenon build` can";
  return "mend the findings, mark a line with NOLINT, or change `WarningsAsErrors` in .clang-tidy";
}

const char* help_for_settings(std::string_view /*log*/) {
  return "mend the file; `clang-tidy --dump-config` prints a valid one";
}

std::shared_ptr<const actions::Explainer> explainer(const std::string& label,
                                                    const char* (*help)(std::string_view)) {
  return std::make_shared<const actions::Explainer>(
      [label, help](actions::Explanation& explanation, std::string_view log, const engine::Failure& failure) {
        if (failure.exit.signal != 0) return;
        explanation.diagnostics.front().message = fmt::format("clang-tidy found errors in '{}'", label);
        explanation.diagnostics.front().help = help(log);
      });
}

bool is_checked(std::string_view source) {
  const actions::Dialect* dialect = actions::dialect_of(source);
  return dialect != nullptr && !dialect->is_assembly();
}

class TidyPlanner {
 public:
  explicit TidyPlanner(const Context& context)
      : context_(context), engine_(context.engine()), tool_(actions::find_clang_tidy(engine_.reads())) {
    // The toolchain's HostFiles would show the tool to every other step too, and change their keys.
    actions::HostFiles host(engine_);
    host.add_program(tool_.path);
    machine_ = host.system();
    context.registry.show_as(std::string(actions::precompiled_root), "");
  }

  void add_target(const Target& target, std::vector<base::Diagnostic>& notes) {
    const SourceInfo& info = context_.analysis.sources(target).get();
    const ScannedTarget& modules = context_.analysis.cxx_modules().scanned(target).get();
    std::vector<const Object*> own;
    bool has_left_out = false;
    std::set<std::string> folders;
    for (const Object& object : context_.analysis.compiled(target).get().objects) {
      if (!object.source.root->name.empty() || !is_checked(object.source.inner)) continue;
      if (modules.units.contains(object.source.path())) {
        has_left_out = true;
      } else {
        own.push_back(&object);
        folders.emplace(base::parent(object.source.inner));
      }
    }
    if (has_left_out) {
      notes.push_back(
          {.code = "MOD0007",
           .message = fmt::format("the units of [{}] that use modules were not checked", target.table()),
           .help = "clangd can show clang-tidy's findings in them",
           .span = target.name.span,
           .severity = base::Severity::Warning});
    }
    const Root& root = info.files.own();
    for (const RootedPath& folder : info.include_path) {
      if (folder.root == &root) folders.insert(folder.inner);
    }
    const std::string header = target.keys.pch ? info.files.parse(*target.keys.pch).path() : "";
    for (const Object* object : own) {
      const RootedPath& source = object->source;
      const engine::Action& compile =
          engine_.graph().action(std::get<engine::Produced>(object->file.content).action);
      add(unit_action(compile, {source.path(), actions::dialect_of(source.inner)->is_cxx, header},
                      [&](engine::ViewSpec& view) { show_tidy_settings(root, folders, engine_, view); }),
          source.disk(), source.label());
    }
  }

  void add_project(const Steps& steps) {
    const ForeignProject& project = steps.project();
    const std::string top = base::join(actions::packages_folder, project.package().name());
    // clang-tidy names a file that Meson spells from the build folder by both paths, joined.
    std::string shown = context_.registry.as_shown(actions::in_sandbox(top) + "/");
    if (shown.ends_with('/')) shown.pop_back();
    context_.registry.show_as(base::join(project.settings.build, base::relative_to(project.build, top)),
                              shown);
    for (const Step& step : steps.all()) {
      if (step.role != Step::Role::Object) continue;
      const engine::Action& compile = engine_.graph().action(step.action);
      const std::string source = compile.reads.front();
      const std::optional<std::string_view> inner = base::below(top, source);
      if (!inner || !is_checked(source)) continue;
      engine::Action action =
          unit_action(compile, {actions::in_sandbox(source), step.has_cxx, header_before(step)},
                      [&](engine::ViewSpec& view) { show_tidy_settings(project, view); });
      std::erase_if(action.environment, [](const std::string& each) { return each.starts_with("PWD="); });
      action.environment.push_back("PWD=" + project.settings.build);
      add(std::move(action), base::join(project.package().folder, *inner), step.label);
    }
  }

  std::vector<engine::ActionId> finish() && {
    const std::string place = base::join(actions::inputs_folder, "settings");
    context_.registry.show_as(place, "");
    for (const std::string& file : tidy_settings_for(sources_, engine_)) {
      engine::Action action = actions::tidy_settings_action(
          tool_.path, {base::join(place, file), engine::LocalFile{base::join(engine_.root(), file)}},
          machine_);
      action.name = "tidy settings " + file;
      action.label = file;
      action.policy.priority = actions::before_compiles;
      steps_.push_back(context_.registry.add(
          std::move(action), {.is_quiet = true, .explainer = explainer(file, help_for_settings)}));
    }
    return std::move(steps_);
  }

 private:
  // The header that Meson has precompiled for the unit. CMake's commands name theirs.
  std::string header_before(const Step& unit) const {
    for (const Step* step : *unit.seen | std::views::reverse) {
      if (step->role != Step::Role::Header || step->has_cxx != unit.has_cxx) continue;
      const std::string& source = engine_.graph().action(step->action).reads.front();
      if (actions::is_header(source)) return actions::in_sandbox(source);
    }
    return {};
  }

  engine::Action unit_action(const engine::Action& compile, const actions::TidyUnit& unit,
                             const std::function<void(engine::ViewSpec&)>& show_settings) {
    if (unit.is_cxx && context_.toolchain.is_bundled() && !tool_.reads_bundled_libcxx()) {
      throw base::Error(
          "ENV0002",
          fmt::format("'{}' is version {}, too old for the bundled libc++", tool_.path, tool_.version),
          actions::how_to_install_clang_tool("clang-tidy") + ", or check with `--toolchain host`");
    }
    std::shared_ptr<const engine::ViewSpec>& view = views_[compile.view.get()];
    if (!view) {
      engine::ViewSpec mounts = actions::tidy_view(*compile.view, machine_);
      show_settings(mounts);
      view = std::make_shared<const engine::ViewSpec>(std::move(mounts));
    }
    return actions::tidy_action(tool_.path, compile, unit, view);
  }

  // A source of several targets is checked once for each set of flags.
  void add(engine::Action action, const std::string& on_disk, const std::string& label) {
    sources_.insert(on_disk);
    std::set<actions::Words>& commands = commands_[on_disk];
    if (!commands.insert(action.arguments).second) return;
    action.name = fmt::format("tidy {} {}", base::relative_to(engine_.root(), on_disk), commands.size());
    action.label = label;
    steps_.push_back(
        context_.registry.add(std::move(action), {.explainer = explainer(label, help_for_unit)}));
  }

  const Context& context_;
  engine::Engine& engine_;
  actions::ClangTool tool_;
  engine::ViewSpec machine_;
  std::map<const engine::ViewSpec*, std::shared_ptr<const engine::ViewSpec>> views_;  // by the compiles' own
  std::set<std::string> sources_;
  std::map<std::string, std::set<actions::Words>> commands_;
  std::vector<engine::ActionId> steps_;
};

}  // namespace

std::vector<engine::ActionId> add_tidy_steps(const project::Selection& selection, const Context& context,
                                             std::vector<base::Diagnostic>& notes) {
  engine::NodeIds scans;
  for (const Target* target : with_members(context.analysis.wanted()))
    scans.push_back(context.analysis.cxx_modules().scanned(*target).node());
  context.engine().require(scans);
  TidyPlanner planner(context);
  for (const Target* target : with_members(context.analysis.wanted())) {
    const bool is_asked = target->owner->is_chosen || std::ranges::count(selection.libraries, target) > 0 ||
                          std::ranges::count(selection.programs, target) > 0;
    if (is_asked && target->package().is_member && !target->package().manifest.foreign)
      planner.add_target(*target, notes);
  }
  for (const Target* project : selection.projects)
    planner.add_project(*context.analysis.foreign().steps(*project).get());
  return std::move(planner).finish();
}

}  // namespace rules
