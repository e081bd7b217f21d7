#include "ninja/limits.h"

#include "base/diagnostic.h"
#include "base/text.h"

namespace ninja {

void Budget::spend(uint64_t bytes, const base::Span& span) {
  if (bytes > left_) {
    throw base::Error("BLD0014", "Ninja's files expand to more than " + base::size_text(limit_),
                      "look for variables or files that repeat each other", span);
  }
  left_ -= bytes;
}

}  // namespace ninja
