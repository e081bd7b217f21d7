// build, run, test and bench.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/bytes.h"
#include "cli/commands.h"
#include "cli/session.h"

namespace cli {
namespace {

// All of the command line that decides what is built.
std::string describe(const Options& options) {
  const rules::Request& request = options.request;
  base::Writer writer;
  writer.choice(request.goal).texts(request.names).text(request.profile);
  writer.flag(request.toolchain.has_value()).choice(request.toolchain.value_or(actions::ToolchainKind::Zig));
  writer.flag(request.fetch.offline).flag(request.fetch.locked).text(request.fetch.distdir);
  writer.text(cache::Settings::from_environment().folder);
  return writer.text(options.backend ? name_of(*options.backend) : "auto").bytes();
}

bool carry_out(const Options& options, Session& session, Console& console, Report& report) {
  engine::Engine& engine = session.engine();
  rules::Lowering lowering(session.steps(), options.request);
  const rules::Plan plan = lowering.plan();
  for (const base::Diagnostic& note : plan.notes) report.lasting_notice(note);
  bool good = engine.build(plan.goals);
  for (const rules::Artifact& artifact : plan.artifacts) {
    if (engine.graph().result(artifact.action)) report.artifact(artifact, engine.root());
  }
  for (const engine::ActionId bench : good ? plan.benches : std::vector<engine::ActionId>())
    good = engine.build({bench}) && good;

  const std::string& command = options.command;
  const auto is_asked = [&](const rules::Artifact& artifact) { return artifact.kind == command; };
  if ((command == "test" || command == "bench") && std::ranges::none_of(plan.artifacts, is_asked)) {
    console.status("Nothing", fmt::format("to run: the manifest has no [{}.NAME]", command), Style::Warning);
  }
  return good;
}

[[noreturn]] void become(const std::string& program, const Options& options) {
  std::vector<std::string> arguments{program};
  base::append(arguments, options.program_arguments);
  std::signal(SIGPIPE, SIG_DFL);
  execv(program.c_str(), base::c_strings(arguments).data());
  base::throw_system_error("run", program);
}

}  // namespace

int build(const Options& options, Console& console) {
  const rules::Goal goal = options.request.goal;
  if (goal == rules::Goal::Run && options.request.names.size() > 1) {
    throw base::Error("CLI0001", "`run` takes one name", "the program's own arguments go after `--`");
  }
  Report report(console, options.request.profile);
  const std::string request = describe(options);
  const std::string folder = rules::output_folder(options.request.profile, actions::host_target);
  const rules::Workspace workspace = open_workspace(options, console);
  engine::State state(workspace.root(), workspace.state_path(folder), request);

  int status = 0;
  if (const std::optional<std::string_view> answer = state.answer()) {
    report.replay(*answer, workspace.root());
  } else {
    // Tests are looked at again each time, since their outcomes are not part of the answer.
    Session session(options, workspace, state, console, report);
    status = session.run(goal == rules::Goal::Build || goal == rules::Goal::Run,
                         [&] { return carry_out(options, session, console, report); });
  }
  report.summarise();
  if (status == 0 && goal == rules::Goal::Run)
    become(base::join(workspace.root(), report.artifacts().back().path), options);
  return status;
}

}  // namespace cli
