// Tells from the text alone whether a C++ source may use modules. Only such sources make a target worth the
// compiler's scanner. The answer may be too high, as for a line in a comment.
#pragma once

#include <cstdint>
#include <string_view>

namespace engine {

enum class ModuleLines : uint8_t {
  None,
  Some,
  Declaration,  // it is a module unit, since its first code is `module` or `export module`
};

ModuleLines module_lines_in(std::string_view text);

}  // namespace engine
