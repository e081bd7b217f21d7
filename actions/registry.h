// The one way to add an action. For each action the registry keeps what messages need: its package, where it
// was declared, and how to explain its failure. Only the thread that drives the build may use the registry.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "engine/engine.h"

namespace actions {

struct Explanation {
  std::vector<base::Diagnostic> diagnostics;
  size_t shown = std::string::npos;    // how many bytes of the tool's log to show
  std::optional<std::string> excerpt;  // to show in the log's place, unless the user asks for all
};

// Adds to the explanation of a failure what the manifest can tell. It gets the tool's words, without colour.
using Explainer = std::function<void(Explanation&, std::string_view log, const engine::Failure&)>;

struct TestName {
  std::string package;
  std::string name;  // as its table has it; the action's label is what the user would type

  auto operator<=>(const TestName&) const = default;
};

struct ActionInfo {
  bool is_quiet = false;         // no line says that it starts, whatever its kind
  std::string_view package;      // of a unit, which is counted with the others of its package
  std::string_view language;     // of a unit
  bool is_third_party = false;   // not the user's own code, so its warnings are not theirs to mend
  bool lacks_explainer = false;  // it comes from a saved graph, and a plan could tell more of its failure
  std::optional<base::Span> declared;
  std::shared_ptr<const Explainer> explainer;  // called between dynamic nodes, so it may not wait
  std::string progress_file;                   // where it keeps "BYTES_DONE BYTES_TOTAL" while it runs
  std::string maker;                           // of what it publishes; see project/outputs/stale_outputs.h
  std::optional<TestName> test;                // of the run of a test or a bench
};

// The priority of an action that other work waits for, such as a generator. It starts before any compile.
inline constexpr uint64_t before_compiles = uint64_t{1} << 32;

class Registry {
 public:
  explicit Registry(engine::Engine& engine) : engine_(engine) {}

  engine::Engine& engine() const { return engine_; }

  engine::ActionId add(engine::Action action, ActionInfo info);
  const ActionInfo& info(engine::ActionId id) const;

  // Messages will name what commands call `path` as `shown`.
  void show_as(const std::string& path, const std::string& shown);
  std::string as_shown(std::string text) const;

  Explanation explain(engine::ActionId id, const engine::Result& failed) const;

  // What a build from a saved graph needs of the registry: as much as a step that ends well needs.
  void save(base::Writer& summary) const;
  std::string note_of(engine::ActionId id) const;
  void load(base::Reader& summary, size_t actions);
  // For a graph that starts anew.
  void clear();

 private:
  engine::Engine& engine_;
  size_t loaded_ = 0;  // the actions of a saved graph, which come first
  mutable std::map<engine::ActionId, ActionInfo> loaded_infos_;
  std::deque<ActionInfo> infos_;
  std::vector<std::pair<std::string, std::string>> renames_;  // the longest first
};

// Whether Tenon itself sets a variable of this name for tools, to a value that is no secret.
bool is_public_variable(std::string_view name);

}  // namespace actions
