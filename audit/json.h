// The audit as one JSON document. Users keep these, so every later Tenon reads each version.
#pragma once

#include <string>
#include <string_view>

#include "audit/model.h"

namespace audit {

std::string write_json(const Audit& audit);
// Throws AUD0005, which names `file`.
Audit read_json(std::string_view text, const std::string& file);

}  // namespace audit
