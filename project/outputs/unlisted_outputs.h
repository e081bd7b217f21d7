// Tells Tenon's files in out/ from the user's where the list of outputs cannot: by the state files, the
// journals and the store.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "engine/output_list.h"

namespace project {

// The maker of a listed file that Tenon cannot show it made. Nothing removes such a file.
inline constexpr std::string_view unknown_maker = "unknown";
// The maker of a file that has the bytes of an output, at a path that no record names. It may be a copy that
// the user keeps, so only `clean` removes it.
inline constexpr std::string_view unrecorded_maker = "unrecorded";

// Those of `output_folders` that builds wrote to, and so not a copy of one under another name.
std::vector<std::string> own_output_folders(const engine::Folders& folders, const engine::OutputList& list);

// Makes the list for an out/ that has none.
void adopt_outputs(const engine::Folders& folders, engine::OutputList& list);

// Removes these outputs, but for those that are no longer what Tenon put there.
void remove_outputs(const engine::Folders& folders, engine::OutputList& list,
                    std::vector<std::string> outputs);

// A warning for each shared library of an unknown maker in an output folder.
std::vector<base::Diagnostic> unknown_libraries(const engine::Folders& folders,
                                                const engine::OutputList& list, const std::string& folder);

}  // namespace project
