// What Tenon tells CMake, and what it reads of the files that CMake writes.
#pragma once

#include "actions/foreign/settings.h"

namespace actions {

// The arguments of `cmake`. They name `cmake_hooks`, which must lie in the folder of inputs.
Words cmake_arguments(const ConfigureSettings& settings, const std::string& ninja);
engine::Layer cmake_hooks();

// The option that gives install rules to a project without any, and a .pc file for each library.
inline constexpr std::string_view installs_libraries_option = "TENON_INSTALL_LIBRARIES";

// The project whose one program, `consumer_name`, links these targets of these installed packages.
std::vector<engine::Layer> consumer_project(const std::string& folder, const Options& package_folders,
                                            const Words& targets, const Words& linked);
inline constexpr std::string_view consumer_name = "consumer";

// Empty if CMakeCache.txt lacks it.
std::string cache_value(std::string_view cache, std::string_view name);
Words cache_names(std::string_view cache);

struct InstallScript {
  Options files;   // and folders, that it needs, with the folders that they go to
  Words includes;  // other scripts
};
InstallScript read_install_script(std::string_view text);

struct ExportedLibrary {
  std::string name;
  bool is_shared = false;
};
// Those that a file of an installed package defines.
std::vector<ExportedLibrary> read_exported_libraries(std::string_view text);

// The targets of the form PACKAGE::NAME that those libraries link.
Words read_linked_targets(std::string_view text);

}  // namespace actions
