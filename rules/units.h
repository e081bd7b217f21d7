// From a component's keys to its compile actions.
#pragma once

#include "rules/component.h"
#include "rules/trees.h"

namespace rules {

// Finds its sources, its include folders and the flags of each source.
void plan_units(Component& component, const Context& context);

// `native` is the component's own keys, or those of a group of its sources.
actions::CompileOptions common_options(const Component& component, const Native& native,
                                       const Context& context);

inline constexpr std::string_view import_help =
    "D modules and Pascal units are found where the patterns of their sources start, in `include`, and in "
    "the `include` of dependencies";

// Where its D imports and Pascal units are found.
actions::Words import_folders(const Component& component, const Context& context);

// An object from C that Tenon wrote, at `path`.
engine::Input add_own_object(const std::string& path, std::string source, const Context& context);

// Those that its keys, its script and its package's templates name.
TreeNames trees_read_by(const Component& component, const actions::Target& target);

// Its package, the trees that it or the library names, @gen, and the include folders that others show it.
engine::ViewSpec sources_seen_by(const Component& component, const Context& context);

// Adds the root's files that the profile's flags name, which the compiles of every other package must see.
void show_profile_files(const Context& context, engine::ViewSpec& mounts);

void add_compiles(Component& component, const Context& context);

}  // namespace rules
