// How the executor runs an action that has an input discovery; see engine/discovery.h.
#include <algorithm>
#include <csignal>
#include <unordered_set>

#include "engine/action_cache.h"
#include "engine/executor.h"

namespace engine {
namespace {

using sandbox::Node;
using Nodes = std::vector<const Node*>;

// Files are kept apart, so that the audit does not list them. Any other path counts as looked at, so that
// `why` can tell when it appears.
void add_consulted(const Nodes& nodes, sandbox::Observation& observation) {
  for (const Node* node : nodes) {
    if (node->role != Node::Role::Mounted) continue;
    const bool is_file = node->type == base::FileType::File && !node->in(sandbox::Mount::Kind::Sealed);
    (is_file ? observation.consulted : observation.looked_at).push_back(node);
  }
}

void remove_repeats(sandbox::Observation& observation) {
  std::unordered_set<const Node*> seen;
  for (Nodes* nodes : {&observation.looked_at, &observation.consulted})
    std::erase_if(*nodes, [&](const Node* node) { return !seen.insert(node).second; });
}

}  // namespace

std::optional<Discovered> Executor::discover(ActionId id) {
  const Action& action = graph_.action(id);
  if (!action.discovery) return std::nullopt;
  const std::shared_ptr<PreparedView> prepared = views_.of(action);
  // It reads files, and must find the same on a machine that has not yet needed them on disk.
  if (remote_ != nullptr) require_inputs_here(key(action, runner_.identity(action)));
  prepared->layout();
  Discovered found{action.discovery->discover(action, prepared->view()), prepared};
  const auto add_reads_of = [&](ActionId maker, Nodes& nodes) {
    const std::optional<PathSet> paths = load_path_set(store_, graph_.result(maker)->path_set);
    if (!paths || !results_.is_current(graph_.action(maker))) {
      found.arguments.clear();
      found.is_repeatable = false;
      return;
    }
    found.depends_on_location |= paths->depends_on_location;
    for (const PathUse& use : paths->paths) {
      const Node* node = prepared->view().find(use.path);
      if (node != nullptr && node->role == Node::Role::Mounted) nodes.push_back(node);
    }
  };
  for (const Input& input : found.inputs) {
    if (const auto* produced = std::get_if<Produced>(&input.content))
      add_reads_of(produced->action, found.read_by_makers);
  }
  for (const ActionId other : found.consulted_actions) add_reads_of(other, found.consulted);
  return found;
}

std::optional<Execution> Executor::run_changed(Runner& runner, const KeyedAction& keyed,
                                               const Discovered& found,
                                               const std::vector<std::string>& more_arguments) {
  Action changed = keyed.action;
  changed.arguments = found.arguments;
  base::append(changed.inputs, found.inputs);
  KeyedAction other{changed,
                    keyed.view,
                    resolve_inputs(changed.inputs, graph_, store_, views_.snapshot()),
                    keyed.runner_identity,
                    keyed.first,
                    keyed.id,
                    more_arguments};
  require_inputs_here(other);
  return runner.run(other);
}

// Nullopt if there is no answer this time.
std::optional<bool> Executor::ends_alike(Runner& runner, const KeyedAction& keyed, const Discovered& found) {
  KeyedAction plain = keyed;
  plain.more_arguments = found.comparison_arguments;
  const std::optional<Execution> one = runner.run(plain);
  const std::optional<Execution> other = run_changed(runner, keyed, found, plain.more_arguments);
  if (!one || !other) return std::nullopt;
  return killed_ || (!one->result.failure && one->result.log == other->result.log &&
                     std::ranges::equal(one->result.outputs, other->result.outputs, {}, &OutputFile::digest,
                                        &OutputFile::digest));
}

std::optional<Execution> Executor::run_discovered(Runner& runner, const KeyedAction& keyed,
                                                  std::optional<Discovered>& found) {
  if (!found) return runner.run(keyed);
  if (found->view != keyed.view) found = discover(keyed.id);
  if (found->view != keyed.view) return std::nullopt;

  const bool has_other_command = !found->arguments.empty();
  std::optional<Execution> ran =
      has_other_command ? run_changed(runner, keyed, *found, {}) : runner.run(keyed);
  if (!ran) return std::nullopt;
  Nodes consulted = found->consulted;
  const auto accepts = [&](const auto& check) {
    return check({ran->result.log, ran->observation}, consulted);
  };
  const bool is_refused =
      has_other_command && (ran->result.failure || !std::ranges::all_of(found->checks, accepts));
  if (has_other_command) base::append(ran->observation.looked_at, found->read_by_makers);
  if (is_refused && !killed_) {
    const Execution refused = *std::exchange(ran, runner.run(keyed));
    if (!ran) return std::nullopt;
    add_consulted(refused.observation.looked_at, ran->observation);
    ran->observation.contradicts_view |= refused.observation.contradicts_view;
    // A command that was killed, as for lack of memory, may succeed the next time.
    ran->is_repeatable = !refused.result.failure || refused.result.failure->exit.signal == 0;
  } else if (has_other_command && !is_refused && distrusts_cache_ && found->difference) {
    const std::optional<bool> is_alike = ends_alike(runner, keyed, *found);
    if (!is_alike) return std::nullopt;
    if (!*is_alike) ran->result = {.failure = Failure{.fault = found->difference}};
  }
  add_consulted(consulted, ran->observation);
  remove_repeats(ran->observation);
  ran->observation.depends_on_location |= found->depends_on_location;
  ran->is_repeatable &= found->is_repeatable;
  if (is_refused && killed_ && !ran->result.failure)
    ran->result = {.failure = Failure{.exit = {.signal = SIGKILL}}};
  return ran;
}

}  // namespace engine
