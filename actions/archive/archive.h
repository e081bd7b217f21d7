// Packs objects into a new archive, without dates or owners.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "actions/toolchain/toolchain.h"

namespace actions {

// `path` is where later commands will name the archive. One that is only ever linked whole needs no index.
engine::Action archive_action(Toolchain& toolchain, const std::string& path,
                              std::vector<engine::Input> objects, bool with_index,
                              std::shared_ptr<const engine::ViewSpec> view);

// One archive, with an index, of all the members of these.
engine::Action merge_action(Toolchain& toolchain, const std::string& name,
                            const std::vector<engine::Input::Content>& archives);

// A linker's map knows an archive member only by its name, so a repeated name gets a number, as in "a.o.2".
// That cannot clash with another object, whose name ends in ".o".
std::vector<engine::Input> with_distinct_names(std::vector<engine::Input> members);

}  // namespace actions
