// build, run, test, bench and install.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "actions/test/runner.h"
#include "base/bytes.h"
#include "cli/commands.h"
#include "cli/remote.h"
#include "cli/session.h"
#include "rules/install.h"
#include "rules/lowering.h"

namespace cli {
namespace {

using rules::Goal;

// One build after another, in a project that stays locked.
class Builder {
 public:
  Builder(const Options& options, Console& console)
      : options_(options),
        console_(console),
        report_(console, options.request.profile),
        workspace_(open_workspace(options, console)) {}

  Report& report() { return report_; }
  const std::string& root() const { return workspace_.root(); }
  // Of the last build, if it had anything to do.
  const rules::Shipment& shipment() const { return shipment_; }

  int build(const actions::Target& target, rules::Library library) {
    rules::Request request = options_.request;
    request.target = target;
    request.library = library;
    request.print = [this](std::string_view line) { console_.text(std::string(line) + "\n"); };
    engine::State state(root(), workspace_.state_path(rules::output_folder(request.profile, target)),
                        describe(request));
    report_.begin_build();
    // What was built before may not have gone up yet.
    const RemoteOptions& remote = options_.remote;
    const bool uploads =
        remote.uploads || remote.replaces ||
        (remote.headers.empty() && sharing_for(remote, {}).value_or(engine::Sharing()).uploads);
    if (const std::optional<std::string_view> answer = uploads ? std::nullopt : state.answer()) {
      report_.replay(*answer, root());
      return 0;
    }
    if (options_.targets.size() > 1) console_.status("Building", "for " + target.name());
    // Tests are looked at again each time, since their outcomes are not part of the answer.
    Session session(options_, workspace_, state, console_, report_);
    return session.run(request.goal == Goal::Build || request.goal == Goal::Run,
                       [&] { return carry_out(request, session); });
  }

 private:
  // All of the command line that decides what is built.
  std::string describe(const rules::Request& request) const {
    base::Writer writer;
    writer.choice(request.goal).texts(request.names).choice(request.library).flag(request.checks_links);
    writer.flag(request.toolchain.has_value())
        .choice(request.toolchain.value_or(actions::ToolchainKind::Zig));
    writer.flag(request.fetch.offline).flag(request.fetch.locked).text(request.fetch.distdir);
    writer.text(request.profile).text(cache::Settings::from_environment().folder);
    return writer.text(options_.backend ? name_of(*options_.backend) : "auto").bytes();
  }

  bool carry_out(const rules::Request& request, Session& session) {
    engine::Engine& engine = session.engine();
    rules::Lowering lowering(session.steps(), request);
    if (const std::optional<engine::Sharing> sharing = sharing_for(options_.remote, lowering.manifest()))
      engine.share(*sharing);
    const rules::Plan plan = lowering.plan();
    shipment_ = plan.shipment;
    for (const base::Diagnostic& note : plan.notes) report_.lasting_notice(note);
    bool good = engine.build(plan.goals);
    for (const base::Diagnostic& warning : good ? lowering.link_warnings() : std::vector<base::Diagnostic>())
      report_.lasting_notice(warning);
    const auto is_built = [&](const rules::Artifact& artifact) {
      return engine.graph().result(artifact.action) != nullptr;
    };
    // A test that failed is worth running by hand.
    if (good || (request.goal == Goal::Test && std::ranges::all_of(plan.artifacts, is_built)))
      lowering.complete(plan);
    for (const rules::Artifact& artifact : plan.artifacts) {
      if (!is_built(artifact)) continue;
      report_.artifact(artifact, root());
      if (request.goal != Goal::Build || artifact.link_args.empty() || console_.is_json()) continue;
      console_.text(
          printable(fmt::format("note: link {} with {}", artifact.path,
                                base::replace_all(base::shell_line(artifact.link_args), root() + "/", ""))));
    }
    for (const engine::ActionId bench : good ? plan.benches : std::vector<engine::ActionId>())
      good = engine.build({bench}) && good;
    if (const std::optional<rules::CoverageSummary> coverage = good ? lowering.coverage() : std::nullopt)
      say(*coverage);

    const std::string& command = options_.command;
    const auto is_asked = [&](const rules::Artifact& artifact) { return artifact.kind == command; };
    if ((command == "test" || command == "bench") && std::ranges::none_of(plan.artifacts, is_asked)) {
      console_.status("Nothing", fmt::format("to run: the manifest has no [{}.NAME]", command),
                      Style::Warning);
    }
    return good;
  }

