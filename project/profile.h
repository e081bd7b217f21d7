// A profile: the built-in ones, with what the root's manifest adds.
#pragma once

#include <array>
#include <string>

#include "actions/compile/compile.h"
#include "project/manifest/model.h"

namespace project {

struct Profile {
  actions::CompileOptions compile;
  // As the root's manifest has them, so their paths start at the root.
  Texts flags;
  Texts c_flags;
  Texts cxx_flags;
  Texts link_flags;
  bool strip = false;
  bool splits_debug = false;
  bool precompiles = true;

  actions::Stripping stripping() const {
    return splits_debug ? actions::Stripping::Split
           : strip      ? actions::Stripping::Strip
                        : actions::Stripping::None;
  }
  std::array<const Texts*, 3> compile_flag_lists() const { return {&flags, &c_flags, &cxx_flags}; }
};

// Checks every profile of the manifest, not only the one asked for.
Profile resolve_profile(const Manifest& root, const std::string& name);

}  // namespace project
