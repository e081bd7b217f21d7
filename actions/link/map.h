// Reads the map that a linker wrote, whichever linker it was. Any bytes may be given.
//
// The sections are those of the binary itself. In each, the pieces, `linker` and `padding` add up to `size`,
// and no two pieces overlap. For Windows a size is that in memory, with the zeros that the file leaves out.
// For WebAssembly an address is a place in the file, and zeros are in no section.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace actions {

// `Zeros` take memory and no room in the file. `Other` is neither loaded nor debug data, as a symbol table
// is.
enum class SectionKind : uint8_t { Code, Data, Zeros, Debug, Other };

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
    SectionKind kind = SectionKind::Other;
    uint64_t load_address = 0;  // only of ELF
    std::string_view content;   // in the binary; none for Mach-O
  };
  struct Piece {
    uint32_t input = 0;
    uint32_t section = 0;
    uint64_t address = 0;
    uint64_t size = 0;
  };

  // Shared libraries and import libraries are not among them.
  std::vector<Input> inputs;  // each once; also those that the map says were taken but that left no bytes
  std::vector<Section> sections;
  std::vector<Piece> pieces;  // by section, then by address; none is empty
};

// The bytes of an offered file whose name ends in ".a" or ".lib", which must last until the map is read.
// Empty if they are not at hand.
using ReadArchive = std::function<std::string_view(const std::string& path)>;

// `maps` are the link action's outputs whose names end in ".map", in order; `binary` is the output's bytes.
// `offered` are the paths of all files that the link read or was given: paths hold spaces and parentheses,
// and some maps name a file by less than its path. Throws base::Malformed for a map that is not understood,
// or is not this binary's.
//
// The maps for Windows name a member's archive only beside its symbols. `read_archive` settles the rest.
// Without it, the members of one name in several archives get such bytes in turn, and a member with no symbol
// is an input whose file is the member's name.
LinkMap read_link_map(std::span<const std::string_view> maps, std::string_view binary,
                      const std::vector<std::string>& offered, const ReadArchive& read_archive = {});

// The symbols that the maps name, which a stripped binary and WebAssembly do not.
std::vector<std::string_view> symbols_in(std::span<const std::string_view> maps, std::string_view binary,
                                         const std::vector<std::string>& offered);

// Whether a user means this symbol by `name`, which is as C spells it, or a C++ name: mangled, or demangled
// with or without its parameters.
bool is_called(std::string_view symbol, std::string_view name);

struct FoundSymbol {
  std::string name;
  std::optional<uint32_t> input;  // none if the linker made it
  std::string section;
};

// All that the binary defines, local ones too where the map or a symbol table has them. `unstripped` is the
// binary, or its file of symbols.
std::vector<FoundSymbol> linked_symbols(std::span<const std::string_view> maps, std::string_view binary,
                                        std::string_view unstripped, const LinkMap& map);

}  // namespace actions
