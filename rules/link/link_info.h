// What a target gives a link: its objects or its archive, and its prebuilt libraries.
#pragma once

#include "rules/context.h"

namespace rules {

// For a dynamic node, when the target and its C libraries have their compiles.
LinkPart make_link_info(const SourceInfo& info, const Context& context);

// Whether the archive for Tenon's own links is what the user asked for, since its package has no program.
bool publishes_archive(const Target& library, const Context& context);

}  // namespace rules
