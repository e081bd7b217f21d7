// Reads and writes the keys that say where a package or a tree comes from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/manifest/document.h"

namespace project {

// The caller has taken any keys of its own from `table`, which is `entry`'s.
Source read_source(const Value& entry, Table& table);

// As an inline table, without its patches.
std::string spell_source(const Source& source);

// The key `submodules`, which the lock has too: the paths of those to fetch, sorted and each once. `false`
// gives none, and `true` gives nullopt, for all.
std::optional<std::vector<std::string>> read_submodules(const Value& value);
std::string spell_submodules(const std::vector<std::string>& paths);

// Whether it names files of this machine.
bool is_local_url(std::string_view url);

ComponentKeys read_component(Table& table);

}  // namespace project
