#include "base/printable.h"

#include <fmt/core.h>

#include "base/url.h"

namespace base {

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : mask_credentials(text)) {
    const auto byte = static_cast<unsigned char>(c);
    shown += (byte < 0x20 && c != '\t') || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown;
}

}  // namespace base
