// What dates and names a document, without the clock or chance.
#pragma once

#include <string>
#include <string_view>

#include "audit/model.h"

namespace audit {

// $SOURCE_DATE_EPOCH. Throws CLI0001.
std::optional<int64_t> source_date();

// "2024-02-29T12:00:00Z": $SOURCE_DATE_EPOCH, or else when the output was built.
std::string timestamp(const Audit& audit);

// "urn:uuid:...", which differs when `content` does.
std::string urn_of(std::string_view content);

}  // namespace audit
