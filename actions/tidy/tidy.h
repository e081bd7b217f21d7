// Runs clang-tidy on a unit, with the flags and the files that the unit's compile has.
#pragma once

#include <memory>
#include <string>

#include "engine/action.h"

namespace actions {

inline constexpr std::string_view tidy_settings_name = ".clang-tidy";

struct TidyUnit {
  std::string source;  // as the command is to name it
  bool is_cxx = false;
  std::string precompiled_header;  // that the compile starts from, if it is known
};

// The compile's view, with `machine` for the tool to run on.
engine::ViewSpec tidy_view(engine::ViewSpec compile, const engine::ViewSpec& machine);

// What it prints are its findings. The caller names it.
engine::Action tidy_action(const std::string& program, const engine::Action& compile, const TidyUnit& unit,
                           std::shared_ptr<const engine::ViewSpec> view);

// It fails if the file is malformed. For a unit, clang-tidy would pass over such a file, and end well. The
// file's path lies in `inputs_folder`.
engine::Action tidy_settings_action(const std::string& program, engine::Input file, engine::ViewSpec machine);

}  // namespace actions
