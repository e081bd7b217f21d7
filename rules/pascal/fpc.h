// Free Pascal, through the machine's fpc. One command compiles a program's units and links it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actions/compile/compile.h"

namespace rules {

enum class PascalKind : uint8_t { Program, Library, Unit };

// By its first word.
PascalKind pascal_kind(std::string_view text);

struct PascalBuild {
  std::string source;
  actions::CompileOptions options;      // `includes` are where units are found, and `flags` are fpc's own
  actions::LinkLine line;               // its output, libraries, flags and folders
  actions::Words runtime_initialisers;  // C functions that start the runtimes of other languages
  std::vector<engine::Input::Content> objects;
  std::vector<engine::Input::Content> whole_archives;
  std::vector<engine::Input::Content> archives;
  std::vector<std::pair<std::string, engine::Input::Content>> dylibs;  // by the names that they are found by
};

// Its outputs are the binary and the linker's map. `mounts` are the sources. Throws ENV0002.
engine::Action pascal_action(engine::Reads& reads, actions::HostFiles host, const PascalBuild& build,
                             engine::ViewSpec mounts);

}  // namespace rules
