// Which servers a build uses, and what they may be told: from options, the environment and the user's own
// config.toml, in that order. A server can choose a build's outputs, so a manifest only suggests one.
#pragma once

#include <optional>

#include "base/diagnostic.h"
#include "cli/options.h"
#include "cli/report.h"
#include "remote/config.h"

namespace cli {

// Nullopt for none. Throws CLI0001, and PKG0001 to PKG0003 for the user's file.
std::optional<remote::Config> sharing_for(const RemoteOptions& given, const rules::Manifest& manifest);

// Says how to agree to the manifest's cache, for a user who has named no server.
base::Diagnostic unused_cache_warning(const rules::Manifest& manifest);

// Gives that warning unless a file in the folder `records` says that an earlier build did. To decline is no
// fault that the user has to mend.
void mention_unused_cache(const rules::Manifest& manifest, const std::string& records, Report& report);

}  // namespace cli
