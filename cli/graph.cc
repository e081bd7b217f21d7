// graph and `test --list`, which say what a build would have. They build only foreign projects, which cannot
// tell otherwise.
#include "audit/graph.h"

#include "actions/paths.h"
#include "audit/target_diagram.h"
#include "base/filesystem.h"
#include "cli/builder.h"
#include "cli/commands.h"
#include "project/manifests.h"
#include "rules/lowering.h"

namespace cli {
namespace {

// `answer` gives the text for standard output, or nullopt if something that it needs has failed.
int print_about_project(
    const Options& options,
    const std::function<std::optional<std::string>(Session&, project::Project&)>& answer) {
  require_one_target(options);
  // Standard output holds only the answer, so whatever must be fetched first is told in words.
  Options in_words = options;
  in_words.json = false;
  in_words.junit.clear();
  Console progress(in_words);
  Builder builder(in_words, progress);
  engine::State state(builder.root(), builder.output_base().state_path(std::string(actions::out_folder)), "");
  Session session(options, builder.output_base(), state, progress, builder.report());
  return session.run(false, [&] {
    const project::Request request = builder.request_for(options.targets.front(), library_asked(options));
    project::Project project(session.registry(), project::read_root_manifest(session.engine(), request),
                             request);
    const std::optional<std::string> text = answer(session, project);
    progress.live("");
    if (text) Console::answer(*text);
    return text.has_value();
  });
}

// A word is a target's name if some target has it, and otherwise a path.
project::Targets targets_meant(const project::TargetGraph& graph, const Options& options) {
  project::Targets all;
  for (const std::string& word : options.audit.users) {
    project::Targets found = project::targets_named(graph, word);
    for (const project::Target* library : graph.libraries()) {
      if (library->package().name() == word && found.empty()) found = library->siblings->libraries;
    }
    if (found.empty()) {
      // A file that was deleted had users too.
      const std::string given = path_given(options, word);
      const std::string file = base::weakly_canonical(given).value_or(given);
      if (base::type_of(file) == base::FileType::Absent && word.find_first_of("/.") == std::string::npos)
        throw base::Error("CLI0001", "there is no target or file '" + word + "'",
                          "`tenon graph --targets` lists the targets");
      found = audit::targets_with_file(graph, file);
    }
    base::append(all, found);
  }
  return all;
}

project::Targets targets_asked(const project::TargetGraph& graph, const project::Request& request) {
  const project::Selection selection = project::select_targets(graph, request);
  project::Targets tops = selection.programs;
  if (request.names.empty()) {
    for (const project::Package* member : graph.packages().chosen)
      base::append_new(tops, graph.targets_of(*member).programs);
  }
  base::append(tops, selection.libraries);
  return tops;
}

std::optional<audit::Diagram> diagram_asked(const Options& options, Session& session,
                                            project::Project& project) {
  if (options.audit.actions) {
    const rules::Lowering lowering(project);
    const rules::Lowered* lowered = session.evaluate(lowering.lowered());
    if (lowered == nullptr) return std::nullopt;
    return audit::diagram_of(session.engine().graph(), lowered->plan.goals);
  }
  if (options.audit.targets || !options.audit.users.empty()) {
    const project::TargetGraph* graph = session.evaluate(project.targets());
    if (graph == nullptr) return std::nullopt;
    return options.audit.targets ? audit::diagram_of(*graph, targets_asked(*graph, project.request()))
                                 : audit::diagram_of_users(*graph, targets_meant(*graph, options));
  }
  const project::Packages* packages = session.evaluate(project.packages());
  if (packages == nullptr) return std::nullopt;
  return audit::diagram_of(*packages);
}

}  // namespace

int graph(const Options& options, Console& console) {
  return print_about_project(
      options, [&](Session& session, project::Project& project) -> std::optional<std::string> {
        const std::optional<audit::Diagram> diagram = diagram_asked(options, session, project);
        if (!diagram) return std::nullopt;
        if (options.audit.format == "dot") return audit::write_dot(*diagram);
        return options.audit.format == "json" || console.is_json() ? audit::write_json(*diagram)
                                                                   : audit::write_tree(*diagram);
      });
}

int list_tests(const Options& options, Console& console) {
  return print_about_project(
      options, [&](Session& session, project::Project& project) -> std::optional<std::string> {
        const project::TargetGraph* graph = session.evaluate(project.targets());
        if (graph == nullptr) return std::nullopt;
        std::string text;
        const auto add = [&](const actions::TestName& test, const std::string& label,
                             const std::vector<std::string>& tags) {
          text += console.is_json() ? Console::event("listed")
                                          .text("name", test.name)
                                          .text("package", test.package)
                                          .texts("tags", tags)
                                          .str()
                                    : label;
          text += '\n';
        };
        const project::Selection selection = project::select_targets(*graph, project.request());
        for (const project::Target* test : selection.runs)
          add({test->package().name(), test->name.value}, graph->label_of(*test), values_of(test->keys.tags));
        if (selection.projects.empty()) return text;
        // A foreign project has to be built, to tell its tests.
        const rules::Lowering lowering(project);
        const rules::Lowered* lowered = session.evaluate(lowering.lowered());
        if (lowered == nullptr) return std::nullopt;
        for (const rules::TestRun& run : lowered->runs) {
          if (run.test->is_foreign())
            add(*session.registry().info(run.action).test, session.engine().graph().action(run.action).label,
                run.tags);
        }
        return text;
      });
}

}  // namespace cli
