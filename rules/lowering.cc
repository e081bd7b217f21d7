#include "rules/lowering.h"

#include <algorithm>

#include "actions/paths.h"
#include "project/outputs/output_base.h"
#include "rules/bindings.h"
#include "rules/compile_database.h"

namespace rules {
namespace {

engine::NodeIds compile_nodes(const Targets& targets, Analysis& analysis) {
  engine::NodeIds nodes;
  for (const Target* target : targets) nodes.push_back(analysis.compiled(*target).node());
  return nodes;
}

}  // namespace

Lowering::Lowering(project::Project& project)
    : project_(project),
      engine_(project.registry().engine()),
      selection_(
          engine_.defer({project.targets().node()},
                        [&project] { return select_targets(project.targets().get(), project.request()); })),
      analysis_(engine_.defer({selection_.node()}, [this] { return analyse(); })),
      lowered_(lower()) {}

std::unique_ptr<Analysis> Lowering::analyse() {
  Targets wanted = selection_.get().wanted();
  Targets start = wanted;
  base::append(start, selection_.get().runs);
  base::append(start, selection_.get().projects);
  Targets reachable = with_script_programs(start);
  // The top has the files that a profile names.
  reachable.push_back(&project_.targets().get().top());
  project_.fetch_toolchain();
  project_.lock_trees_of(reachable);
  if (!project_.request().only_binding) refuse_modules_of_one_name(wanted);
  return std::make_unique<Analysis>(project_, std::move(wanted), reachable);
}

// An editor gets its commands even if a link cannot be planned.
engine::Future<Lowered> Lowering::lower() {
  // Before the top's folder is listed, which would otherwise change under this very build.
  const auto link =
      engine_.defer({project_.packages().node()}, [this] { return project::link_compile_commands(engine_); });
  const engine::DynamicId database = engine_.add_dynamic({analysis_.node()}, [this] {
    engine_.publisher().text(base::join(actions::out_folder, project::compile_commands_name),
                             compile_database(analysis().context()));
  });
  return engine_.defer({link.node(), database}, [this, link] {
    Lowered lowered = make_plan(selection_.get(), analysis().context());
    if (link.get()) lowered.plan.notes.push_back(*link.get());
    return lowered;
  });
}

void Lowering::request_archives(const Target& project) {
  const engine::Future<LinkPart> info = analysis().link_info(project);
  engine_.request(engine_.add_dynamic({info.node()}, [this, info] {
    for (const engine::Input& archive : info.get()->searched_archives)
      engine_.request(std::get<engine::Produced>(archive.content).action);
  }));
}

// A package's compiles start together, so that one line of progress counts them all.
engine::NodeId Lowering::start_compiles_early() {
  return engine_.add_dynamic({analysis_.node()}, [this] {
    if (project_.request().goal == project::Goal::Check) return;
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
          for (const Object& object : analysis().compiled(*target).get().objects) {
            if (const auto* made = std::get_if<engine::Produced>(&object.file.content))
              engine_.request(made->action);
          }
          if (target->is_foreign()) request_archives(*target);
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
    const std::vector<TestRun>& tests = lowered_.get().runs;
    if (context.request.goal != project::Goal::Test || !context.measures_coverage() || tests.empty())
      return std::nullopt;
    return measure_coverage(tests, context);
  });
}

engine::Future<std::string> Lowering::bind() {
  return engine_.defer({analysis_.node()}, [this] {
    const Context& context = analysis().context();
    const Target& root = *selection_.get().libraries.front();
    const Binding& binding = root.keys.bindings.front();
    return engine_.read({add_binding(analysis().sources(root).get(), binding,
                                     binding.library.value_or(root.package().name()), "", context)});
  });
}

}  // namespace rules
