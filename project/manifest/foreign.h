// Reads the keys for CMake and Meson projects: [cmake] and [meson], and what a dependency says of one.
#pragma once

#include "project/manifest/document.h"

namespace project {

Foreign read_foreign(const Value& value, BuildSystem system);

// From the table of a dependency.
ForeignKeys read_foreign_keys(Table& table);

}  // namespace project
