// Which files are code that was compiled somewhere else.
#pragma once

#include <string_view>

#include "audit/model.h"

namespace audit {

// By their names: an object or an archive, and a shared library.
bool is_compiled(std::string_view path);
bool is_shared_library(std::string_view path);
// Whether it is a start file or a library of helpers that every link of a C compiler takes.
bool is_compiler_support(std::string_view path);

// Whether a file of code came with a package or a tree, or a generator only passed it on.
bool is_prebuilt(const Audit& audit, const File& file, size_t depth = 0);

}  // namespace audit
