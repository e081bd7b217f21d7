// Makes the audit of an output, from its journal, the linker's map and its own bytes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/model.h"
#include "audit/subject.h"

namespace audit {

// With neither an object nor a need, the linker made it, or the output does not say which library has it.
struct Symbol {
  std::string name;
  std::string section;  // empty unless the output defines it
  bool is_imported = false;
  std::optional<Index> object;
  std::optional<Index> need;
};

struct Findings {
  Audit audit;
  std::vector<Symbol> symbols;
};

// `all` adds the members that the linker left. `symbol`, unless it is empty, is looked for.
// Throws AUD0002 if the output or its map is no longer what the build made.
Findings inspect(const Subject& subject, bool all, const std::string& symbol = {});

}  // namespace audit
