// The audit of a file that a run has made from a program, such as a firmware image.
#pragma once

#include "audit/model.h"

namespace audit {

// A section of the program that is loaded, with its bytes.
struct LoadedSection {
  Index section = 0;
  uint64_t load_address = 0;
  std::string_view content;
};

// The audit has the program's sections. If the image holds the loaded ones as they would lie in memory, it
// keeps only those, and gets one more for the rest of the image. Otherwise it stays, and false is returned.
bool narrow_to_image(std::string_view image, std::vector<LoadedSection> loaded, Audit& audit);

}  // namespace audit
