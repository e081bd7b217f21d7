// Where something came from, as a URI or a package URL. Whatever bytes go in, what comes out is well formed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "audit/model.h"

namespace audit {

// A URL as a manifest has it, or git's `USER@HOST:PATH`.
std::string uri_of_url(std::string_view url);
// A relative or absolute reference without a scheme.
std::string uri_of_path(std::string_view path);

// "git+https://example.org/util@COMMIT" or the archive's URL. Empty for what lies on this machine by path.
std::string download_location(const Origin& origin);

// For a package, a tree or a toolchain.
std::string package_url(const Origin& origin);
// In the form of CPE 2.3, with the version. Empty unless a manifest gives one.
std::string cpe_of(const Origin& origin);
// For a file that is known only by its name and content.
std::string package_url(std::string_view name, const std::optional<base::Digest>& digest);

}  // namespace audit
