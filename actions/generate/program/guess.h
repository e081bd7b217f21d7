// Tells which tool a template was written for, when the manifest names no `style`. Where the other reading
// is likely too, and would give another text, it warns.
#pragma once

#include "actions/generate/program/fill.h"

namespace actions {

Dialect guess_dialect(const Template& source);

}  // namespace actions
