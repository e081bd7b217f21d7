// A package in one configuration: with the layers of a platform added up, and with what its script declared.
#pragma once

#include "project/manifest/keys.h"
#include "project/package_files.h"
#include "project/request.h"
#include "project/script/declarations.h"

namespace project {

struct LibraryKeys {
  Native keys;                   // `shared` is set only if the platform has shared libraries
  Library form = Library::None;  // in which a static library is also made for others
  bool implies_form = false;     // it is made only because a bound module loads it
};

struct ConfiguredPackage {
  PackageFiles files;  // with the trees open that its script looked into
  actions::Platform platform;
  bool is_for_build = false;  // it is built for this machine, as or for one of the [build-dependencies]
  bool is_chosen = false;     // the command acts on it
  LayerNames layers;

  LibraryKeys native;
  bool has_native = false;  // its manifest or its script gave [native] some key
  Declarations script;
  bool reads_system_header = false;  // through the header that `bindgen` was given

  const Package& package() const { return files.package(); }
};

// Before its script has run.
ConfiguredPackage configure_package(const PackageFiles& files, bool is_for_build, bool is_chosen,
                                    const Request& request);

LibraryKeys library_keys(const ConfiguredPackage& owner, const Layered<Native>& table,
                         const Request& request);

// Whether one of its modules loads the library at run time.
bool loads_own_library(const Native& keys);

// The first of a program's `requiredFeatures` that is off, or null.
const Text* missing_feature(const Native& keys, const Package& package);

// For a script's `c_library` or tool: its keys, after the defaults' standards, flags and definitions.
Native with_compile_defaults(const Native& keys, const Manifest& manifest, const LayerNames& layers);

}  // namespace project
