// What may speed a compile up just before it runs; see engine/discovery.h.
#pragma once

#include "actions/precompile/include_folders.h"
#include "actions/precompile/precompiler.h"

namespace actions {

// It must outlive the build.
class CompileDiscoveries {
 public:
  explicit CompileDiscoveries(Registry& registry) : precompiler_(make_precompiler(registry)) {}

  // Null if the compile gains nothing.
  const engine::InputDiscovery* choose(const engine::Action& compile, bool precompiles) const {
    if (precompiles) return precompiler_.get();
    return has_long_include_path(compile) ? include_path_.get() : nullptr;
  }

  std::vector<const engine::InputDiscovery*> all() const { return {precompiler_.get(), include_path_.get()}; }

 private:
  std::unique_ptr<const engine::InputDiscovery> precompiler_;
  std::unique_ptr<const engine::InputDiscovery> include_path_ = make_include_path_discovery();
};

}  // namespace actions
