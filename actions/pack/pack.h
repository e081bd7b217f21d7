// Writes an archive whose bytes follow from the names, the contents and the executable bits of its files.
#pragma once

#include <cstdint>
#include <string>

namespace actions {

// The earliest time that a zip can hold: the start of 1980.
inline constexpr int64_t earliest_archive_time = 315'532'800;

// `archive` ends in .zip or .tar.gz, and appears whole or not at all. It has what `folder` holds, in a folder
// called `top`. Every entry gets `time`.
void pack(const std::string& folder, const std::string& top, const std::string& archive, int64_t time);

}  // namespace actions
