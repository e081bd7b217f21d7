// What `dict` and the `update` method share. The other methods of dicts are in the table in dicts.cc.
#pragma once

#include "starlark/call.h"
#include "starlark/table.h"

namespace starlark {

// Adds the pairs of the call's positional argument, unless it is absent or None, and then its named ones.
void update_dict(const Call& call, Table& dict);

}  // namespace starlark
