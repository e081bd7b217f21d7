// Finds the place of a name in a source, for a message about its symbol.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.h"

namespace rules {

// The first place where the text has the identifier; on that line, if one is given.
std::optional<base::Span> find_identifier(std::string_view text, std::string_view name,
                                          const std::string& file, uint32_t only_line = 0);

}  // namespace rules
