// Actions that run one of Tenon's own helper programs, in the sandbox like any other tool.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/action.h"

namespace actions {

// A helper enters keys by its version, which must grow whenever it would write other bytes.
struct Helper {
  std::string_view name;
  int version = 1;
  bool needs_libraries = false;  // beyond libc
  bool has_loader = false;       // in the caller's mounts
};

// The action sees the helper, `mounts` and the folder of exact inputs.
engine::Action helper_action(const Helper& helper, const std::vector<std::string>& arguments,
                             engine::ViewSpec mounts = {});

}  // namespace actions
