// The files that a link's flags make the linker write besides the binary: a map, a PDB, an import library, a
// dependency file. A step can write only in its output folder, so the flags are pointed there.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "actions/path_flags.h"
#include "actions/toolchain/link_line.h"
#include "actions/toolchain/platform.h"

namespace actions {

// Each maps the name that a file gets to its name in the output folder.
struct SideFiles {
  std::map<std::string, std::string> written;
  // A linker writes each kind of file once, and these are outputs of the link anyway.
  std::map<std::string, std::string> copies;
};

// Whether a path of a link's flags is where the linker is to write its map.
bool is_map_path(const FlagPath& path, const Words& flags);
// The output of a link that holds the map which its flags ask for.
std::string requested_map(const LinkLine& line, const Platform& platform);

// Without their folders.
Words side_file_names(Words flags, const std::string& binary);

// Rewrites the line's flags. `rename` turns each of the `side_file_names` into the name that the file gets.
SideFiles redirect_side_files(LinkLine& line, const Platform& platform,
                              const std::function<std::string(const std::string&)>& rename);

}  // namespace actions
