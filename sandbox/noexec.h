// Steps have their programs in the cache, so it must lie where the kernel executes files.
#pragma once

#include <string>

namespace sandbox {

// Throws ENV0003 if this folder of the cache is mounted noexec.
void refuse_noexec(const std::string& folder);

}  // namespace sandbox
