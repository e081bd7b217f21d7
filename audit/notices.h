// The licence texts of all that went into some outputs.
#pragma once

#include <map>

#include "audit/model.h"
#include "base/diagnostic.h"
#include "engine/folders.h"

namespace audit {

struct Notices {
  // By their paths in the folder of notices: an index, and a folder of texts for each component.
  std::map<std::string, std::string> files;
  std::vector<base::Diagnostic> warnings;
};

// The audits are fresh ones, and not read from files. Throws AUD0008 if a component has no text.
Notices gather_notices(const std::vector<Audit>& audits, const engine::Folders& folders);

}  // namespace audit
