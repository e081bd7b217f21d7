// The keys of a native table, as the named arguments of a call: `private_include` for `privateInclude`.
#pragma once

#include "project/manifest/model.h"
#include "starlark/call.h"

namespace project {

// Every value gets `span` as its place.
Native read_keys(const starlark::Call& call, const base::Span& span);

// Equal for two that would build the same.
std::string describe_keys(const Native& native);

// Each string of a key that holds paths.
std::vector<Text*> paths_in(Native& native);

}  // namespace project
