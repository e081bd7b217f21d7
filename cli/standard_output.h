// Standard output. A write that fails stops no build, and is remembered for the exit status.
#pragma once

#include <string_view>

namespace cli {

void write_standard_output(std::string_view text);
// Throws ENV0003 if a write has failed, unless its reader had gone, as `head` does.
void check_standard_output();

}  // namespace cli
