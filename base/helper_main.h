// The edge of a helper program: how it fails, and how Tenon reads that failure back.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace base {

// Runs `body` on the arguments after the program's name. An Error goes to standard error, with status 1.
int helper_main(int argc, char** argv, const std::function<void(const std::vector<std::string>&)>& body);

// The diagnostic that `helper_main` printed, if the output ends with one.
std::optional<Diagnostic> helper_diagnostic(std::string_view output);

}  // namespace base
