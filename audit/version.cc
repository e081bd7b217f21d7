#include "audit/version.h"

#include <regex>

#include "base/path.h"
#include "base/text.h"

namespace audit {

std::string version_in(std::string_view name) {
  constexpr size_t longest = 255;
  const std::string file(base::basename(name.substr(0, name.find_first_of("?#"))).substr(0, longest));
  // Numbers with dots, or with underscores as in curl-8_5_0, or a long one as in sqlite-3450000. A number
  // that ends a word belongs to the name, as in json3.
  static const std::regex pattern(
      R"((?:^|[-_ ])[vVrRnN]?(\d+(?:\.\d+)+|\d+(?:_\d+)+|\d{4,}(?:-\d\d-\d\d)?|(?:\d+$))([-.~]?(?:alpha|beta|pre|rc)\.?\d*|[a-z]{1,2}\d*)?(?![0-9a-zA-Z]|\.\d))");
  std::smatch match;
  if (!std::regex_search(file, match, pattern)) return {};
  return base::replace_all(match[1].str(), "_", ".") + match[2].str();
}

}  // namespace audit
