// What each action is to the user: how its progress reads, and what its output and its failure mean.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "engine/engine.h"

namespace rules {

struct Explanation {
  std::vector<base::Diagnostic> diagnostics;
  size_t shown = std::string::npos;  // how much of the tool's own words still has anything to add
};

// Adds to the explanation of a failure what the manifest can tell. It gets the tool's words, without colour.
using Explainer = std::function<void(Explanation&, std::string_view log, const engine::Failure&)>;

struct Step {
  std::string_view verb;      // "Linking": said with the action's label when it starts
  std::string_view package;   // of a unit, which is counted with the others of its package instead
  std::string_view language;  // of a unit
  bool foreign = false;       // not the user's own code, so its warnings are not theirs to mend
  std::optional<base::Span> declared;
  std::shared_ptr<const Explainer> explainer;
  std::string progress_file;  // where it keeps "BYTES_DONE BYTES_TOTAL" while it runs
};

class Steps {
 public:
  explicit Steps(engine::Engine& engine) : engine_(engine) {}

  engine::Engine& engine() const { return engine_; }
  engine::ActionId add(engine::Action action, Step step);
  // Actions that a toolchain adds have a plain one.
  const Step& of(engine::ActionId id) const;

  // Messages will name what commands call `path` as `shown`.
  void show_as(const std::string& path, const std::string& shown);
  std::string as_shown(std::string text) const;

  Explanation explain(engine::ActionId id, const engine::Result& failed) const;

 private:
  engine::Engine& engine_;
  std::vector<Step> steps_;
  std::vector<std::pair<std::string, std::string>> renames_;
};

}  // namespace rules
