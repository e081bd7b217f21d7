// Where the running Tenon keeps its other parts.
#pragma once

#include <string>

namespace base {

const std::string& executable_path();
// libexec/tenon, with the helper programs and the bundled toolchain.
const std::string& libexec_folder();

// "0.1.0".
const char* version();

}  // namespace base
