// What the compiles of every language share: their options, what they may read, and their names.
#pragma once

#include "actions/compile/compile.h"
#include "rules/context.h"

namespace rules {

// Has each language add the compiles of its sources. The objects are in the order of the sources.
Compiled add_compiles(const SourceInfo& info, const Context& context);

// What the profile, the target's keys and the libraries that it sees ask of a C compiler. With a
// dialect, also its `cFlags` or `cxxFlags`.
actions::CompileOptions compile_options(const SourceInfo& info, const Context& context,
                                        const actions::Dialect* dialect = nullptr);

// Its package, the trees that it or its library names, @gen, and the include folders that others show it.
engine::ViewSpec sources_seen_by(const SourceInfo& info, const Context& context);

// Adds what other packages show, each folder once.
void add_mounts(engine::ViewSpec others, engine::ViewSpec& own);

// Adds the top package's files that the profile's flags name, which the compiles of every other package must
// see.
void show_profile_files(const Context& context, engine::ViewSpec& mounts);

// The object's place below the folder of objects, without its ending. Two roots never share a name here.
std::string unit_path(const Target& target, const RootedPath& source);

// Names the action after its source, and adds it. `language` is for people.
Object add_compile(engine::Action action, const RootedPath& source, std::string_view language,
                   const Target& target, const std::shared_ptr<const actions::Explainer>& explainer,
                   const Context& context);

}  // namespace rules
