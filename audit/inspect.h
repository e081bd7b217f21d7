// Makes the audit of an output, from its journal, the linker's map and its own bytes.
#pragma once

#include "audit/model.h"
#include "audit/subject.h"

namespace audit {

struct Depth {
  bool left_members = false;  // those of archives that the linker did not take
  bool symbols = false;       // for which it reads every object, and the debug data
};

// Throws AUD0002 if the output or its map is no longer what the build made.
Audit inspect(const Subject& subject, Depth depth);

}  // namespace audit
