// Where one symbol or one file came from, and whether bytes of a kind that is denied got in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/inspect.h"
#include "base/diagnostic.h"

namespace audit {

// Both throw AUD0004 if the output has no such thing. With `json`, the answer is one document.
std::string answer_symbol(const Findings& findings, const std::string& name, bool json);
// `paths` are the ways to read what the user typed, the likeliest first. Failing those, the first may be the
// end of a path, or @TREE/PATH.
std::string answer_file(Audit audit, const std::vector<std::string>& paths, bool json);

// `kind` is "host" or "prebuilt".
std::optional<base::Diagnostic> denial(const Audit& audit, const std::string& kind);

}  // namespace audit
