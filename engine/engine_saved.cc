// Builds from the graph that the last build saved; see engine/saved_graph.h.
#include <algorithm>

#include "engine/internals.h"

namespace engine {
namespace {

using Role = SavedGraph::Role;

bool is_final(const Action& action) {
  return action.policy.is_program ||
         std::ranges::any_of(action.outputs, [](const Output& output) { return !output.publish.empty(); });
}

bool tell_the_same(const Result& one, const Result& other) {
  const auto is_same = [](const OutputFile& a, const OutputFile& b) {
    return a.digest == b.digest && a.executable == b.executable;
  };
  return one.path_set == other.path_set && one.log == other.log &&
         std::ranges::equal(one.outputs, other.outputs, is_same);
}

}  // namespace

void Engine::save_graph(std::string_view summary, const std::function<std::string(ActionId)>& note_of) {
  Internals& own = *internals_;
  if (own.graph_path.empty() || own.loaded || own.has_secrets || !own.results.all_recorded()) return;
  const auto role_of = [&](ActionId id) {
    const Action& action = graph_.action(id);
    if (!graph_.result(id) || action.policy.is_for_discovery) return Role::Unneeded;
    return own.read_by_planning.contains(id) ? Role::Planning : is_final(action) ? Role::Final : Role::Inner;
  };
  const auto is_users = [&](const std::string& variable) {
    const std::string name = variable.substr(0, variable.find('='));
    return reads_.variables().contains(name) && !(own.is_public_variable && own.is_public_variable(name));
  };
  const auto may_hold_secret = [&](const Action& action) {
    return action.policy.confinement != Confinement::Sandbox || !action.unkeyed_environment.empty() ||
           std::ranges::any_of(action.environment, is_users);
  };
  publisher_.text(
      own.graph_path,
      SavedGraph::encode({.graph = graph_,
                          .summary = summary,
                          .copies = own.copies,
                          .role_of = role_of,
                          .note_of = note_of,
                          .may_hold_secret = may_hold_secret,
                          .cost_of = [&](const Action& action) { return own.journal.last_cost(action); }}));
  own.has_saved_graph = true;
}

std::optional<Engine::LoadedGraph> Engine::load_graph(const std::vector<const InputDiscovery*>& discoveries,
                                                      bool ignores_comments) try {
  Internals& own = *internals_;
  if (!state_.plan_holds(reads_, ignores_comments)) return std::nullopt;
  std::unique_ptr<Internals::Loaded> loaded(
      new Internals::Loaded{SavedGraph(folders_.on_disk(own.graph_path), discoveries)});
  const std::vector<SavedGraph::Edges>& edges = loaded->graph.edges();
  loaded->is_affected.resize(edges.size());
  for (size_t id = 0; id < edges.size(); ++id) {
    if (edges[id].role == Role::Unneeded) continue;
    const std::optional<bool> holds = state_.record_holds(edges[id].name);
    if (!holds) throw base::Malformed();
    loaded->is_affected[id] = !*holds;
  }
  loaded->graph.mark_users(loaded->is_affected);

  const auto last_result = [this, &edges](ActionId id) {
    const std::optional<LastRecord> record = state_.record(edges[static_cast<size_t>(id)].name);
    if (!record) throw base::Malformed();
    return record->result;
  };
  std::vector<bool> is_done(edges.size());
  for (uint32_t index = 0; index < edges.size(); ++index) {
    const ActionId id{index};
    if (edges[index].role == Role::Planning && loaded->is_affected[index])
      loaded->planned_with[id] = last_result(id);
    if (loaded->is_affected[index]) loaded->affected.push_back(id);
    is_done[index] = edges[index].role != Role::Unneeded && !loaded->is_affected[index];
  }
  own.journal.note_only_changes();
  for (const ActionId id : loaded->affected) {
    const SavedGraph::Edges& last = edges[static_cast<size_t>(id)];
    own.journal.remember(last.name, last.cost);
  }
  // An action that is not affected is needed only if the store has lost its output, and its users may then
  // change.
  const auto action = [&saved = *loaded](ActionId id) {
    if (!saved.is_affected[static_cast<size_t>(id)]) throw NotSaved();
    return saved.graph.action(id);
  };
  graph_.add_saved(is_done, action, last_result);
  own.scheduler.add_saved(is_done);
  own.loaded = std::move(loaded);
  return LoadedGraph{own.loaded->graph.summary(), edges.size()};
} catch (const base::Malformed&) {
  reads_.all() = {};
  return std::nullopt;
}

std::string_view Engine::saved_note(ActionId id) const { return internals_->loaded->graph.note(id); }

bool Engine::is_affected(ActionId id) const {
  return internals_->loaded->is_affected.at(static_cast<size_t>(id));
}

// What a configure step or a generator gives may change the plan. So each whose own files have changed comes
// first, and what the user sees comes last, when the plan is known to hold.
bool Engine::build_in_waves() {
  Internals& own = *internals_;
  Internals::Loaded& loaded = *own.loaded;
  const auto tells_the_same = [&](const auto& planned) {
    const std::shared_ptr<const Result> now = graph_.result(planned.first);
    return !now || tell_the_same(*now, *planned.second);
  };
  const auto builds = [&](const NodeIds& wave) {
    return build(wave) && std::ranges::all_of(loaded.planned_with, tells_the_same);
  };
  NodeIds outdated_planning;
  NodeIds inner;
  bool reaches_planning = false;
  for (const ActionId id : loaded.affected) {
    const SavedGraph::Edges& edges = loaded.graph.edges()[static_cast<size_t>(id)];
    reaches_planning |= edges.role == Role::Planning;
    if (edges.role == Role::Planning && state_.record_holds(edges.name) == false)
      outdated_planning.emplace_back(id);
    if (edges.role != Role::Final) inner.emplace_back(id);
    if (graph_.action(id).policy.is_program) loaded.tests.insert(id);
  }
  if (reaches_planning && !(builds(outdated_planning) && builds(inner))) return false;
  if (!builds({loaded.affected.begin(), loaded.affected.end()})) return false;

  const std::vector<Copy> copies = loaded.graph.copies();
  const DynamicId publishing = add_dynamic({}, [&] {
    for (const Copy& copy : copies) {
      if (is_affected(copy.file.action)) publish(copy.path, copy.file, copy.executable);
    }
  });
  return builds({publishing});
}

bool Engine::build_loaded_graph() {
  Internals& own = *internals_;
  try {
    if (build_in_waves()) return true;
  } catch (const NotSaved&) {
    // Planning makes the action again.
  } catch (const base::Malformed&) {
    // The file was damaged without a change to its stamp.
  } catch (const base::Error&) {
    // If the fault is not one of an outdated graph, the planned build meets it too.
  }

  own.events.discard();
  own.journal.note_all();
  own.scheduler.clear();
  graph_.clear();
  own.views.forget();
  own.executor.repeat_unkept();
  own.dropped.push_back(std::move(own.loaded));
  own.read_by_planning.clear();
  own.copies.clear();
  reads_.all() = {};
  return false;
}

}  // namespace engine
