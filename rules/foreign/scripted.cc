#include "rules/foreign/scripted.h"

#include <fmt/core.h>

#include "actions/foreign/paths.h"
#include "rules/foreign/built_files.h"
#include "rules/foreign/installed.h"

namespace rules {
namespace {

ScriptedProject describe(const project::Run& run, const PackageFiles& files) {
  const std::string name =
      files.package().name() + "." + base::replace_all(run.output_folders.front(), "/", ".");
  ScriptedProject scripted{name, {project::BuildSystem::CMake, {run.cmake->source, run.span}}, files};
  for (const project::RunWord& word : run.command) {
    const auto& option = std::get<std::string>(word);
    const size_t equals = option.find('=');
    scripted.keys.keys.options.push_back({{option.substr(0, equals), run.span}, option.substr(equals + 1)});
  }
  for (const std::string& package : run.cmake->system) scripted.keys.keys.system.push_back({package});
  for (const auto& [variable, value] : run.environment)
    scripted.environment.push_back(variable + "=" + value);
  return scripted;
}

void require_installed(const project::Run& run, engine::SourceTree& prefix,
                       const engine::AssembledTree& files) {
  for (const std::string& path : run.cmake->expected) {
    if (prefix.find(path).type != base::FileType::Absent) continue;
    actions::Words installed;
    for (const auto& [file, content] : files.files)
      base::append_new(installed, actions::Words{file.substr(0, file.find('/', file.find('/') + 1))});
    throw base::Error(
        {.code = "BLD0001",
         .message = fmt::format("the library did not install '{}'", path),
         .help = "set `archives` and `include` from what it did",
         .span = run.span,
         .notes = {"it installed " + (installed.empty() ? "nothing" : base::join_words(installed, ", "))}});
  }
}

engine::AssembledTree installed_files(const project::Run& run, const Installed& installed, Steps& steps) {
  engine::Engine& engine = steps.project().context.engine();
  ninja::Nodes goals;
  for (const auto& [path, node] : installed.binaries) goals.push_back(steps.graph().find(node->path));
  engine::NodeIds nodes;
  for (const Step* step : steps.lower(goals)) nodes.emplace_back(step->action);
  engine.require(nodes);

  const engine::Produced& root = installed.tree.from;
  const std::unique_ptr<engine::SourceTree> prefix = engine.open(installed.tree);
  std::map<std::string, engine::Produced> files;
  for (const cache::TreeEntry& entry : engine.tree({root.action})->entries()) {
    const std::string path(base::below(root.inner, entry.path).value_or(""));
    const engine::SourceTree::Found found = prefix->find(path);
    if (path.empty() || found.type != base::FileType::File) continue;
    const auto binary = installed.binaries.find(found.path);
    files[path] = binary != installed.binaries.end()
                      ? steps.content(*binary->second)
                      : engine::Produced{root.action, 0, base::join(root.inner, found.path)};
  }
  for (const Step& step : steps.all()) {
    if (!step.counts_name.empty()) files["gcov-notes/" + step.counts_name + ".gcno"] = {step.action, 1};
  }
  engine::AssembledTree tree{{files.begin(), files.end()}};
  require_installed(run, *prefix, tree);
  return tree;
}

}  // namespace

engine::Future<ScriptedBuild> add_scripted_build(const project::Run& run, const Target& library,
                                                 const engine::Future<PackageFiles>& files,
                                                 const Context& context) {
  engine::Engine& engine = context.engine();
  const auto project = engine.defer({files.node()}, [&run, &library, files, &context] {
    return std::make_unique<const ForeignProject>(library, context, describe(run, files.get()));
  });
  const auto steps =
      engine.defer({project.node()}, [project] { return std::make_unique<Steps>(*project.get()); });
  const auto installed =
      engine.defer({steps.node()}, [steps] { return install_without_binaries(*steps.get()); });
  return engine.defer({installed.node()}, [&run, &engine, files, steps, installed] {
    ScriptedBuild build{installed.get().tree.from.action,
                        installed_files(run, installed.get(), *steps.get())};
    publish_configured_sources(*steps.get());
    for (const auto& [inner, file] : build.files.files) {
      const std::string path =
          fmt::format("{}/{}/{}", files.get().gen().path, run.output_folders.front(), inner);
      engine.publisher().list().declare(path, "");
      engine.publish(path, file, inner.starts_with("bin/"));
    }
    return build;
  });
}

}  // namespace rules
