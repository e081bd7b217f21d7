// Reads the map that a linker wrote, whichever linker it was. Any bytes may be given.
//
// The sections are those of the binary itself. In each, the pieces, `linker` and `padding` add up to `size`,
// and no two pieces overlap.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace actions {

struct LinkMap {
  struct Input {
    // As the link's command, or the linker's search, named it. What link-time optimisation made has
    // whatever name the map gives.
    std::string file;
    std::string member;  // empty unless from an archive; no map tells two members of one name apart

    bool operator==(const Input&) const = default;
  };
  struct Section {
    std::string name;
    uint64_t size = 0;
    uint64_t linker = 0;  // tables, merged strings, and all else that the map gives to no input
    uint64_t padding = 0;
  };
  struct Piece {
    uint32_t input = 0;
    uint32_t section = 0;
    uint64_t address = 0;
    uint64_t size = 0;
  };

  std::vector<Input> inputs;  // each once; also those that the map says were taken but that left no bytes
  std::vector<Section> sections;
  std::vector<Piece> pieces;  // by section, then by address; none is empty
};

// `maps` are the link action's outputs whose names end in ".map", in order; `binary` is the output's bytes.
// `offered` are the paths of all files that the link read or was given: paths hold spaces and parentheses,
// and some maps name a file by less than its path. Throws base::Malformed for a map that is not understood,
// or is not this binary's.
LinkMap read_link_map(std::span<const std::string_view> maps, std::string_view binary,
                      const std::vector<std::string>& offered);

// Whether a user means this symbol by `name`. See find_symbol.
bool is_called(std::string_view symbol, std::string_view name);

struct FoundSymbol {
  std::string name;
  std::string demangled;
  std::optional<uint32_t> input;  // none if the linker made it
  std::string section;
};

// The symbols of that name, local ones too where the map or the binary's symbol table has them. `name` is as
// C spells it, or a C++ name: mangled, or demangled with or without its parameters.
std::vector<FoundSymbol> find_symbol(std::span<const std::string_view> maps, std::string_view binary,
                                     const LinkMap& map, std::string_view name);

}  // namespace actions
