// How large the files may be that Tenon reads whole.
#pragma once

#include "base/size_limit.h"
#include "starlark/limits.h"

namespace project {

inline constexpr base::SizeLimit toml_limit{16 << 20, "PKG0001", "name sources by patterns"};
inline constexpr base::SizeLimit script_limit{starlark::Limits().source_bytes, "BLD0002",
                                              "keep data in other files, and read it with `ctx.read`"};
// For any other file of a package, such as one that a script reads.
inline constexpr base::SizeLimit text_limit{starlark::Limits().memory_bytes, "BLD0002",
                                            "have a `ctx.run` work on the file"};

}  // namespace project
