// Reads the user's own config.toml, which names remote servers and holds their credentials.
#pragma once

#include "project/manifest/model.h"
#include "remote/trust.h"

namespace project {

// The servers that the options, the environment and that file name; nullopt for none. Throws CLI0001, and
// PKG0001 to PKG0003 for the file.
std::optional<remote::Config> remote_config_for(const remote::Options& given, const Manifest& manifest);

inline remote::Suggestion suggestion_in(const Manifest& manifest) {
  return {manifest.remote_cache, manifest.remote_instance};
}

}  // namespace project
