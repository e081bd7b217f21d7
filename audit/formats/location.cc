#include "audit/formats/location.h"

#include <fmt/core.h>

#include <cctype>
#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"

namespace audit {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr std::string_view in_authority = "!$&'()*+,;=:@%";

bool is_escape(std::string_view text) {
  return text.size() >= 3 && std::isxdigit(static_cast<unsigned char>(text[1])) &&
         std::isxdigit(static_cast<unsigned char>(text[2]));
}

// Percent-encodes all but the unreserved characters and `kept`. A `%` that is kept must start an escape.
std::string encoded(std::string_view text, std::string_view kept) {
  std::string out;
  for (; !text.empty(); text.remove_prefix(1)) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const std::string_view one = text.substr(0, 1);
    if (std::isalnum(byte) || base::contains("-._~", one) ||
        (base::contains(kept, one) && (byte != '%' || is_escape(text))))
      out += one;
    else
      out += fmt::format("%{:02X}", byte);
  }
  return out;
}

// The parts of a package URL must decode to UTF-8.
std::string purl_part(std::string_view text) {
  return encoded(nlohmann::json::parse(base::json_string(text)).get<std::string>(), ":");
}

// Empty unless the repository is on a host that has a type of package URL.
std::string hosted_package_url(const Origin& origin) {
  const std::vector<std::string> parts = base::split(base::lower_case(uri_of_url(origin.git)), "/");
  if (parts.size() != 4 || parts[0] == "file:" || base::contains(parts[2] + parts[3], "%")) return "";
  const std::string host = parts[1].substr(parts[1].rfind('@') + 1);
  if (host != "github.com" && host != "bitbucket.org") return "";
  std::string_view name = parts[3];
  if (name.ends_with(".git") && name != ".git") name.remove_suffix(4);
  return fmt::format("pkg:{}/{}/{}{}{}", host.substr(0, host.find('.')), purl_part(parts[2]), purl_part(name),
                     origin.commit.empty() ? "" : "@", purl_part(origin.commit));
}

}  // namespace

std::string uri_of_url(std::string_view url) {
  const std::string scheme = base::scheme_of(url);
  if (scheme.empty()) {
    const size_t colon = url.find(':');
    if (colon == none) return uri_of_path(url);
    const std::string_view path = url.substr(colon + 1);
    return fmt::format("ssh://{}{}{}", encoded(url.substr(0, colon), "@"), path.starts_with('/') ? "" : "/",
                       uri_of_path(path));
  }
  url.remove_prefix(scheme.size() + 3);
  url = url.substr(0, url.find('#'));
  const std::string_view authority = url.substr(0, url.find_first_of("/?"));
  const bool is_ipv6 = base::contains(authority, "[") && base::contains(authority, "]");
  return scheme + "://" + encoded(authority, std::string(in_authority) + (is_ipv6 ? "[]" : "")) +
         encoded(url.substr(authority.size()), std::string(in_authority) + "/?");
}

std::string uri_of_path(std::string_view path) { return encoded(path, "/"); }

std::string download_location(const Origin& origin) {
  if (origin.git.empty()) return origin.url.empty() ? "" : uri_of_url(origin.url);
  return "git+" + uri_of_url(origin.git) + (origin.commit.empty() ? "" : "@" + encoded(origin.commit, ""));
}

std::string package_url(const Origin& origin) {
  if (!origin.purl.empty()) {
    const size_t end = std::min(origin.purl.find_first_of("?#"), origin.purl.size());
    const bool has_version = origin.purl.find('@', origin.purl.rfind('/', end)) < end;
    return has_version || origin.version.empty()
               ? origin.purl
               : std::string(origin.purl).insert(end, "@" + purl_part(origin.version));
  }
  if (std::string hosted = hosted_package_url(origin); !hosted.empty()) return hosted;
  std::string purl = "pkg:generic/" + purl_part(origin.name);
  if (!origin.version.empty()) purl += "@" + purl_part(origin.version);
  // In the order of their keys, as the canonical form has them.
  std::vector<std::string> qualifiers;
  if (origin.digest && !origin.is_bundled_toolchain())
    qualifiers.push_back("checksum=sha256:" + origin.digest->hex());
  if (const std::string location = download_location(origin); !location.empty())
    qualifiers.push_back((origin.git.empty() ? "download_url=" : "vcs_url=") + purl_part(location));
  return qualifiers.empty() ? purl : purl + "?" + base::join_words(qualifiers, "&");
}

std::string cpe_of(const Origin& origin) {
  constexpr size_t version_part = 5;
  constexpr size_t all_parts = 13;
  if (origin.cpe.empty()) return {};
  const std::string text = origin.cpe.starts_with("cpe:/") ? "cpe:2.3:" + origin.cpe.substr(5) : origin.cpe;
  std::vector<std::string> parts(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ':' && (i == 0 || text[i - 1] != '\\')) {
      parts.emplace_back();
    } else {
      parts.back() += text[i];
    }
  }
  parts.resize(all_parts);
  std::ranges::replace(parts, std::string(), std::string("*"));
  if (parts[version_part] == "*" && !origin.version.empty()) {
    parts[version_part].clear();
    for (const unsigned char c : origin.version) {
      if (c > ' ' && c <= '~' && std::ispunct(c) != 0 && c != '.' && c != '-' && c != '_')
        parts[version_part] += '\\';
      parts[version_part] += c > ' ' && c <= '~' ? static_cast<char>(c) : '_';
    }
  }
  return base::join_words(parts, ":");
}

std::string package_url(std::string_view name, const std::optional<base::Digest>& digest) {
  return package_url(Origin{.name = std::string(name), .digest = digest});
}

}  // namespace audit
