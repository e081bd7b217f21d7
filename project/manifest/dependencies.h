// Reads the tables that name packages.
#pragma once

#include "project/manifest/document.h"

namespace project {

enum class DependencyTable : uint8_t { Plain, Dev, Override, Workspace };

std::vector<Dependency> read_dependencies(const Value& value, DependencyTable kind);

}  // namespace project
