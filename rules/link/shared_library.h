// The libraries that have `shared = true`: their links, and what their users take in place of their objects.
#pragma once

#include "rules/context.h"

namespace rules {

// For dynamic nodes.
LinkPart link_shared_library(const LinkPart& contents, const Context& context);
BuiltDylib link_cxx_runtime(const Context& context);

// The link of any library's shared form, which is the last of the parts.
BuiltDylib add_shared_link(const LinkParts& parts, const std::string& maker, const Context& context);

// A static library, for a link in which a shared library holds it already.
LinkPart as_held(const LinkInfo& contents);

// Those of all the parts, each once.
std::vector<const BuiltDylib*> built_dylibs_of(const LinkParts& parts);

// Has the plan make it, with the links to it.
void plan_dylib(const BuiltDylib& dylib, const Context& context, Plan& plan);

// Throws LNK0005 if two of these shared libraries would hold one static library. The targets have been
// lowered.
void refuse_second_copies(const Targets& targets, const Context& context);

}  // namespace rules
