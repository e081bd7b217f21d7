// Shortens a long include path before a compile runs. Each failed lookup is a trapped system call, and a
// compiler looks for every header in every folder.
//
// A guess from the unit's #include lines leaves out the -I folders that hold none of their names. The first
// and the last folder stay, so the compiler asks a folder that stays for every name that it searches for. The
// run counts only if no folder that was left out could have answered first, and the key says that none could.
#pragma once

#include "actions/precompile/include_search.h"
#include "engine/discovery.h"

namespace actions {

inline constexpr std::string_view include_path_identity = "include path 1";

bool has_long_include_path(const engine::Action& compile);

// Changes the discovery's arguments, or the compile's if the discovery has none.
void shorten_include_path(const engine::Action& compile, sandbox::View& view,
                          precompile::SourceCache& sources, engine::Discovery& discovery);

// For compiles that get nothing else. It must outlive the build.
std::unique_ptr<const engine::InputDiscovery> make_include_path_discovery();

}  // namespace actions
