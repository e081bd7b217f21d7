#include <nlohmann/json.hpp>

#include "audit/formats/formats.h"
#include "audit/formats/inventory.h"
#include "audit/formats/location.h"
#include "audit/formats/stamp.h"

namespace audit {
namespace {

using Json = nlohmann::ordered_json;

Json resource(const std::string& name, const base::Digest& digest) {
  return {{"name", name}, {"digest", {{"sha256", digest.hex()}}}};
}

// Whether one commit or digest stands for all of its files.
bool is_pinned(const Origin& origin) { return !origin.commit.empty() || origin.digest; }

Json pinned_resource(const Origin& origin) {
  Json json = {{"name", origin.label()}};
  if (const std::string location = download_location(origin); !location.empty()) json["uri"] = location;
  if (!origin.commit.empty()) json["digest"]["gitCommit"] = origin.commit;
  if (origin.digest)
    json["digest"][origin.is_bundled_toolchain() ? "tenonToolchain" : "sha256"] = origin.digest->hex();
  if (!origin.path.empty()) json["annotations"]["path"] = origin.path;
  if (!origin.version.empty()) json["annotations"]["version"] = origin.version;
  return json;
}

// All that the build took from outside itself, whether or not the link kept any of it.
Json dependencies(const Audit& audit) {
  Json list = Json::array();
  if (!audit.commit.empty())
    list.push_back({{"name", "repository"},
                    {"digest", {{"gitCommit", audit.commit}}},
                    {"annotations", {{"dirty", audit.is_dirty}}}});
  for (const Origin& origin : audit.origins) {
    if (is_pinned(origin)) list.push_back(pinned_resource(origin));
    for (const Patch& patch : origin.patches) {
      list.push_back(resource(patch.path, patch.digest));
      list.back()["annotations"]["patches"] = origin.label();
    }
  }
  for (const File& file : audit.files) {
    const Origin& origin = audit.origins[file.origin];
    // A tree's files have a maker that only put them in place.
    const bool is_made = file.maker && origin.kind != Origin::Kind::Tree;
    if (!file.digest || is_made || is_pinned(origin) || origin.is_runtime ||
        origin.kind == Origin::Kind::Generator)
      continue;
    list.push_back(resource(file.path, *file.digest));
    list.back()["annotations"]["origin"] = origin.label();
  }
  return list;
}

}  // namespace

std::string provenance(const Audit& audit) {
  Json definition = {{"buildType", "urn:tenon:build:v1"}};
  definition["externalParameters"] = {{"package", audit.origins.empty() ? "" : audit.origins[0].name},
                                      {"name", audit.name},
                                      {"kind", audit.kind},
                                      {"target", audit.target},
                                      {"profile", audit.profile}};
  if (const auto notes = caveats(audit); !notes.empty()) definition["internalParameters"]["notes"] = notes;
  definition["resolvedDependencies"] = dependencies(audit);

  Json run;
  run["builder"] = {{"id", "urn:tenon:builder:local"}, {"version", {{"tenon", audit.tenon}}}};
  run["metadata"]["finishedOn"] = timestamp(audit);

  Json statement = {{"_type", "https://in-toto.io/Statement/v1"}};
  statement["subject"].push_back(resource(audit.path, audit.digest));
  statement["predicateType"] = "https://slsa.dev/provenance/v1";
  statement["predicate"]["buildDefinition"] = std::move(definition);
  statement["predicate"]["runDetails"] = std::move(run);
  return statement.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace audit
