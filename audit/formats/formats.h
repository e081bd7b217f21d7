// An audit in the forms that other tools and people read. The same audit gives the same bytes, and each
// ends with a newline. The time in them is $SOURCE_DATE_EPOCH if that is set, and otherwise the build's.
#pragma once

#include <string>

#include "audit/model.h"

namespace audit {

// CycloneDX 1.5 JSON.
std::string cyclonedx(const Audit& audit);
// SPDX 2.3 JSON.
std::string spdx(const Audit& audit);
// An unsigned in-toto Statement v1 with a SLSA provenance v1 predicate.
std::string provenance(const Audit& audit);
// One page that needs no other file.
std::string html(const Audit& audit);

}  // namespace audit
