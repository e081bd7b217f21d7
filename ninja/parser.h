// Reads a build.ninja as Ninja 1.11 does. Where Ninja's manual and its program differ, this follows the
// program.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ninja/graph.h"

namespace ninja {

// Gives a file's text, or nullopt if there is no such file. Every path starts at the build folder.
using FileReader = std::function<std::optional<std::string>(const std::string& path)>;

// Throws BLD0014, which always has a place.
Graph parse(const std::string& path, const FileReader& read, const Limits& limits = {});

}  // namespace ninja
