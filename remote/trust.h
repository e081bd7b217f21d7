// Which servers a build uses, and what they may be told: from options, the environment and the user's own
// file, in that order. A server can choose a build's outputs, so a manifest only suggests one.
#pragma once

#include <optional>

#include "base/diagnostic.h"
#include "remote/config.h"

namespace remote {

// What the command line says.
struct Options {
  std::string cache;
  std::string executor;
  std::string instance;
  std::vector<std::string> headers;
  bool uploads = false;
  bool requires_uploads = false;
  bool replaces = false;
  unsigned jobs = 0;
};

// What a manifest says.
struct Suggestion {
  std::string cache;
  std::string instance;
};

// Where the user's own file is.
std::string config_path();

// `config` is what that file says. Nullopt for no server. Throws CLI0001.
std::optional<Config> choose_servers(const Options& given, Config config, const Suggestion& manifest);

// Says how to agree to the manifest's cache, for a user who has named no server.
base::Diagnostic unused_cache_warning(const Suggestion& manifest);

bool is_server_url(std::string_view url, bool for_execution);

}  // namespace remote
