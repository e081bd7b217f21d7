// Writes the files of a commit and of its submodules, byte for byte as they were committed: no attribute,
// filter or setting of the user's has a say, so every machine gets the same tree. Nothing lands, and no
// link leads, outside the folder. After a failure the folder is gone.
#pragma once

#include <string>

#include "actions/fetch/program/repository.h"
#include "actions/fetch/program/settings.h"
#include "actions/fetch/program/submodules.h"

namespace actions {

void check_out(const FetchSettings& settings, const std::string& url, const ObjectId& commit,
               const SubmoduleChoice& choice, const std::string& folder);

}  // namespace actions
