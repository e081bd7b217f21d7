#include <fmt/core.h>

#include <cctype>
#include <charconv>

#include "base/diagnostic.h"
#include "base/filesystem.h"
#include "base/path.h"
#include "base/text.h"
#include "cache/store.h"

namespace cache {

uint64_t parse_size(std::string_view text, std::string_view origin) {
  double count = -1;
  const char* end = std::from_chars(text.begin(), text.end(), count, std::chars_format::fixed).ptr;
  std::string unit;
  for (const char c : std::string_view(end, text.end())) {
    if (c != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  }
  double scale = 1;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    const bool named = unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
    if (named && count >= 0 && count * scale < 0x1p63) return static_cast<uint64_t>(count * scale);
    scale *= 1024;
  }
  throw base::Error("CLI0001", fmt::format("{} is '{}', which is not a size", origin, text),
                    "write a number of bytes, or one that ends in K, M, G or T, such as 10G");
}

Settings Settings::from_environment() {
  Settings settings;
  settings.limit =
      parse_size(base::environment_variable("TENON_CACHE_LIMIT").value_or("10G"), "TENON_CACHE_LIMIT");
  const auto chosen = base::environment_variable("TENON_CACHE_DIR");
  const auto xdg = base::environment_variable("XDG_CACHE_HOME");
  const auto home = base::environment_variable("HOME");
  settings.is_default_folder = !chosen;
  if (chosen) {
    settings.folder = base::absolute_path(*chosen);
  } else if (xdg && xdg->starts_with('/')) {
    settings.folder = base::join(*xdg, "tenon");
  } else if (home) {
    settings.folder = base::absolute_path(base::join(*home, ".cache/tenon"));
  } else {
    throw base::Error("ENV0003", "there is no place for the cache, since HOME is not set",
                      "set TENON_CACHE_DIR to a folder");
  }
  return settings;
}

}  // namespace cache
