#include "actions/toolchain/toolchain.h"

namespace actions {

std::optional<ToolchainKind> toolchain_named(std::string_view name) {
  if (name == "zig") return ToolchainKind::Zig;
  if (name == "host") return ToolchainKind::Host;
  return std::nullopt;
}

std::string ask(engine::Engine& engine, engine::Action action) {
  const engine::ActionId id = engine.add(std::move(action));
  engine.require({id});
  return engine.graph().result(id)->log;
}

}  // namespace actions
