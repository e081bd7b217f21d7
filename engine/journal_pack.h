// Older journals, of which most bytes are the same from one build to the next, and are stored once.
//
//   pack-N   bytes, to which the journals of build N and later ones add only what it lacks
//   N        the journal of build N, as a list of ranges in the last pack whose number is not above N
//
// A journal has its own checksum, so damage to either file makes it read as missing.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace engine {

// Builds come in rising order.
void pack_journal(const std::string& folder, uint64_t build, std::string_view journal);
// Empty if it is missing.
std::string unpack_journal(const std::string& folder, uint64_t build);
// Removes all other journals, and the packs that only they needed.
void keep_journals(const std::string& folder, const std::set<uint64_t>& builds);

}  // namespace engine
