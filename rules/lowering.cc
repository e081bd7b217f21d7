#include "rules/lowering.h"

#include <algorithm>

#include "actions/paths.h"
#include "project/out/output_base.h"
#include "rules/bindings.h"
#include "rules/language.h"
#include "rules/link/library.h"
#include "rules/link/link_info.h"
#include "rules/script/generators.h"
#include "rules/sources.h"

namespace rules {
namespace {

engine::ActionId producer_of(const engine::Input& input) {
  return std::get<engine::Produced>(input.content).action;
}

// The libraries, each after its dependencies, and then the programs.
Targets select_targets(const project::TargetGraph& graph, const project::Request& request) {
  const Target& root = graph.root_library();
  Targets programs;
  Targets libraries{&root};
  if (!request.only_binding) {
    for (const Program* program : select_programs(root.package().manifest, request)) {
      programs.push_back(&graph.target_of(*program));
      base::append(libraries, programs.back()->dependencies);
    }
  }
  Targets wanted = project::link_order(libraries);
  base::append(wanted, programs);
  return wanted;
}

// Each with its C libraries after it.
Targets with_members(const Targets& targets) {
  Targets all;
  for (const Target* target : targets) {
    all.push_back(target);
    base::append(all, target->members);
  }
  return all;
}

engine::NodeIds compile_nodes(const Targets& targets, Analysis& analysis) {
  engine::NodeIds nodes;
  for (const Target* target : targets) nodes.push_back(analysis.compiled(*target).node());
  return nodes;
}

// Of a program that was not asked for, as far as that can be known without making anything.
std::string editor_entries_of(const Target& program, const Context& context) try {
  std::deque<CompileInfo> libraries;
  std::vector<const CompileInfo*> visible;
  for (const Target* library : program.visible)
    visible.push_back(&libraries.emplace_back(
        make_compile_info(*library, context.analysis.known_files(library->package()))));
  const SourceInfo info = make_source_info(program, context.analysis.known_files(program.package()),
                                           std::move(visible), {}, context);
  std::string entries;
  for (const Language* language : languages()) {
    const std::vector<RootedPath> sources = sources_in(*language, info);
    if (!sources.empty()) entries += language->editor_entries(info, sources, context);
  }
  return entries;
} catch (const base::Error&) {
  return {};  // the fault is reported when that program is asked for
}

std::string compile_commands(const Context& context) {
  const Targets& wanted = context.analysis.wanted();
  context.engine().require(compile_nodes(with_members(wanted), context.analysis));
  std::string others;
  for (const Target* program : context.targets.programs()) {
    if (std::ranges::count(wanted, program) == 0) others += editor_entries_of(*program, context);
  }
  std::string text;
  for (const Target* target : with_members(wanted))
    text += context.analysis.compiled(*target).get().editor_entries;
  text += others;
  // In place of the first entry's comma.
  return text.replace(0, 1, "[") + "\n]\n";
}

class Planner {
 public:
  Planner(const Context& context, const project::Packages& packages)
      : context_(context), analysis_(context.analysis), root_(context.targets.root_library()) {
    plan_.notes = packages.warnings;
    plan_.install = {packages.root().name(), packages.root().manifest.version.value_or(Text{"0"}).value};
  }

  Lowered plan() && {
    analysis_.link_parts(analysis_.wanted());  // to wait for all at once
    add_modules();
    for (const auto& [path, file] : std::get<engine::AssembledTree>(info_of(root_).files.gen().source).files)
      plan_.goals.push_back(file.action);
    Targets programs;
    for (const Target* target : analysis_.wanted()) {
      add_part(info_of(*target));
      if (target->kind == Target::Kind::Program) programs.push_back(target);
    }
    add_root_library();
    std::vector<Linked> linked = add_programs(programs, context_, plan_);
    std::vector<BindingCheck> checks = add_binding_checks(programs);
    refuse_clashes(plan_, context_.folder);
    add_warnings();
    for (const Target* library : context_.targets.libraries())
      plan_.files.push_back(plan_.targets.contains(library) ? info_of(*library).files
                                                            : library->owner->files);
    return {std::move(plan_), std::move(linked), std::move(checks)};
  }

 private:
  const LinkInfo& info_of(const Target& target) const { return *analysis_.link_info(target).get(); }

  void add_modules() {
    Targets binding = analysis_.wanted();
    std::erase_if(binding, [](const Target* target) { return target->keys.bindings.empty(); });
    engine::NodeIds nodes;
    for (const Target* target : binding) nodes.push_back(analysis_.modules(*target).node());
    context_.engine().require(nodes);
    for (const Target* target : binding) {
      for (const Module& module : analysis_.modules(*target).get()) plan_.goals.push_back(module.action);
    }
  }

  void add_part(const LinkInfo& part) {
    project::PlannedTarget& planned = plan_.targets[&part.target];
    planned.has_archive = part.archive.has_value();
    planned.has_code = part.archive || !part.prebuilt.archives.empty() || !part.prebuilt.dylibs.empty();
    for (const SharedLibrary& dylib : part.prebuilt.dylibs) planned.dylibs.push_back(dylib.name);

    if (part.own_dylib) {
      const std::string& file = part.prebuilt.dylibs.back().name;
      plan_.goals.push_back(part.own_dylib->action);
      plan_.copies.insert(part.own_dylib->copies.begin(), part.own_dylib->copies.end());
      plan_.inner_artifacts.push_back({.kind = "shared-library",
                                       .name = file,
                                       .path = base::join(context_.folder, file),
                                       .action = part.own_dylib->action});
    }
    if (!part.archive) return;
    plan_.goals.push_back(producer_of(*part.archive));
    if (publishes_archive(part.target, context_))
      plan_.artifacts.push_back({.kind = "library",
                                 .name = part.package().name(),
                                 .path = part.archive->path,
                                 .action = plan_.goals.back()});
  }

