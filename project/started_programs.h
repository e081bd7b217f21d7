// The built programs that a test or a bench names, as "@bin/NAME" or "@bin/PACKAGE:NAME".
#pragma once

#include <functional>

#include "project/target_graph.h"

namespace project {

inline constexpr std::string_view program_prefix = "@bin/";

// For `Target::started`. Nullopt if one exists only with a feature that is off.
// Throws PKG0021, and PKG0002 if the test has both sources and a command.
std::optional<StartedPrograms> find_started_programs(const Target& test, const TargetGraph& graph);

// One of its words, with `spell`'s text in place of each program's name.
std::string with_programs(std::string_view word, const Target& test,
                          const std::function<std::string(const Target&)>& spell);

// The program that an entry of `data` is, or null.
const Target* program_in_data(const Text& entry, const Target& test);

}  // namespace project
