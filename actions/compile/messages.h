// Reads what gcc, clang and the linkers print. The text is given without colour.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace actions {

// Each warning and error, without a code, and with its place if it has one.
std::vector<base::Diagnostic> read_messages(std::string_view log);

struct MissingInclude {
  std::string header;
  std::string includer;
};

std::optional<MissingInclude> missing_include(std::string_view log);

}  // namespace actions
