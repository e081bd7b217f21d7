// The parts of an engine that its callers do not see.
#pragma once

#include <set>

#include "engine/engine.h"
#include "engine/remote_session.h"
#include "engine/saved_graph.h"
#include "engine/scheduler.h"

namespace engine {

struct Engine::Internals {
  Internals(Engine& engine, const Options& options, const Listener& listener);

  // A graph that was loaded, and what has become of it.
  struct Loaded {
    SavedGraph graph;
    std::vector<bool> is_affected;
    std::vector<ActionId> affected;
    std::map<ActionId, std::shared_ptr<const Result>> planned_with;
    std::set<ActionId> tests;  // the affected ones
  };

  std::string graph_path;  // empty if none is kept
  std::function<bool(std::string_view)> is_public_variable;
  std::unique_ptr<Loaded> loaded;
  std::vector<std::unique_ptr<Loaded>> dropped;  // whose actions live on
  // For saving the graph.
  std::mutex planning_mutex;
  std::set<ActionId> read_by_planning;
  std::vector<Copy> copies;
  bool has_secrets = false;
  bool has_saved_graph = false;

  EventQueue events;
  JournalWriter journal;
  Views views;
  ResultCache results;
  std::unique_ptr<Runner> runner;
  std::optional<RemoteSession> remote;
  Executor executor;
  Scheduler scheduler;
};

}  // namespace engine
