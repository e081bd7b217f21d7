// Which servers a build uses, and what they may be told: from options, the environment, the user's own
// config.toml and the manifest, in that order.
#pragma once

#include <optional>

#include "cli/options.h"
#include "engine/sharing.h"

namespace cli {

// Nullopt for none. Throws CLI0001, and PKG0001 to PKG0003 for the user's file.
std::optional<engine::Sharing> sharing_for(const RemoteOptions& given, const rules::Manifest& manifest);

}  // namespace cli
