// Where one file came from, and whether bytes of a kind that is denied got in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/model.h"
#include "base/diagnostic.h"
#include "base/json.h"

namespace audit {

// What the answers about symbols share with those below.
std::string whence(const Origin& origin);
void add_origin(base::JsonObject& object, const Origin& origin);
std::string document(std::string_view type, const std::vector<base::JsonObject>& answers);

// Throws AUD0004 if no step read such a file. With `json`, the answer is one document.
// `paths` are the ways to read what the user typed, the likeliest first. Failing those, the first may be the
// end of a path, or @TREE/PATH.
std::string answer_file(Audit audit, const std::vector<std::string>& paths, bool json);

// `kind` is "host" or "prebuilt".
std::optional<base::Diagnostic> denial(const Audit& audit, const std::string& kind);

}  // namespace audit
