// Brings one archive from the first mirror that has it. The output appears whole and verified, or not at all.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "actions/fetch/program/settings.h"
#include "base/digest.h"

namespace actions {

void download(const FetchSettings& settings, const std::string& output,
              const std::optional<base::Digest>& expected);

// Whether a file is the text that Git LFS keeps in place of the real one.
bool is_lfs_pointer(std::string_view content);

}  // namespace actions
