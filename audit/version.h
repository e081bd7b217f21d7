// The version of a source that its manifest does not give.
#pragma once

#include <string>
#include <string_view>

namespace audit {

// "1.3.1" of the tag v1.3.1, or of a path or URL that ends in zlib-1.3.1.tar.gz. Empty if it holds none.
std::string version_in(std::string_view name);

}  // namespace audit
