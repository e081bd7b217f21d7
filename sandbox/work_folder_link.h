// For a program that runs outside the sandbox, and holds paths of the sandbox's work folder.
#pragma once

#include <string>

namespace sandbox {

// Gives this process, which must have one thread, a root of its own: the machine's, and the work folder as a
// link to `folder`. That root is made on `folder`'s own subfolder ".root". False if the machine refuses
// namespaces.
bool link_work_folder(const std::string& folder);

}  // namespace sandbox
