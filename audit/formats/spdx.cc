#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <nlohmann/json.hpp>

#include "audit/formats/formats.h"
#include "audit/formats/inventory.h"
#include "audit/formats/license.h"
#include "audit/formats/location.h"
#include "audit/formats/stamp.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"

namespace audit {
namespace {

using Json = nlohmann::ordered_json;
using Role = Component::Role;

constexpr const char* unknown = "NOASSERTION";

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

// SPDX's validator takes only a location whose host is a plain domain name with a short ending.
bool has_domain(std::string_view location) {
  const std::vector<std::string> parts = base::split(location, "/?");
  if (parts.size() < 2 || parts[0].ends_with("file:")) return false;
  std::string host = parts[1].substr(parts[1].rfind('@') + 1);
  host = host.substr(0, host.find(':'));
  const std::string words = base::replace_all(host, "-", ".");
  const std::string_view ending = base::extension(host);
  return ending.size() >= 3 && ending.size() <= 6 && !base::contains("." + words, "..") &&
         std::ranges::all_of(ending.substr(1), [](unsigned char c) { return std::isalpha(c); }) &&
         std::ranges::all_of(words, [](unsigned char c) { return std::isalnum(c) || c == '.'; });
}

Json checksums(const base::Digest& digest) {
  return Json::array({{{"algorithm", "SHA256"}, {"checksumValue", digest.hex()}}});
}

class Writer {
 public:
  explicit Writer(const Audit& audit) : audit_(audit), components_(inventory(audit)) {}

  std::string write() && {
    relate("DOCUMENT", "DESCRIBES", components_[0].id);
    for (const Component& component : components_) {
      add_package(component);
      add_relationships(component);
      if (component.origin) add_patches(component);
    }
    Json document = {{"spdxVersion", "SPDX-2.3"},
                     {"dataLicense", "CC0-1.0"},
                     {"SPDXID", "SPDXRef-DOCUMENT"},
                     {"name", audit_.name},
                     {"documentNamespace", ""}};
    document["creationInfo"] = {{"created", timestamp(audit_)},
                                {"creators", Json::array({"Tool: tenon-" + audit_.tenon})}};
    if (const auto notes = caveats(audit_); !notes.empty())
      document["comment"] = base::join_words(notes, "\n");
    document["packages"] = std::move(packages_);
    for (auto& [id, license] : licenses_)
      document["hasExtractedLicensingInfos"].push_back(std::move(license));
    document["relationships"] = std::move(relationships_);
    document["documentNamespace"] = urn_of(dump(document));
    return dump(document);
  }

 private:
  void relate(const std::string& from, const char* type, const std::string& to) {
    relationships_.push_back({{"spdxElementId", "SPDXRef-" + from},
                              {"relationshipType", type},
                              {"relatedSpdxElement", "SPDXRef-" + to}});
  }

  // Each `LicenseRef-` must be defined in the document.
  void define_license(const std::string& id, const std::string& text) {
    licenses_[id] = {{"licenseId", id},
                     {"name", unknown},
                     {"extractedText", text},
                     {"comment", "This is what a manifest's `license` says, not the text of the licence."}};
  }

  std::string declared_license(const std::string& text) {
    if (text.empty()) return unknown;
    if (const std::optional<LicenseExpression> expression = parse_license(text)) {
      for (const std::string& id : expression->references) define_license(id, id);
      return expression->text;
    }
    const std::string id = "LicenseRef-tenon-" + base::Digest::of(text).hex().substr(0, 16);
    define_license(id, text);
    return id;
  }

  Json& new_package(const std::string& id, const std::string& name, const std::string& purpose) {
    packages_.push_back({{"SPDXID", "SPDXRef-" + id},
                         {"name", name},
                         {"primaryPackagePurpose", purpose},
                         {"downloadLocation", unknown},
                         {"filesAnalyzed", false},
                         {"licenseConcluded", unknown},
                         {"licenseDeclared", unknown},
                         {"copyrightText", unknown}});
    return packages_.back();
  }

  void add_package(const Component& component) {
    Json& package = new_package(component.id, component.name,
                                base::replace_all(base::upper_case(purpose(audit_, component)), "-", "_"));
    if (!component.version.empty()) package["versionInfo"] = component.version;
    package["licenseDeclared"] = declared_license(component.license);
    if (component.digest) package["checksums"] = checksums(*component.digest);
    if (const std::string location = component.origin ? download_location(*component.origin) : "";
        !location.empty())
      package[has_domain(location) ? "downloadLocation" : "sourceInfo"] = location;
    if (!component.supplier.empty())
      package["supplier"] = "Organization: " + base::printable(component.supplier);
    if (!component.cpe.empty())
      package["externalRefs"].push_back({{"referenceCategory", "SECURITY"},
                                         {"referenceType", "cpe23Type"},
                                         {"referenceLocator", component.cpe}});
    if (!component.purl.empty()) {
      package["externalRefs"].push_back({{"referenceCategory", "PACKAGE-MANAGER"},
                                         {"referenceType", "purl"},
                                         {"referenceLocator", component.purl}});
    }
    std::vector<std::string> lines;
    lines.reserve(component.facts.size());
    for (const auto& [name, value] : component.facts) lines.push_back(name + ": " + value);
    package["comment"] = base::join_words(lines, "\n");
  }

  void add_relationships(const Component& component) {
    const std::string& output = components_[0].id;
    if (component.origin && component.origin == audit_.origins.data())
      relate(output, "GENERATED_FROM", component.id);
    else if (component.is_linked)
      relate(output, "STATIC_LINK", component.id);
    if (component.role == Role::Shared) relate(output, "DYNAMIC_LINK", component.id);
    if (component.is_tool || (component.origin && component.origin->kind == Origin::Kind::Toolchain &&
                              !component.origin->is_runtime))
      relate(component.id, "BUILD_TOOL_OF", output);
    for (const size_t index : component.uses) {
      const Component& used = components_[index];
      if (!used.is_tool) relate(component.id, used.holder ? "CONTAINS" : "DEPENDS_ON", used.id);
    }
  }

  // A patch is a package, since a file must have a SHA-1.
  void add_patches(const Component& component) {
    size_t number = 0;
    for (const Patch& patch : component.origin->patches) {
      const std::string id = fmt::format("patch-{}-{}", ++number, component.id);
      new_package(id, patch.path, "FILE")["checksums"] = checksums(patch.digest);
      relate(id, "PATCH_APPLIED", component.id);
    }
  }

  const Audit& audit_;
  std::vector<Component> components_;
  Json packages_ = Json::array();
  Json relationships_ = Json::array();
  std::map<std::string, Json> licenses_;
};

}  // namespace

std::string spdx(const Audit& audit) { return Writer(audit).write(); }

}  // namespace audit