  void add_root_library() {
    if (context_.request.library == project::Library::None) return;
    // A library without headers is only a part of its package's programs.
    const bool is_private =
        context_.request.goal == project::Goal::Install &&
        (has_program(root_.package().manifest, ProgramKind::Bin) || !info_of(root_).archive) &&
        public_headers(info_of(root_)).empty();
    if (!is_private) add_library(analysis_.link_parts({&root_}), context_, plan_);
  }

  std::vector<BindingCheck> add_binding_checks(Targets checked) {
    std::vector<BindingCheck> checks;
    if (!context_.request.checks_links) return checks;
    std::erase_if(checked, [](const Target* program) { return program->is(ProgramKind::Plugin); });
    if (checked.empty()) checked.push_back(&root_);
    for (const Target* target : checked) {
      std::optional<BindingCheck> check = add_binding_check(analysis_.link_parts({target}), context_);
      if (!check) continue;
      plan_.goals.push_back(check->link);
      checks.push_back(std::move(*check));
    }
    return checks;
  }

  void add_warnings() {
    for (const Target* target : with_members(analysis_.wanted())) {
      if (target->kind == Target::Kind::Library) {
        for (const Target* tool : analysis_.generators(target->package()).get()->tools())
          base::append(plan_.notes, analysis_.compiled(*tool).get().warnings);
        base::append(plan_.notes, target->owner->script.warnings);
      }
      base::append(plan_.notes, analysis_.compiled(*target).get().warnings);
    }
  }

  const Context& context_;
  Analysis& analysis_;
  const Target& root_;
  Plan plan_;
};

}  // namespace

Lowering::Lowering(project::Project& project)
    : project_(project),
      engine_(project.registry().engine()),
      analysis_(engine_.defer({project.targets().node()}, [this] { return analyse(); })),
      lowered_(lower()) {}

std::unique_ptr<Analysis> Lowering::analyse() {
  Targets wanted = select_targets(project_.targets().get(), project_.request());
  project_.lock_trees_of(wanted);
  refuse_modules_of_one_name(wanted);
  return std::make_unique<Analysis>(project_, std::move(wanted));
}

// An editor gets its commands even if a link cannot be planned.
engine::Future<Lowered> Lowering::lower() {
  // Before the root's folder is listed, which would otherwise change under this very build.
  const auto link =
      engine_.defer({project_.packages().node()}, [this] { return project::link_compile_commands(engine_); });
  const engine::DynamicId database = engine_.add_dynamic({analysis_.node()}, [this] {
    engine_.publisher().text(base::join(actions::out_folder, project::compile_commands_name),
                             compile_commands(analysis().context()));
  });
  return engine_.defer({link.node(), database}, [this, link] {
    Lowered lowered = Planner(analysis().context(), project_.packages().get()).plan();
    if (link.get()) lowered.plan.notes.push_back(*link.get());
    return lowered;
  });
}

// A package's compiles start together, so that one line of progress counts them all.
engine::NodeId Lowering::start_compiles_early() {
  return engine_.add_dynamic({analysis_.node()}, [this] {
    std::vector<Targets> packages;
    std::map<const Package*, size_t> numbers;
    for (const Target* target : with_members(analysis().wanted())) {
      const auto [number, added] = numbers.try_emplace(&target->package(), packages.size());
      if (added) packages.emplace_back();
      packages[number->second].push_back(target);
    }
    for (const Targets& targets : packages) {
      engine_.request(engine_.add_dynamic(compile_nodes(targets, analysis()), [this, targets] {
        for (const Target* target : targets) {
          for (const Object& object : analysis().compiled(*target).get().objects)
            engine_.request(producer_of(object.file));
        }
      }));
    }
  });
}

engine::Future<std::vector<base::Diagnostic>> Lowering::link_warnings() {
  return engine_.defer({lowered_.node()}, [this] {
    return missing_functions(lowered_.get().binding_checks, analysis().context());
  });
}

engine::Future<std::optional<CoverageReport>> Lowering::coverage() {
  return engine_.defer({lowered_.node()}, [this]() -> std::optional<CoverageReport> {
    const Context& context = analysis().context();
    const std::vector<Linked>& programs = lowered_.get().programs;
    if (context.request.goal != project::Goal::Test || !context.measures_coverage() || programs.empty())
      return std::nullopt;
    return measure_coverage(programs, context);
  });
}

engine::Future<std::string> Lowering::bind() {
  return engine_.defer({analysis_.node()}, [this] {
    const Context& context = analysis().context();
    const Target& root = context.targets.root_library();
    const Binding& binding = root.keys.bindings.front();
    return engine_.read({add_binding(analysis().sources(root).get(), binding,
                                     binding.library.value_or(root.package().name()), "", context)});
  });
}

}  // namespace rules
