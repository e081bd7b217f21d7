#include <nlohmann/json.hpp>

#include "audit/formats/formats.h"
#include "audit/formats/inventory.h"
#include "audit/formats/license.h"
#include "audit/formats/location.h"
#include "audit/formats/stamp.h"

namespace audit {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json property(const std::string& name, const std::string& value) {
  return {{"name", "tenon:" + name}, {"value", value}};
}

Json license_choice(const std::string& text) {
  const std::optional<LicenseExpression> expression = parse_license(text);
  if (!expression) return {{"license", {{"name", text}}}};
  if (expression->is_listed_id) return {{"license", {{"id", expression->text}}}};
  return {{"expression", expression->text}};
}

void add_origin(Json& json, const Origin& origin) {
  if (!origin.git.empty())
    json["externalReferences"].push_back({{"type", "vcs"}, {"url", uri_of_url(origin.git)}});
  if (!origin.url.empty())
    json["externalReferences"].push_back({{"type", "distribution"}, {"url", uri_of_url(origin.url)}});
  if (!origin.commit.empty()) json["pedigree"]["commits"].push_back({{"uid", origin.commit}});
  for (const Patch& patch : origin.patches) {
    // The type is required, and this one claims least.
    json["pedigree"]["patches"].push_back(
        {{"type", "unofficial"}, {"diff", {{"url", uri_of_path(patch.path)}}}});
    json["properties"].push_back(property("patch", "sha256:" + patch.digest.hex() + " " + patch.path));
  }
  if (!origin.patches.empty())
    json["pedigree"]["notes"] = "The hash, the commit and the package URL are those before the patches.";
}

Json component_json(const Audit& audit, const Component& component) {
  Json json = {{"type", purpose(audit, component)}, {"bom-ref", component.id}, {"name", component.name}};
  if (!component.version.empty()) json["version"] = component.version;
  if (component.role == Component::Role::Shared)
    json["description"] = "Dynamically linked: needed at run time, and not contained in the output.";
  if (component.role != Component::Role::Output) json["scope"] = component.is_tool ? "excluded" : "required";
  if (component.digest) json["hashes"].push_back({{"alg", "SHA-256"}, {"content", component.digest->hex()}});
  if (!component.license.empty()) json["licenses"].push_back(license_choice(component.license));
  if (!component.supplier.empty()) json["supplier"]["name"] = component.supplier;
  if (!component.cpe.empty()) json["cpe"] = component.cpe;
  if (!component.purl.empty()) json["purl"] = component.purl;
  for (const auto& [name, value] : component.facts) json["properties"].push_back(property(name, value));
  if (component.origin) add_origin(json, *component.origin);
  return json;
}

}  // namespace

std::string cyclonedx(const Audit& audit) {
  const std::vector<Component> components = inventory(audit);
  Json bom = {{"bomFormat", "CycloneDX"}, {"specVersion", "1.5"}, {"serialNumber", ""}, {"version", 1}};
  Json metadata = {{"timestamp", timestamp(audit)}};
  metadata["lifecycles"].push_back({{"phase", "build"}});
  metadata["tools"]["components"].push_back(
      {{"type", "application"}, {"name", "tenon"}, {"version", audit.tenon}});
  metadata["component"] = component_json(audit, components[0]);
  for (const std::string& note : caveats(audit)) metadata["properties"].push_back(property("note", note));
  bom["metadata"] = std::move(metadata);

  for (size_t i = 1; i < components.size(); ++i)
    bom["components"].push_back(component_json(audit, components[i]));
  for (const Component& component : components) {
    // An entry without dependencies would say that there are none, which is known only of what was built.
    const bool is_built = component.origin && (component.origin->kind == Origin::Kind::Package ||
                                               component.origin->kind == Origin::Kind::Tree);
    if (component.uses.empty() && !is_built) continue;
    std::vector<std::string> ids;
    ids.reserve(component.uses.size());
    for (const size_t used : component.uses) ids.push_back(components[used].id);
    bom["dependencies"].push_back({{"ref", component.id}, {"dependsOn", ids}});
  }
  bom["serialNumber"] = urn_of(dump(bom));
  return dump(bom);
}

}  // namespace audit
