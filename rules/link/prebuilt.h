// The libraries that a component takes as they are: files of its own, and what pkg-config knows.
#pragma once

#include <optional>
#include <vector>

#include "rules/component.h"

namespace rules {

// Throws BLD0004, also for `frameworks`.
void ask_pkg_config(const std::vector<Component*>& components, const Context& context);

// Throws BLD0006 for a shared library that could not be found beside a binary, and LNK0004.
void find_prebuilt(Component& component, const Context& context);

// LNK0004, if the file is for another target or ABI.
std::optional<base::Diagnostic> wrong_platform(const Place& file, const base::Span& declared,
                                               const Context& context, size_t most_members = SIZE_MAX);

// Those of all the parts, each once. Throws BLD0006 if two share a name.
std::vector<SharedLibrary> dylibs_of(const Components& parts);

}  // namespace rules
