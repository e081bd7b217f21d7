// The audit for a terminal, and the words that its other answers share.
#pragma once

#include <string>

#include "audit/model.h"

namespace audit {

// A tree by package. With `every_object`, not only the largest of each.
std::string write_text(const Audit& audit, bool every_object);

// "png @libpng 1.6: https://... sha256:..., patched by a.patch".
std::string describe(const Origin& origin);
// "app -> png -> zlib".
std::string chain_of(const Origin& origin);
// The words as one line that a name cannot break or forge.
std::string line(const std::string& words);

}  // namespace audit
