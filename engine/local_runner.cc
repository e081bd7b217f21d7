#include "engine/local_runner.h"

#include "base/path.h"
#include "engine/outputs.h"
#include "engine/unreachable.h"

namespace engine {
namespace {

using sandbox::Backend;
using sandbox::Observing;

sandbox::Command command_of(const KeyedAction& keyed, EventQueue& events) {
  const Action& action = keyed.action;
  sandbox::Command command{.arguments = action.arguments,
                           .environment = action.environment,
                           .folder = action.folder,
                           .timeout = action.policy.timeout,
                           .is_program = action.policy.is_program,
                           .input = action.input,
                           .output = action.output,
                           .is_compiler = action.policy.is_compiler,
                           .has_fixed_paths = action.policy.has_fixed_paths,
                           .ignores_sizes = action.policy.ignores_sizes};
  base::append(command.environment, action.unkeyed_environment);
  base::append(command.arguments, keyed.more_arguments);
  base::append(command.environment, keyed.more_environment);
  if (action.policy.streams_log) {
    command.on_log = [&events, id = keyed.id](std::string_view text) {
      events.post({.kind = Event::Kind::Printed, .id = id, .text = std::string(text)});
    };
  }
  return command;
}

void make_output_folders(const Action& action, const sandbox::Slot& slot) {
  for (const Output& output : action.outputs) {
    base::make_folders(slot.on_disk(
        base::join(sandbox::output_folder, output.is_folder ? output.name : base::parent(output.name))));
  }
}

// A failed run's changes are among the files that are kept for the user.
void take_changes(const Action& action, bool has_failed, const sandbox::Slot& slot,
                  sandbox::Staging& staging) {
  const auto output = std::ranges::find(action.outputs, true, &Output::holds_changes);
  const bool is_declared = output != action.outputs.end();
  if (has_failed ? action.policy.keeps_failure_in.empty() : !is_declared) return;
  const std::string layer =
      slot.on_disk(base::join(sandbox::output_folder, is_declared ? output->name : "changes"));
  base::remove_tree(layer);
  staging.take_changes(layer);
}

}  // namespace

// A program may do under one back end what another refuses.
std::string LocalRunner::identity(const Action& action) {
  if (!action.policy.is_program || action.policy.confinement == Confinement::None) return {};
  const std::optional<Backend> backend = sandbox_.backend();
  return backend ? std::string(name_of(*backend)) : "";
}

std::optional<Execution> LocalRunner::run(const KeyedAction& keyed) {
  sandbox::Sandbox& sandbox =
      keyed.action.policy.confinement == Confinement::Sandbox ? sandbox_ : no_sandbox_;
  keyed.view->layout();  // which may take long, and needs no slot
  std::optional<Execution> execution;
  for (const Observing observing : {Observing::WithTracer, Observing::WithoutTracer, Observing::Not}) {
    if (observing == Observing::Not) say_unobserved(execution->observation.obstacle);
    sandbox.with_slot([&](sandbox::Slot& slot) { execution = run_in(slot, keyed, observing); });
    // An observer that could not do its work may have changed what the command did.
    if (!execution || execution->observation.obstacle.empty() || killed_) break;
  }
  return execution;
}

std::optional<Execution> LocalRunner::run_in(sandbox::Slot& slot, const KeyedAction& keyed,
                                             Observing observing) {
  const Action& action = keyed.action;
  const Policy& policy = action.policy;
  sandbox::View& view = keyed.view->view();
  const sandbox::Layout& layout = keyed.view->layout();

  std::optional<sandbox::Observation> assumed;
  if (policy.confinement != Confinement::Sandbox) {
    observing = Observing::Not;
    if (policy.confinement == Confinement::Network) assumed = {.complete = true};
  } else if (policy.reads_no_view && slot.backend() == Backend::Namespaces) {
    // Without mounts the observer is needed all the same, to hide things and to change modes.
    observing = Observing::Not;
    assumed = observe_everything(view);
    if (assumed) assumed->assumed = false;
  } else if (const std::string& obstacle = slot.keeper().handshake().observer_error;
             !obstacle.empty() || observing == Observing::Not) {
    if (!obstacle.empty()) say_unobserved(obstacle);
    observing = Observing::Not;
    assumed = observe_everything(view);
    keyed.view->check_trees();
  }

  if (observing == Observing::Not && policy.has_fixed_paths && slot.backend() != Backend::Namespaces) {
    throw base::Error(
        "ENV0001", "the steps of a CMake or Meson project need namespaces, or else the observer and ptrace",
        "`tenon doctor` says what this machine refuses, and how to allow it");
  }

  slot.prepare(layout);
  if (!stage_inputs(keyed.inputs, slot, view.snapshot())) return std::nullopt;
  if (policy.prepares_folders) make_output_folders(action, slot);
  sandbox::Staging staging(view, slot.on_disk(""), slot.backend() != Backend::None,
                           policy.has_distinct_times);
  sandbox::Observation staged;
  if (observing == Observing::Not) staging.put_all(staged);
  const auto began = std::chrono::steady_clock::now();
  sandbox::Outcome outcome = slot.run(command_of(keyed, events_), view, layout, observing, staging);
  require_room(store_, outcome);

  Execution execution{.observation = assumed ? std::move(*assumed) : std::move(outcome.observation)};
  // Its users can do without it, so a crash costs only time, and is tried again in the next build.
  if (policy.is_for_discovery && (outcome.exit.signal != 0 || outcome.exit.code > 1)) {
    base::empty_folder(slot.on_disk(sandbox::output_folder));
    outcome.exit = {};
    execution.is_repeatable = false;
  }
  if (policy.may_fail) outcome.exit.code = 0;
  const bool skipped = policy.skip_status != 0 && outcome.exit.code == policy.skip_status;
  if (skipped) outcome.exit.code = 0;
  execution.observation.contradicts_view |= staged.contradicts_view;
  execution.lacks_expected_file = !std::ranges::all_of(
      policy.expected_files, [&](const std::string& path) { return staging.exists(path); });
  take_changes(action, !outcome.exit.ok(), slot, staging);
  const std::optional<std::string> report = read_report(action, slot);
  execution.wrote_report = report.has_value();
  execution.peak_memory = outcome.peak_memory;
  // An unconfined program has the user's variables, and may print a secret, which must not reach the store.
  const bool stores_report = policy.confinement != Confinement::None;
  execution.result =
      result_of(keyed, slot, outcome.exit, execution.observation, stores_report ? report.value_or("") : "");
  if (!stores_report || execution.result.failure) execution.result.report = report.value_or("");
  execution.result.skipped = skipped && !execution.result.failure;
  execution.result.log = std::move(outcome.log);
  execution.took = std::chrono::ceil<std::chrono::microseconds>(std::chrono::steady_clock::now() - began);

  bool& depends_on_location = execution.observation.depends_on_location;
  // Landlock hides nothing by itself, so the command may have learnt what else there is on this machine.
  depends_on_location |= assumed && slot.backend() == Backend::Landlock;
  if (slot.backend() != Backend::Namespaces && policy.confinement != Confinement::Network &&
      !policy.reads_no_view) {
    depends_on_location |=
        outputs_mention(action, execution.result.outputs, store_, {store_.scratch(), root_ + "/"});
  }
  return execution;
}

Result LocalRunner::result_of(const KeyedAction& keyed, const sandbox::Slot& slot, const sandbox::Exit& exit,
                              const sandbox::Observation& observation, const std::string& report) {
  if (!exit.ok()) {
    Failure failure{exit, {}, observation.refused, observation.hidden};
    for (const sandbox::Node* node : observation.looked_at) {
      if (node->type == base::FileType::Absent) failure.missing.push_back(node->path);
    }

    if (const std::string& path = keyed.action.policy.keeps_failure_in; !path.empty() && !killed_)
      failure.kept = publisher_.keep_files(path, slot.on_disk(sandbox::output_folder));
    return {.failure = std::move(failure)};
  }
  if (auto fault = find_unreachable(keyed.action, keyed.view->view(), observation))
    return {.failure = Failure{.fault = std::move(fault)}};
  try {
    return {.outputs = collect_outputs(keyed.action, slot, store_, report)};
  } catch (const BadOutput& error) {
    return {.failure = Failure{.fault = error.diagnostic()}};
  }
}

void LocalRunner::say_unobserved(const std::string& obstacle) {
  if (!said_unobserved_.exchange(true)) events_.post({.kind = Event::Kind::Unobserved, .text = obstacle});
}

void LocalRunner::control(sandbox::Control order) {
  if (order == sandbox::Control::Kill) killed_ = true;
  sandbox_.order(order);
  no_sandbox_.order(order);
}

}  // namespace engine
