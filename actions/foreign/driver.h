// Tenon's toolchain as a foreign project knows it: a `cc` and a `c++` that compile and link for the platform
// and the profile, with no flag given. One function turns their arguments into the real command, whether
// Tenon runs an edge of the project itself or the project's own scripts start the compiler.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "actions/toolchain/link_line.h"

namespace actions {

struct Driver {
  struct Language {
    Words command;
    Words first;  // flags that the project's own may override
    Words last;   // the system's headers, which are searched after the project's
  };

  std::array<Language, 2> languages;  // C, and C++
  bool is_clang = false;
  bool is_bundled = false;
  bool brings_openmp = false;  // see actions/toolchain/openmp.h

  Words link_flags;     // before the project's words
  Words link_last;      // and after them
  Words program_start;  // the objects that start a program, and a shared library
  Words shared_start;
  Words runtime;
  bool links_as_needed = false;  // the runtime's shared libraries
  Words own_libraries;           // as "-lNAME"; the runtime has them
  Words import_libraries;        // the names of Windows' own, which projects spell in any case

  // A link's arguments, with the flags that the profile gives it.
  Words flags_of_link(bool cxx, const Words& arguments) const;

  std::string encode() const;
  // Throws base::Malformed.
  static Driver decode(std::string_view bytes);
};

// Whether the arguments make a compiler link. Response files have been expanded.
bool asks_for_link(const Words& arguments);

bool makes_shared_library(const Words& arguments);

Words driver_command(const Driver& driver, bool cxx, const Words& arguments);

// What any other front runs: a program with its first arguments, and the variables to give it.
struct Front {
  Words command;
  Words environment;

  std::string encode() const;
  static Front decode(std::string_view bytes);
};

}  // namespace actions
