// Reads what CMake and Meson print when they configure. The text is given without colour.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "actions/toolchain/link_line.h"

namespace actions {

// The errors, or the log's end if it shows none.
std::string configure_errors(std::string_view log);

// The package or library that the first error says was not found.
std::optional<std::string> missing_package(std::string_view log);

// The variables of the command line that CMake says the project did not use.
Words unused_variables(std::string_view log);

}  // namespace actions
