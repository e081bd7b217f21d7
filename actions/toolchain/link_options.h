// What the options of gcc's and clang's drivers mean on a link line, for the bundled toolchain, which starts
// LLD without a driver. One table says of each option whether it goes to the linker, changes what is linked,
// has no effect on a link, or is refused. An option that the table lacks goes to the linker.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actions/toolchain/link_line.h"
#include "actions/toolchain/platform.h"
#include "base/diagnostic.h"

namespace actions {

struct RefusedOption {
  std::string word;
  base::Diagnostic diagnostic;
  bool works_in_clang = false;  // when clang starts the linker, as it does for a foreign project
};

struct LinkOptions {
  // The line's `flags` and `library_flags`, in the linker's own words.
  Words flags;
  Words library_flags;
  std::vector<RefusedOption> refused;

  bool is_static = false;
  bool is_position_independent = true;  // a program, where the platform has the choice
  bool has_start_files = true;
  bool has_libc = true;  // and with it all of the runtime
  bool has_cxx_library = true;
  bool has_builtins = true;  // the compiler's helpers for arithmetic

  std::string_view sanitizer;     // its runtime, as clang names the library
  bool counts = false;            // it needs the runtime of coverage and profiles
  std::string_view start_source;  // the C source of one more object, which the link must be given
};

LinkOptions read_link_options(const Platform& platform, const LinkLine& line);

// What -mwindows links.
inline constexpr std::string_view gui_libraries[] = {"-lgdi32", "-lcomdlg32"};

// BLD0004 for -fopenmp on a target that has no library for it.
base::Diagnostic no_openmp(const Platform& platform);

}  // namespace actions
