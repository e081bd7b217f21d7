// Checks a file against its SHA-256. The output is the same bytes, so what comes after can only read
// what was checked.
#pragma once

#include <string>

#include "base/digest.h"
#include "engine/action.h"

namespace actions {

engine::Action verify_action(engine::Input::Content file, const base::Digest& expected);

}  // namespace actions
