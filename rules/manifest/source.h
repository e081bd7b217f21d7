// Reads and writes the keys that say where a package or a tree comes from.
#pragma once

#include <string>

#include "rules/manifest/document.h"

namespace rules {

// The caller has taken any keys of its own from `table`, which is `entry`'s.
Source read_source(const Value& entry, Table& table);

// As an inline table, without its patches.
std::string spell_source(const Source& source);

// Whether it names files of this machine.
bool is_local_url(std::string_view url);

}  // namespace rules
