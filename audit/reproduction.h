// Compares a build with a second one that took nothing from the cache.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cache/store.h"
#include "engine/journal.h"

namespace audit {

// The first action that was given the same in both and gave something else, as AUD0006. Its notes name any
// others. `contradicted` are the second build's actions for which the store held other outputs.
std::optional<base::Diagnostic> first_difference(const engine::Journal& first, const engine::Journal& second,
                                                 const std::vector<uint32_t>& contradicted,
                                                 cache::Store& store);

}  // namespace audit
