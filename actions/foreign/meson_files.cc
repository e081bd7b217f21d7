#include "actions/foreign/meson_files.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "actions/foreign/paths.h"
#include "actions/toolchain/architecture.h"

namespace actions {
namespace {

constexpr std::string_view machine_file = "machine.ini";

constexpr const char* test_lister = R"(import json, os, pickle

with open("meson-private/meson_test_setup.dat", "rb") as file:
    tests = pickle.load(file)
print(json.dumps([{
    "name": test.name,
    "suite": test.suite,
    "cmd": test.fname + test.cmd_args,
    "env": {name: value for name, value in test.env.get_env(os.environ).items() if os.environ.get(name) != value},
    "workdir": test.workdir,
    "timeout": test.timeout,
    "is_parallel": test.is_parallel,
    "protocol": str(test.protocol),
    "should_fail": getattr(test, "should_fail", False) or getattr(test, "expected_fail", False),
    "status": getattr(test, "expected_exitcode", None) or 0,
} for test in tests]))
)";

// Turns off the options whose names end in one of these.
void turn_off_extras(std::string_view declared, Options& options) {
  constexpr std::string_view extras[] = {"test", "tests", "testing",       "example",   "examples",  "demos",
                                         "doc",  "docs",  "documentation", "benchmark", "benchmarks"};
  constexpr std::string_view start = "\noption";
  const std::string text = "\n" + std::string(declared);
  for (size_t at = text.find(start); at != std::string::npos;) {
    const size_t next = text.find(start, at + 1);
    const Words words = base::split(std::string_view(text).substr(at, next - at), " \t\r\n(),:'");
    at = next;
    const auto type = std::ranges::find(words, "type");
    if (words.size() < 2 || type == words.end() || type + 1 == words.end()) continue;
    const Words parts = base::split(words[1], "-_");
    if (parts.empty() || std::ranges::count(extras, parts.back()) == 0 || parts.front() == "disable" ||
        parts.front() == "no")
      continue;
    if (type[1] == "boolean") options[words[1]] = "false";
    if (type[1] == "feature") options[words[1]] = "disabled";
  }
}

void add_profile(const ConfigureSettings& settings, Options& options) {
  const CompileOptions& profile = settings.profile;
  if (profile.instrumentation != Instrumentation::None) options["b_lundef"] = "false";
  if (settings.options.contains("buildtype")) return;
  if (profile.debug_info && profile.optimisation % 2 == 0 && !settings.options.contains("optimization") &&
      !settings.options.contains("debug")) {
    options["buildtype"] = profile.optimisation == 0 ? "debug" : "debugoptimized";
  } else {
    options["optimization"] = std::to_string(profile.optimisation);
    options["debug"] = profile.debug_info ? "true" : "false";
  }
}

}  // namespace

Words meson_arguments(const ConfigureSettings& settings, std::string_view declared) {
  Options options{{"libdir", "lib"}, {"prefix", settings.prefix}, {"wrap_mode", "nodownload"}};
  add_profile(settings, options);
  if (!settings.prefixes.empty()) options["cmake_prefix_path"] = base::join_words(settings.prefixes, ",");
  if (settings.is_dependency || settings.platform.is_static()) options["default_library"] = "static";
  if (settings.is_dependency) turn_off_extras(declared, options);
  for (const auto& [name, value] : settings.options) options[name] = value;
  Words arguments{"setup", settings.build, settings.source,
                  settings.platform.is_host() ? "--native-file" : "--cross-file",
                  input_in_sandbox(machine_file)};
  for (const auto& [name, value] : options) arguments.push_back(fmt::format("-D{}={}", name, value));
  return arguments;
}

engine::Layer meson_machine_file(const ConfigureSettings& settings) {
  const Platform& platform = settings.platform;
  std::string text = fmt::format("[binaries]\nc = '{}'\ncpp = '{}'\npkgconfig = '{}'\n", front_of("cc"),
                                 front_of("c++"), front_of("pkg-config"));
  for (const char* tool : {"ar", "nm", "objcopy", "strip", "pkg-config"})
    text += fmt::format("{} = '{}'\n", tool, front_of(tool));
  if (platform.format == Format::Pe) text += fmt::format("windres = '{}'\n", front_of("windres"));
  if (!platform.is_host()) {
    // Meson would start a program of its own that has no start code.
    if (settings.can_run && !platform.is_bare_metal())
      text += fmt::format("exe_wrapper = '{}'\n", front_of("run"));
    const Architecture* known = architecture_named(platform.arch);
    text += fmt::format("[host_machine]\nsystem = '{}'\ncpu_family = '{}'\ncpu = '{}'\nendian = '{}'\n",
                        platform.format == Format::MachO ? "darwin" : platform.os,
                        known != nullptr ? known->meson_family : platform.arch, platform.arch,
                        known != nullptr && known->is_big_endian ? "big" : "little");
  }
  // For the dependencies that Meson asks CMake about.
  if (!settings.finds_all) {
    text += fmt::format("[cmake]\nCMAKE_FIND_ROOT_PATH = '{}'\n", sandbox::work_folder);
    for (const char* kind : {"INCLUDE", "LIBRARY", "PACKAGE"})
      text += fmt::format("CMAKE_FIND_ROOT_PATH_MODE_{} = 'ONLY'\n", kind);
  }
  return {std::string(machine_file), engine::Literal{text}};
}

engine::Layer meson_test_lister() { return {"list_tests.py", engine::Literal{test_lister}}; }

Options read_installed_files(std::string_view json) {
  const auto installed = nlohmann::json::parse(json, nullptr, false);
  Options files;
  for (const auto& [file, place] : installed.items()) {
    if (file.starts_with('/') && place.is_string()) files[file] = base::parent(place.get<std::string>());
  }
  return files;
}

std::string read_project_version(std::string_view json) {
  const auto project = nlohmann::json::parse(json, nullptr, false);
  const std::string version = project.is_object() ? project.value("version", "") : "";
  return version == "undefined" ? "" : version;
}

Options read_wrap(std::string_view text) {
  Options keys;
  while (!text.empty()) {
    const std::string_view line = base::trimmed(base::pop_line(text));
    if (line.starts_with('[') && !keys.empty()) break;
    if (const size_t equals = line.find('='); equals != std::string_view::npos)
      keys.emplace(base::trimmed(line.substr(0, equals)), base::trimmed(line.substr(equals + 1)));
  }
  return keys;
}

}  // namespace actions
