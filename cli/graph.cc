// graph: plans a build, and prints the plan.
#include "audit/graph.h"

#include "actions/paths.h"
#include "cli/builder.h"
#include "cli/commands.h"
#include "rules/lowering.h"

namespace cli {

int graph(const Options& options, Console& console) {
  require_one_target(options);
  // Standard output holds one document, so whatever must be fetched first is told in words.
  Options in_words = options;
  in_words.json = false;
  Console progress(in_words);
  Builder builder(in_words, progress);
  engine::State state(builder.root(), builder.output_base().state_path(std::string(actions::out_folder)), "");
  Session session(options, builder.output_base(), state, progress, builder.report());
  return session.run(false, [&] {
    project::Project project(session.registry(), project::read_root_manifest(session.engine()),
                             builder.request_for(options.targets.front(), library_asked(options)));
    const rules::Lowering lowering(project);
    audit::Diagram diagram;
    if (options.audit.actions) {
      const rules::Lowered* lowered = session.evaluate(lowering.lowered());
      if (lowered == nullptr) return false;
      diagram = audit::diagram_of(session.engine().graph(), lowered->plan.goals);
    } else {
      const project::Packages* packages = session.evaluate(project.packages());
      if (packages == nullptr) return false;
      diagram = audit::diagram_of(*packages);
    }
    progress.live("");
    Console::answer(options.audit.format == "dot"                         ? audit::write_dot(diagram)
                    : options.audit.format == "json" || console.is_json() ? audit::write_json(diagram)
                                                                          : audit::write_tree(diagram));
    return true;
  });
}

}  // namespace cli
