// Files that the build puts into the program; see CMakeLists.txt.
#pragma once

#include <string_view>

namespace audit::embedded {

// From page/.
extern const std::string_view page_markup;
extern const std::string_view page_style;
extern const std::string_view page_script;

// The system's copy of the SPDX lists, as JSON arrays of strings.
extern const std::string_view license_ids;
extern const std::string_view exception_ids;

}  // namespace audit::embedded
