// What the user asks of a build, and which programs that means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rules/manifest/model.h"

namespace rules {

enum class Goal : uint8_t { Build, Run, Test, Bench };

struct Request {
  Goal goal = Goal::Build;
  std::vector<std::string> names;
  std::string profile = "debug";
  std::optional<actions::ToolchainKind> toolchain;
};

// Throws CLI0001 for a name that the manifest lacks, or a `run` that could mean several.
std::vector<const Program*> select_programs(const Manifest& root, const Request& request);

}  // namespace rules
