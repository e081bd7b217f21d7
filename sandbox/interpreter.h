// The program that the kernel opens, unseen by the observer, when it executes a file.
#pragma once

#include <optional>
#include <string>

namespace sandbox {

// The path after `#!`, or an ELF file's loader.
std::optional<std::string> interpreter_of(const std::string& path);

}  // namespace sandbox
