// Takes a command of clang's apart, into what can change the meaning of a standard header and what cannot.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace actions::precompile {

using Words = std::vector<std::string>;

struct SearchFolder {
  // In the order in which they are searched.
  enum class Kind : uint8_t { Quoted, Plain, System, After };

  Kind kind = Kind::Plain;
  std::string path;
};

struct MacroFlag {
  std::string text;  // as after #define
  bool undefines = false;
};

struct CommandParts {
  // The compiler with the flags that a standard header can feel. Many commands have the same.
  Words for_standard_headers;
  // All but the source, the output and `-c`.
  Words for_other_headers;
  // The whole command, without the macros that each kind of precompiled header brings. A header may have
  // changed one of them, and a second definition would undo that.
  Words after_standard_headers;
  Words after_other_headers;

  std::string source;
  std::vector<SearchFolder> folders;  // in the order of the search
  std::vector<MacroFlag> macros;      // those that are not for standard headers
  Words forced_includes;
  bool asks_for_warnings = false;
  bool puts_paths_in_data = false;  // or changes those that are there
};

// Nullopt if the command has a flag that is not known to work the same with a precompiled header.
std::optional<CommandParts> take_apart(const Words& command);

}  // namespace actions::precompile
