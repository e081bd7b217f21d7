// The debugger of `tenon debug`, and Tenon's script for it.
#pragma once

#include <string>

namespace cli {

// $GDB, or gdb on PATH. Throws ENV0002.
std::string find_gdb();

// The command of gdb's that finds the sources and loads the printers.
std::string gdb_set_up_line();

}  // namespace cli
