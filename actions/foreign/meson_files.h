// What Tenon tells Meson, and what it reads of the files that Meson reads and writes.
#pragma once

#include "actions/foreign/settings.h"

namespace actions {

// The arguments of `meson`. They name the machine file, which must lie in the folder of inputs.
// `declared` is the text of the project's file of options.
Words meson_arguments(const ConfigureSettings& settings, std::string_view declared);
engine::Layer meson_machine_file(const ConfigureSettings& settings);

// For `meson runpython`, in the build folder: prints the tests. Meson's own list does not say which must
// fail.
engine::Layer meson_test_lister();

// From intro-installed.json and intro-projectinfo.json.
Options read_installed_files(std::string_view json);
std::string read_project_version(std::string_view json);

// The keys of a wrap file's first section.
Options read_wrap(std::string_view text);

}  // namespace actions
