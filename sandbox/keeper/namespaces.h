// The namespace back end: the keeper is process 1 of its own user, mount, process, network and IPC
// namespaces, and each layout is a read-only root made of bind mounts.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "sandbox/protocol.h"

namespace sandbox {

// Returns in a new process, while the caller's waits for it and ends. It tries every kind of operation
// that a layout needs, since some systems give the namespaces and refuse what follows.
void enter_namespaces(const std::string& slot);

// Returns the new root.
base::Fd mount_layout(const std::string& slot, const Request& request);
void unmount_layout(const std::string& slot, uint64_t id);

// For the command's process: both allocate nothing, and are false with `errno` on failure.
bool enter_root(int root_fd);
bool enter_own_network();

}  // namespace sandbox
