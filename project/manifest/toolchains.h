// Reads [toolchain], and the toolchains that it declares.
#pragma once

#include "project/manifest/document.h"

namespace project {

void read_toolchains(const Value& value, Manifest& manifest);

// Refuses a path in a tree that the manifest does not have.
void check_toolchain_trees(const Manifest& manifest);

}  // namespace project
