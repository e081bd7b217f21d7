#include "actions/tidy/tidy.h"

#include <algorithm>

#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/toolchain/link_line.h"

namespace actions {
namespace {

// These do not change what the code means, and not every clang knows them.
bool is_dropped(std::string_view flag) {
  constexpr std::string_view starts[] = {
      "-fprofile-note=",     "-fprofile-dir=", "-fprofile-prefix-path=",       "-fdiagnostics-color",
      "--no-default-config", "-Winvalid-pch",  "-fno-canonical-system-headers"};
  return flag == "-c" ||
         std::ranges::any_of(starts, [&](std::string_view start) { return flag.starts_with(start); });
}

// Past the driver, which would take a precompiled header that lies beside the header.
void include(const std::string& header, Words& flags) {
  flags.insert(flags.end(), {"-Xclang", "-include", "-Xclang", header});
}

// clang-tidy cannot read what another compiler has precompiled, so it gets the headers themselves.
Words flags_of(const Words& command, const TidyUnit& unit) {
  Words flags;
  auto at = std::ranges::find_if(command, [](const std::string& word) { return word.starts_with('-'); });
  for (; at != command.end(); ++at) {
    const auto left = command.end() - at - 1;
    if (*at == "-Xclang" && left >= 3 && at[1] == "-include-pch") {
      at += 3;  // CMake names the header too
    } else if (*at == "-Xclang" && left >= 1) {
      flags.insert(flags.end(), {*at, at[1]});
      ++at;
    } else if (*at == "-include-pch" && left >= 1) {
      ++at;
      if (!unit.precompiled_header.empty()) include(unit.precompiled_header, flags);
    } else if (*at == "-include" && left >= 1) {
      // Meson gives gcc the bare name, under which there is only the precompiled file.
      ++at;
      include(*at == base::basename(unit.precompiled_header) ? unit.precompiled_header : *at, flags);
    } else if ((*at == "-o" || *at == "-dumpbase") && left >= 1) {
      ++at;
    } else if (!is_dropped(*at)) {
      flags.push_back(*at);
    }
  }
  return flags;
}

}  // namespace

engine::ViewSpec tidy_view(engine::ViewSpec compile, const engine::ViewSpec& machine) {
  std::erase_if(compile, [&](const engine::ViewMount& mount) {
    return mount.path.starts_with('/') && std::ranges::any_of(machine, [&](const engine::ViewMount& outer) {
             return base::below(outer.path, mount.path).has_value();
           });
  });
  base::append(compile, machine);
  return compile;
}

engine::Action tidy_action(const std::string& program, const engine::Action& compile, const TidyUnit& unit,
                           std::shared_ptr<const engine::ViewSpec> view) {
  engine::Action action{.kind = kind("tidy"),
                        .arguments = {program, "--quiet", "--use-color", as_argument(unit.source), "--"},
                        .environment = compile.environment,
                        .folder = compile.folder,
                        .salt = compile.salt,
                        .view = std::move(view),
                        .reads = compile.reads,
                        .policy = {.stops_build = false,
                                   .is_compiler = true,
                                   .has_fixed_paths = compile.policy.has_fixed_paths,
                                   .searches = true}};
  if (unit.is_cxx) action.arguments.emplace_back("--driver-mode=g++");
  // clang-tidy takes the source out of these.
  base::append(action.arguments, flags_of(compile.arguments, unit));
  // Only .clang-tidy says what is an error. Without carets, clang does not count the warnings that it hid.
  base::append(action.arguments,
               Words{"-Wno-error", "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
                     "-Qunused-arguments", "-fno-caret-diagnostics"});
  // What a step has produced among a compile's inputs is precompiled.
  std::ranges::copy_if(compile.inputs, std::back_inserter(action.inputs), [](const engine::Input& input) {
    return !std::holds_alternative<engine::Produced>(input.content);
  });
  return action;
}

engine::Action tidy_settings_action(const std::string& program, engine::Input file,
                                    engine::ViewSpec machine) {
  machine.push_back({std::string(inputs_folder), engine::InputFolder{}});
  return {.kind = kind("tidy"),
          .arguments = {program, "--config-file=" + file.path, "--dump-config"},
          .output = output_path("settings"),
          .inputs = {std::move(file)},
          .view = std::make_shared<const engine::ViewSpec>(std::move(machine)),
          .outputs = {{"settings"}}};
}

}  // namespace actions
