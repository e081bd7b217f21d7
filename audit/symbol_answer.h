// What an audit says of one function or variable.
#pragma once

#include "audit/model.h"

namespace audit {

struct SymbolAnswer {
  enum class Presence : uint8_t { Present, Absent, Unknown };

  Presence presence = Presence::Unknown;
  std::string text;  // with `json`, one document
};

// `name` is as C spells it, or a C++ name: mangled, or demangled with or without its scope and parameters.
SymbolAnswer answer_symbol(const Audit& audit, const std::string& name, bool json);

}  // namespace audit
