// Precompiles headers without being asked, for the C++ compiles of the bundled clang.
//
// The graph, the keys and the journal have the plain compile. Only when that must run does a scan choose its
// headers (scan.h), and the actions that precompile them are added then. So a compile that is up to date or
// cached costs nothing more. Each tier is precompiled on top of the one before it, and a dependency's headers
// on top of a tier. The tiers' keys have only the flags that a standard header can feel, so all packages and
// projects share them.
#pragma once

#include <memory>

#include "actions/registry.h"
#include "engine/discovery.h"

namespace actions {

// It must outlive the build. A compile that gets it runs the bundled clang, and has `inputs_folder` in its
// view.
std::unique_ptr<const engine::InputDiscovery> make_precompiler(Registry& registry);

// Unless its paths are fixed, the compile's view also has this link from out/out to out/. clang stores the
// path of a lower header from out/, and reads it back from the working folder. Through the link, both are
// right.
engine::ViewMount precompiler_link();

}  // namespace actions
