// What changed between two audits.
#pragma once

#include <string>

#include "audit/model.h"

namespace audit {

// Origins, files, commands, objects and needed libraries, in that order. With `json`, one document.
std::string write_diff(const Audit& before, const Audit& after, bool json);

}  // namespace audit
