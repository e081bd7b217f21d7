// Divides a unit's flags for C++20 modules.
//
// A compiled interface serves only importers whose language and code flags are its own, so one is made for
// each set of those. Its macros and include folders are always those of the unit that provides it, or it
// would not describe that unit's object.
#pragma once

#include "actions/toolchain/toolchain.h"

namespace actions {

struct ModuleFlags {
  Words shared;  // with all that it imports; the toolchain's own come first
  Words own;
};

ModuleFlags divide_for_modules(const Words& flags, const Compiler& compiler);

// 2020 for "c++20" and "gnu++2a". Zero for what names no standard.
int year_of_standard(std::string_view standard);
// By the last -std among the flags.
int year_of_standard(const Words& flags);
inline constexpr int first_year_of_modules = 2020;

}  // namespace actions
