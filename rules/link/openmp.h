// OpenMP under the bundled toolchain. Its library joins a target's prebuilt shared libraries, and so lies
// beside the binaries, is installed and is audited as those are. The host's compiler finds its own.
#pragma once

#include "rules/context.h"

namespace rules {

// Only where the toolchain brings the library.
engine::Produced openmp_file(const Context& context);
void add_openmp(LinkInfo& part, const Context& context);

// By -fopenmp among the link flags of the target, of its system libraries or of the profile.
void add_openmp_if_asked(LinkInfo& part, const Context& context);

// Throws BLD0004 if the compile flags ask for OpenMP, and the target has none.
void check_openmp(const actions::Words& flags, const Target& target, const Context& context);

// For a unit that did not find <omp.h>.
std::string openmp_header_help(const actions::Platform& platform);

}  // namespace rules
