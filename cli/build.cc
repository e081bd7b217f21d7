#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>

#include "base/bytes.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/signals.h"

namespace cli {
namespace {

unsigned processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                             : std::thread::hardware_concurrency();
}

// All of the command line that decides what is built.
std::string describe(const Options& options, const cache::Settings& cache) {
  const rules::Request& request = options.request;
  base::Writer writer;
  writer.choice(request.goal).texts(request.names).text(request.profile).text(cache.folder);
  writer.flag(request.toolchain.has_value()).choice(request.toolchain.value_or(actions::ToolchainKind::Zig));
  return writer.text(options.backend ? name_of(*options.backend) : "auto").bytes();
}

struct Ending {
  int status = 0;
  int signal = 0;
};

class Session {
 public:
  Session(const Options& options, engine::State& state, const engine::Options& settings, Console& console,
          Report& report)
      : options_(options),
        console_(console),
        report_(report),
        progress_(console, report),
        engine_(state, settings, [this](const engine::Event& event) { progress_.on(event, steps_); }),
        steps_(engine_) {}

  Ending run() {
    const SignalRelay signals(engine_);
    int status = 1;
    try {
      status = build() ? 0 : 1;
    } catch (const actions::StepFailed&) {
      // It has been reported.
    } catch (const engine::Interrupted&) {
      // What had finished is kept, below.
    } catch (const base::Error& error) {
      report_.error(error.diagnostic());
      status = exit_status_of(error.diagnostic());
    }
    // Tests are looked at again each time, since their outcomes are not part of the answer.
    const rules::Goal goal = options_.request.goal;
    const bool answers = status == 0 && (goal == rules::Goal::Build || goal == rules::Goal::Run);
    try {
      engine_.finish(answers ? std::optional(report_.encode()) : std::nullopt);
    } catch (const base::Error&) {
      if (status == 0) throw;  // otherwise it is the fault that was just reported
    }
    return {status, signals.received()};
  }

 private:
  bool build() {
    rules::Lowering& lowering = lowering_.emplace(steps_, options_.request);
    const rules::Plan plan = lowering.plan();
    for (const base::Diagnostic& note : plan.notes) report_.notice(note);
    bool good = engine_.build(plan.goals);
    for (const rules::Artifact& artifact : plan.artifacts) {
      if (engine_.graph().result(artifact.action)) report_.artifact(artifact, engine_.root());
    }
    for (const engine::ActionId bench : good ? plan.benches : std::vector<engine::ActionId>())
      good = engine_.build({bench}) && good;

    const std::string& command = options_.command;
    const auto is_asked = [&](const rules::Artifact& artifact) { return artifact.kind == command; };
    if ((command == "test" || command == "bench") && std::ranges::none_of(plan.artifacts, is_asked)) {
      console_.status("Nothing", fmt::format("to run: the manifest has no [{}.NAME]", command),
                      Style::Warning);
    }
    return good;
  }

  const Options& options_;
  Console& console_;
  Report& report_;
  Progress progress_;
  engine::Engine engine_;
  rules::Steps steps_;
  std::optional<rules::Lowering> lowering_;
};

[[noreturn]] void become(const std::string& program, const Options& options) {
  std::vector<std::string> arguments{program};
  base::append(arguments, options.program_arguments);
  std::signal(SIGPIPE, SIG_DFL);
  execv(program.c_str(), base::c_strings(arguments).data());
  base::throw_system_error("run", program);
}

}  // namespace

int build(const Options& options, Console& console) {
  if (options.request.goal == rules::Goal::Run && options.request.names.size() > 1) {
    throw base::Error("CLI0001", "`run` takes one name", "the program's own arguments go after `--`");
  }
  Report report(console, options.request.profile);
  const cache::Settings cache = cache::Settings::from_environment();
  const std::string folder = rules::output_folder(options.request.profile, actions::host_target);
  const rules::Workspace workspace = open_workspace(options, console);
  engine::State state(workspace.root(), workspace.state_path(folder), describe(options, cache));

  Ending ending;
  if (const std::optional<std::string_view> answer = state.answer()) {
    report.replay(*answer, workspace.root());
  } else {
    workspace.prepare();
    const engine::Options settings{cache, workspace.staging(), options.backend,
                                   options.jobs > 0 ? options.jobs : processors(), options.keep_going};
    ending = Session(options, state, settings, console, report).run();
  }
  if (ending.signal != 0) {
    console.live("");
    console.status("Stopped", "by a signal; what had finished is kept", Style::Bad);
    die_by(ending.signal);
  }
  report.summarise();
  if (ending.status == 0 && options.request.goal == rules::Goal::Run) {
    become(base::join(workspace.root(), report.artifacts().back().path), options);
  }
  return ending.status;
}

}  // namespace cli
