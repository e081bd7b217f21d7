#include "project/configured_package.h"

#include <algorithm>

namespace project {

ConfiguredPackage configure_package(const PackageFiles& files, bool is_for_build, bool is_chosen,
                                    const Request& request) {
  const Package& package = files.package();
  const actions::Platform& platform = is_for_build ? actions::host_platform() : request.platform;
  ConfiguredPackage configured{.files = files,
                               .platform = platform,
                               .is_for_build = is_for_build,
                               .is_chosen = is_chosen,
                               .layers = layers_for(platform, package.features),
                               .has_native = package.manifest.has_native};
  configured.native = library_keys(configured, package.manifest.native, request);
  return configured;
}

LibraryKeys library_keys(const ConfiguredPackage& owner, const Layered<Native>& table,
                         const Request& request) {
  const Manifest& manifest = owner.package().manifest;
  LibraryKeys library{add_up(manifest, table, owner.layers)};
  const bool can_share = !owner.platform.is_static() && !owner.is_for_build;
  const bool is_shared = can_share && library.keys.shared.value_or(false);
  if (!is_shared) {
    if (owner.is_chosen) library.form = request.library;
    // A module must never be newer than the library that it loads, so a build of the one implies the other.
    library.implies_form = library.form == Library::None && can_share && owner.package().is_member &&
                           !request.only_binding && loads_own_library(library.keys);
    if (library.implies_form) library.form = Library::Shared;
  }
  if (is_shared || library.form == Library::Shared)
    library.keys = add_up(manifest, table, owner.layers, true);
  library.keys.shared = is_shared;
  return library;
}

bool loads_own_library(const Native& keys) {
  return !keys.sources.empty() && std::ranges::any_of(keys.bindings, &Binding::loads_own_library);
}

const Text* missing_feature(const Native& keys, const Package& package) {
  for (const Text& feature : keys.required_features) {
    if (std::ranges::count(package.features, feature.value) == 0) return &feature;
  }
  return nullptr;
}

Native with_compile_defaults(const Native& keys, const Manifest& manifest, const LayerNames& layers) {
  const Native defaults = add_up(manifest, {}, layers);
  Native sum{.defines = defaults.defines,
             .c_standard = defaults.c_standard,
             .cxx_standard = defaults.cxx_standard,
             .flags = defaults.flags,
             .c_flags = defaults.c_flags,
             .cxx_flags = defaults.cxx_flags};
  add_keys(sum, keys);
  return sum;
}

}  // namespace project
