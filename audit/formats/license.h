// Reads a manifest's `license`, which is free text, as an SPDX licence expression.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace audit {

struct LicenseExpression {
  std::string text;                     // with the list's spelling of each identifier
  bool is_listed_id = false;            // one identifier of the SPDX list, and nothing else
  std::vector<std::string> references;  // the `LicenseRef-` names in it
};

// Nothing unless the grammar holds and the SPDX lists that Tenon was built with have each identifier:
// validators refuse a document over one that they do not know, however well it is formed.
std::optional<LicenseExpression> parse_license(std::string_view text);

}  // namespace audit
