// The libraries among a target's own files, which it takes as they are.
#pragma once

#include <optional>
#include <vector>

#include "rules/context.h"

namespace rules {

// Throws BLD0006 for a shared library that could not be found beside a binary, and LNK0004.
Prebuilt find_prebuilt(const SourceInfo& info, const Context& context);

// LNK0004, if the file is for another platform or ABI.
std::optional<base::Diagnostic> wrong_platform(const RootedPath& file, const base::Span& declared,
                                               const Context& context, size_t most_members = SIZE_MAX);

// Those of all the parts, each once. Throws BLD0006 if two share a name.
std::vector<SharedLibrary> dylibs_of(const LinkParts& parts);

}  // namespace rules
