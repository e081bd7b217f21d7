// fmt's own code, compiled once. Debian's shared library would bring the shared libstdc++ to every start, and
// the header-only form in every file would slow every compile. So the other files include only fmt/core.h.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace {

// `fmt::format` ends in this function. It is inline here, so it is emitted only if its address is taken.
[[gnu::used]] std::string (*const emitted)(fmt::string_view, fmt::format_args) = &fmt::vformat;

}  // namespace
