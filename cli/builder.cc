#include "cli/builder.h"

#include <fmt/core.h>

#include "actions/kinds.h"
#include "audit/build_info.h"
#include "audit/subject.h"
#include "base/bytes.h"
#include "base/filesystem.h"
#include "cli/commands.h"
#include "cli/signals.h"
#include "project/manifests.h"
#include "project/outputs/stale_outputs.h"
#include "project/outputs/unlisted_outputs.h"
#include "project/user_config.h"
#include "rules/lowering.h"

namespace cli {
namespace {

// A remote cache leaves out what no step here needs, and an audit reads the objects and generated sources.
void require_audited_files(engine::Engine& engine) {
  std::vector<engine::ActionId> lost;
  for (size_t index = 0; index < engine.graph().size(); ++index) {
    const auto id = static_cast<engine::ActionId>(index);
    const std::shared_ptr<const engine::Result> result = engine.graph().result(id);
    const engine::Action& action = engine.graph().action(id);
    const actions::Product product = actions::product_of(action.kind);
    if (!result || product == actions::Product::Other || product == actions::Product::CompilerState) continue;
    try {
      for (uint32_t output = 0; output < result->outputs.size(); ++output)
        engine.locate(engine::Produced{id, output, action.outputs[output].is_folder ? "." : ""});
    } catch (const engine::Lost&) {
      lost.push_back(id);
    }
  }
  if (!lost.empty()) throw engine::Lost(std::move(lost));
}

}  // namespace

using project::Goal;

Builder::Builder(const Options& options, Console& console)
    : options_(options),
      console_(console),
      report_(console, options.request.profile),
      output_base_(open_output_base(options, console)) {
  if (!options.junit.empty()) junit_.emplace(options, "--junit", options.junit, "<testsuite");
  if (!options.trace.empty()) trace_.emplace(options, "--trace", options.trace, "\"traceEvents\"");
  if (junit_ && trace_ && junit_->is_same_file(*trace_))
    throw base::Error("CLI0001", "--junit and --trace name one file", "give each its own");
}

project::Request Builder::request_for(const actions::Platform& platform, project::Library library) const {
  project::Request request = request_in(options_, root());
  request.platform = platform;
  request.library = library;
  if (!options_.prefix.empty())
    request.foreign.prefix = base::normal_path(path_given(options_, options_.prefix));
  request.print = [this](std::string_view line) { console_.text(std::string(line) + "\n"); };
  return request;
}

int Builder::build(const actions::Platform& platform, project::Library library) {
  const project::Request request = request_for(platform, library);
  const std::string folder = project::output_folder(request.profile, platform);
  engine::State state(root(), output_base_.state_path(folder), describe(request));
  report_.begin_build();
  // What was built before may not have gone up yet.
  const remote::Options& remote = options_.remote;
  const bool uploads =
      remote.uploads || remote.replaces ||
      (remote.headers.empty() && project::remote_config_for(remote, {}).value_or(remote::Config()).uploads);
  // The answer has the names of the tests that passed, and not what they printed.
  const project::TestOptions& tests = request.tests;
  const bool needs_tests =
      request.goal == Goal::Test &&
      (junit_ || console_.is_json() || console_.is_verbose() || tests.passes_over_cache() || !tests.captures);
  if (const std::optional<std::string_view> answer =
          uploads || needs_tests ? std::nullopt : standing_answer(state)) {
    report_.replay(*answer, folders());
    return 0;
  }
  if (options_.targets.size() > 1) console_.status("Building", "for " + platform.name());
  SessionOptions session_options{audit::journals_in(folder)};
  timeline_.begin_build();
  if (trace_) session_options.listener = std::bind_front(&audit::Timeline::on, &timeline_);
  // The session then lists what it finds in out/, and only a plan can tell which of that is stale.
  const bool lacks_list =
      base::type_of(folders().on_disk(engine::OutputList::path)) == base::FileType::Absent;
  Session session(options_, output_base_, state, console_, report_, session_options);
  const bool answers = request.goal != Goal::Bench && request.goal != Goal::Install && !request.debugs;
  const int status = session.run(answers, [&] {
    engine::Engine& engine = session.engine();
    const auto connect_saved = [&](bool names_cache) {
      connect(engine, names_cache ? project::read_root_manifest(engine, request) : project::Manifest(),
              folder);
    };
    if (uploads || needs_tests || trace_ || lacks_list || !session.build_saved_graph(connect_saved))
      return carry_out(request, session, answers && !tests.passes_over_cache() && tests.captures);
    say_notes(request, engine);
    return true;
  });
  status_ = std::max(status_, status);
  return status;
}

// A warning may name a line that a comment has moved, and `watch` needs the stamps of a new state file.
std::optional<std::string_view> Builder::standing_answer(const engine::State& state) const {
  if (state.answer() || options_.watches) return state.answer();
  const std::optional<std::string_view> answer = state.answer_despite_comments();
  return answer && !Report::has_notices(*answer) ? answer : std::nullopt;
}

int Builder::build_all() {
  // Now, so that a bad path costs no build, and an interrupted run leaves no earlier run's report.
  if (junit_) {
    // The report may lie in out/, which must have its mark by then.
    output_base_.prepare(
        output_base_.state_path(project::output_folder(options_.request.profile, options_.targets.front())));
    junit_->write("");
  }
  int status = 0;
  for (const actions::Platform& platform : options_.targets) {
    if (status != 0 && !options_.keep_going) break;
    if (junit_) report_.junit().begin_suite(platform.name());
    try {
      status = std::max(status, build(platform, library_asked(options_)));
    } catch (const Signalled&) {
      if (junit_) junit_->write(report_.junit().xml());
      throw;
    }
  }
  if (junit_) junit_->write(report_.junit().xml());
  finish();
  return status;
}

void Builder::finish() {
  if (trace_) {
    trace_->write(timeline_.trace());
    report_.critical_path(timeline_.critical_path());
  }
  report_.summarise();
}

// All of the command line that decides what is built.
std::string Builder::describe(const project::Request& request) const {
  base::Writer writer;
  writer.choice(request.goal).texts(request.names).choice(request.library).flag(request.checks_links);
  writer.text(request.start).texts(request.packages);
  writer.texts(request.features.names).flag(request.features.with_defaults).flag(request.features.all);
  const project::TestOptions& tests = request.tests;
  writer.texts(tests.arguments)
      .texts(tests.tags)
      .texts(tests.skipped_tags)
      .number(tests.shard)
      .number(tests.shards);
  writer.text(request.runner).flag(request.debugs);
  const project::ForeignOptions& foreign = request.foreign;
  writer.texts(foreign.options).texts(foreign.system).text(foreign.from ? build_file(*foreign.from) : "");
  writer.text(request.platform.toolchain).texts(request.platform.runner).text(request.platform.sysroot);
  writer.flag(request.fetch.offline).flag(request.fetch.locked).text(request.fetch.distdir);
  writer.text(folders().out).text(request.profile).text(cache::Settings::from_environment().folder);
  return writer.text(options_.backend ? name_of(*options_.backend) : "auto").bytes();
}

// To decline is no fault that the user has to mend, so a file among the records says that it has been
// mentioned.
void Builder::mention_unused_cache(const project::Manifest& manifest, const std::string& folder) {
  const std::string mentioned = folders().on_disk(base::join(audit::journals_in(folder), "unused-cache"));
  if (manifest.remote_cache.empty() || base::read_file(mentioned) == manifest.remote_cache) return;
  report_.notice(remote::unused_cache_warning(project::suggestion_in(manifest)));
  base::write_file(mentioned, manifest.remote_cache);
}

void Builder::announce(project::Project& project, const project::Plan& plan) {
  audit::annotate(project, plan);
  install_ = plan.install;
  const project::Packages& packages = project.packages().get();
  const project::Package& named = packages.chosen.size() == 1 ? *packages.chosen.front() : packages.top();
  install_.name = named.manifest.has_package ? named.name() : "workspace";
  install_.version = named.manifest.component.version;
  for (const project::PlannedProject& foreign : plan.projects) {
    if (foreign.package == &named && install_.version.empty()) install_.version = foreign.version;
  }
  launch_ = plan.launch;
  for (const base::Diagnostic& note : plan.notes) report_.lasting_notice(note);
}

// A build with nothing to do repeats none of these. No state file watches the libraries.
void Builder::say_notes(const project::Request& request, engine::Engine& engine) {
  const std::string folder = project::output_folder(request.profile, request.platform);
  for (const base::Diagnostic& warning :
       project::unknown_libraries(folders(), engine.publisher().list(), folder))
    report_.notice(warning);
  for (const project::Artifact& artifact : report_.artifacts()) {
    if (request.goal != Goal::Build || artifact.link_args.empty() || console_.is_json()) continue;
    console_.text(
        printable(fmt::format("note: link {} with {}", artifact.path,
                              base::replace_all(base::shell_line(artifact.link_args), root() + "/", ""))));
  }
}

void Builder::connect(engine::Engine& engine, const project::Manifest& manifest, const std::string& folder) {
  if (const std::optional<remote::Config> config = project::remote_config_for(options_.remote, manifest)) {
    engine.connect(*config);
  } else {
    mention_unused_cache(manifest, folder);
  }
}

bool Builder::carry_out(const project::Request& request, Session& session, bool saves_graph) {
  engine::Engine& engine = session.engine();
  const std::string folder = project::output_folder(request.profile, request.platform);
  project::Manifest manifest = project::read_root_manifest(engine, request);
  connect(engine, manifest, folder);
  const bool names_cache = !manifest.remote_cache.empty();
  project::Project project(session.registry(), std::move(manifest), request);
  rules::Lowering lowering(project);
  const engine::DynamicId goals = engine.add_dynamic({lowering.lowered().node()}, [&] {
    const project::Plan& plan = lowering.lowered().get().plan;
    announce(project, plan);
    for (const engine::ActionId goal : plan.goals) engine.request(goal);
  });
  bool good = engine.build({goals, lowering.start_compiles_early()});
  if (!lowering.lowered().is_ready()) return false;
  const project::Plan& plan = lowering.lowered().get().plan;

  if (good) {
    for (const base::Diagnostic& warning : *session.evaluate(lowering.link_warnings()))
      report_.lasting_notice(warning);
  }
  const auto is_built = [&](const project::Artifact& artifact) {
    return engine.graph().result(artifact.action) != nullptr;
  };
  // A test that failed is worth running by hand. A check has no outputs, and so makes none stale.
  if (request.goal != Goal::Check &&
      (good || (request.goal == Goal::Test && std::ranges::all_of(plan.artifacts, is_built))))
    good = engine.build({engine.add_dynamic({}, [&] { project::publish(project, plan); })}) && good;
  if (good && options_.command == "dist")
    good = engine.build({engine.add_dynamic({}, [&] { require_audited_files(engine); })});
  for (const project::Artifact& artifact : plan.artifacts) {
    if (is_built(artifact)) report_.artifact(artifact, folders());
  }
  say_notes(request, engine);
  if (good) {
    for (const engine::ActionId bench : plan.benches) good = engine.build({bench}) && good;
  }
  if (good) {
    const std::optional<rules::CoverageReport>* coverage = session.evaluate(lowering.coverage());
    good = coverage != nullptr;
    if (good && *coverage) {
      engine.publisher().text((*coverage)->path, (*coverage)->lcov);
      engine.publisher().text((*coverage)->html_path, (*coverage)->html);
      say(**coverage);
      report_.forbid_replay();
    }
  }
  if (request.goal == Goal::Bench && plan.benches.empty())
    console_.status("Nothing", "to run: the manifest has no [bench.NAME]", Style::Warning);
  if (request.goal == Goal::Check && plan.goals.empty()) {
    console_.status("Nothing", "to check: none of your own sources is one that clang-tidy can read",
                    Style::Warning);
    report_.forbid_replay();
  }
  if (request.goal == Goal::Test && lowering.lowered().get().runs.empty()) {
    console_.status("Nothing", "to run: there are fewer tests than shards", Style::Warning);
    report_.forbid_replay();
  }
  if (good && saves_graph && report_.encode()) session.save_graph(names_cache);
  return good;
}

void Builder::say(const rules::CoverageReport& coverage) {
  const actions::Tally& lines = coverage.totals.lines;
  const actions::Tally& branches = coverage.totals.branches;
  if (console_.is_json()) {
    Console::emit(Console::event("coverage")
                      .number("lines", lines.all)
                      .number("covered", lines.hit)
                      .number("branches", branches.all)
                      .number("branchesTaken", branches.hit)
                      .text("path", folders().on_disk(coverage.path))
                      .text("html", folders().on_disk(coverage.html_path)));
  }
  std::string text =
      fmt::format("{} of {} ({}%)", lines.hit, base::counted(lines.all, "line"), lines.percent());
  if (branches.all > 0)
    text += fmt::format(" and {} of {} branches ({}%)", branches.hit, branches.all, branches.percent());
  console_.status("Covered", fmt::format("{}; see {} and {}", text, coverage.path, coverage.html_path));
}

project::Library library_asked(const Options& options) {
  return options.shared    ? project::Library::Shared
         : options.library ? project::Library::Static
                           : project::Library::None;
}

void require_one_target(const Options& options) {
  if (options.targets.size() > 1)
    throw base::Error("CLI0001", "`" + options.command + "` takes one target", "give it once for each");
}

}  // namespace cli
