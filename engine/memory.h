// How much memory this process and its children could still take.
#pragma once

#include <cstdint>
#include <string>

namespace engine {

// In bytes: the least of what the machine has available, and of what each cgroup around this process has
// left. Caches of files count as free. `root` is where /proc and /sys lie. If they say nothing, there is no
// limit.
uint64_t available_memory(const std::string& root = "/");

}  // namespace engine
