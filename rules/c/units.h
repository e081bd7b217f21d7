// The flags of each of a target's sources in C and its kin. Most sources share theirs.
#pragma once

#include <span>

#include "actions/compile/compile.h"
#include "rules/c/system_headers.h"

namespace rules {

struct FlagSet {
  actions::Words flags;
  Forwarding forwarding;
};

struct Unit {
  const RootedPath& source;
  const actions::Dialect& dialect;
  size_t flag_set = 0;
};

struct Units {
  std::vector<Unit> units;
  std::vector<FlagSet> flag_sets;
};

inline constexpr const char* standard_for_modules = "gnu++20";

// The one that its table names. Otherwise it is the default, or what its interfaces or its libraries need.
std::string cxx_standard_of(const SourceInfo& info);

// The units point into `sources`. No action is added.
Units plan_units(const SourceInfo& info, std::span<const RootedPath> sources, const Context& context);

}  // namespace rules