  void say(const rules::CoverageSummary& coverage) {
    if (console_.is_json()) {
      Console::emit(Console::event("coverage")
                        .number("lines", coverage.lines)
                        .number("covered", coverage.covered)
                        .text("path", base::join(root(), coverage.path)));
    }
    console_.status(
        "Covered",
        fmt::format("{} of {} ({}%); see {}", coverage.covered, base::counted(coverage.lines, "line"),
                    100 * coverage.covered / std::max<uint64_t>(coverage.lines, 1), coverage.path));
  }

  const Options& options_;
  Console& console_;
  Report report_;
  rules::Workspace workspace_;
  rules::Shipment shipment_;
};

[[noreturn]] void become(const rules::Artifact& program, const std::string& root,
                         const actions::Runner& runner, const Options& options) {
  std::vector<std::string> arguments = runner.command;
  arguments.push_back(base::join(root, program.path));
  base::append(arguments, options.program_arguments);
  for (const std::vector<std::string>* variables : {&program.environment, &runner.environment}) {
    for (const std::string& variable : *variables) {
      const size_t equals = variable.find('=');
      setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(), 0);
    }
  }
  std::signal(SIGPIPE, SIG_DFL);
  execv(arguments[0].c_str(), base::c_strings(arguments).data());
  base::throw_system_error("run", arguments[0]);
}

void require_one_target(const Options& options) {
  if (options.targets.size() > 1)
    throw base::Error("CLI0001", "`" + options.command + "` takes one target", "give it once for each");
}

int run(const Options& options, Console& console) {
  if (options.request.names.size() > 1)
    throw base::Error("CLI0001", "`run` takes one name", "the program's own arguments go after `--`");
  require_one_target(options);
  base::Snapshot snapshot;
  engine::Reads reads(snapshot);
  const actions::Runner runner = actions::find_runner(options.targets.front(), options.request.runner, reads);
  Builder builder(options, console);
  const int status = builder.build(options.targets.front(), rules::Library::None);
  builder.report().summarise();
  if (status != 0) return status;
  become(*std::ranges::find(builder.report().artifacts(), "binary", &rules::Artifact::kind), builder.root(),
         runner, options);
}

}  // namespace

int build(const Options& options, Console& console) {
  if (options.request.goal == Goal::Run) return run(options, console);
  Builder builder(options, console);
  const rules::Library library = options.shared    ? rules::Library::Shared
                                 : options.library ? rules::Library::Static
                                                   : rules::Library::None;
  int status = 0;
  for (const actions::Target& target : options.targets) {
    if (status == 0 || options.keep_going) status = std::max(status, builder.build(target, library));
  }
  builder.report().summarise();
  return status;
}

int install(const Options& options, Console& console) {
  require_one_target(options);
  if (options.prefix.empty()) throw base::Error("CLI0001", "--prefix is empty", "name a folder");
  Builder builder(options, console);
  int status = builder.build(options.targets.front(), rules::Library::Static);
  const rules::Shipment shipment = builder.shipment();
  std::optional<rules::Shipment> shared;
  if (status == 0 && shipment.can_be_shared && !options.only_static) {
    status = builder.build(options.targets.front(), rules::Library::Shared);
    shared = builder.shipment();
  }
  if (status == 0) {
    const std::string absolute =
        options.prefix.starts_with('/')
            ? options.prefix
            : base::join(base::real_path(options.folder).value_or(""), options.prefix);
    const std::string prefix = base::environment_variable("DESTDIR").value_or("") + absolute;
    const std::vector<std::string> files = rules::install(shipment, shared, builder.root(), prefix);
    if (console.is_json())
      Console::emit(Console::event("install").text("prefix", prefix).texts("files", files));
    console.status("Installed", fmt::format("{} in {}", base::counted(files.size(), "file"), prefix));
  }
  builder.report().summarise();
  return status;
}

}  // namespace cli
