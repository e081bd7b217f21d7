// From a target's keys to its source files and the folders that their compiles search.
#pragma once

#include "rules/context.h"

namespace rules {

CompileInfo make_compile_info(const Target& library, const PackageFiles& files);

// Throws PKG0002.
SourceInfo make_source_info(const Target& target, const PackageFiles& files,
                            std::vector<const CompileInfo*> visible, const Context& context);
// Adds its system libraries, and what it shares with the libraries of its own package that it uses.
void add_inherited(SourceInfo& info, const Context& context);

// Each must match some file, so that a misspelt one cannot pass in silence.
project::Patterns checked_patterns(const PackageFiles& files, const Texts& patterns);

// Its sources in one language, and whether it or one of its C libraries has any.
std::vector<RootedPath> sources_in(const Language& language, const SourceInfo& info);
// Where the manifest names the source, for a message.
base::Span span_of_source(const RootedPath& source, const SourceInfo& info);
bool has_sources_in(const Language& language, const Target& target, const Context& context);

// Whether a table of the build with such keys has a pattern for the language, asked for or not. That is the
// same in all of a project's builds.
bool names_sources_in(const Language& language, const Context& context,
                      bool (*counts)(const Native& keys) = nullptr);

// Where a language that imports by name finds its modules.
actions::Words import_path(const SourceInfo& info, const Context& context);

inline constexpr std::string_view import_help =
    "D modules and Pascal units are found where the patterns of their sources start, in `include`, and in "
    "the `include` of dependencies";

}  // namespace rules
