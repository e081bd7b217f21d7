// Copies the folder that a failed program left, for the user to look into. The program may have left
// anything.
#pragma once

#include <string>

namespace engine {

// Makes the folder `to`. Links are copied and not followed, sockets and pipes are passed over, and what its
// owner may not read is made readable. False if something was left out, since it would not fit into 256 MiB
// and 10,000 entries or could not be copied.
bool copy_kept_files(const std::string& from, const std::string& to);

}  // namespace engine
