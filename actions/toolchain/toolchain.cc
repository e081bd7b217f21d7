#include "actions/toolchain/toolchain.h"

namespace actions {

std::optional<ToolchainKind> toolchain_named(std::string_view name) {
  if (name == "zig") return ToolchainKind::Zig;
  if (name == "host") return ToolchainKind::Host;
  return std::nullopt;
}

}  // namespace actions
