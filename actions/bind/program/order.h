// Orders types before their users, and otherwise as the header has them. Only a pointer to a record
// may come before what it names, since records can point to each other.
#pragma once

#include <vector>

#include "actions/bind/program/fit.h"

namespace actions {

// The aliases and records that are kept.
std::vector<DeclarationId> ordered_types(const Fitted& fitted);

}  // namespace actions
