// Sleeps, through inotify, until a path is no longer as it was seen.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/stamp.h"

namespace cli {

// Absolute, and not always there. One that ends with a slash stands for a folder's listing.
using SeenPaths = std::vector<std::pair<std::string, base::Stamp>>;

// Returns a path that has changed, be it before the call. Calls `idle` once, if it has to wait.
// Throws ENV0003 at a limit of inotify.
std::string wait_for_change(const SeenPaths& paths, const std::function<void()>& idle);

}  // namespace cli
