// The coverage report as one page, which has no script and loads nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "actions/coverage/coverage.h"

namespace actions {

// Nullopt for a source that is no longer there, of which the page has only the counts.
using ReadSource = std::function<std::optional<std::string>(const std::string& path)>;

std::string write_html(const Coverage& coverage, const std::string& title, const ReadSource& read_source);

}  // namespace actions
