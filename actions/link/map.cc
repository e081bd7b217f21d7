#include "actions/link/map.h"

#include <algorithm>
#include <map>
#include <set>

#include "actions/link/faults.h"
#include "actions/link/map/readers.h"
#include "base/text.h"

namespace actions {
namespace {

Layout read_layout(std::span<const std::string_view> maps, std::string_view binary,
                   const std::vector<std::string>& offered, const ReadArchive& read_archive,
                   bool keeps_symbols) {
  const std::optional<Format> format = format_of(binary);
  if (!format || maps.size() < (format == Format::Pe ? 2 : 1)) throw base::Malformed();
  Layout layout(sections_of({binary}, *format), offered, keeps_symbols);
  if (format == Format::Pe) {
    read_lld_coff_maps(maps[0], maps[1], read_archive, layout);
  } else if (format == Format::MachO) {
    read_ld64_map(maps[0], layout);
  } else if (format == Format::Wasm) {
    read_wasm_ld_map(maps[0], layout);
  } else {
    // --cref adds that table to the map.
    const std::string_view map = maps[0].substr(0, maps[0].rfind("\nCross Reference Table\n"));
    if (is_lld_elf_map(map)) {
      read_lld_elf_map(map, layout);
    } else if (is_mold_map(map)) {
      read_mold_map(map, layout);
    } else {
      read_gnu_ld_map(map, {binary}, layout);
    }
  }
  return layout;
}

// "int space::f<int>(int) const" is also "space::f<int>" and "space::f".
bool is_spelled(std::string_view full, std::string_view name) {
  for (size_t at = full.find(name); at != std::string_view::npos; at = full.find(name, at + 1)) {
    const std::string_view before = full.substr(0, at);
    const std::string_view after = full.substr(at + name.size());
    if (at == 0 && after.empty()) return true;
    if (!after.empty() && !after.starts_with('(') && !after.starts_with('<') && !after.starts_with("[abi:") &&
        !after.starts_with(" const") && !after.starts_with(" [clone"))
      continue;
    // What is inside a class or a function of that name is something else.
    int depth = 0;
    if (std::ranges::any_of(after, [&](char c) {
          depth += c == '(' || c == '<' || c == '[' ? 1 : c == ')' || c == '>' || c == ']' ? -1 : 0;
          return c == ':' && depth == 0;
        }))
      continue;
    // Only a template's name has its result before it.
    const auto count = [&](char c) { return std::ranges::count(before, c); };
    if (at == 0 ||
        (before.ends_with(' ') && count('<') == count('>') && count('(') == count(')') &&
         !before.ends_with(" for ") && !before.ends_with(" to ") && !before.ends_with("operator ")))
      return true;
  }
  return false;
}

Owner owner_at(const LinkMap& map, uint32_t section, uint64_t address) {
  const auto after =
      std::ranges::upper_bound(map.pieces, std::pair(section, address), {},
                               [](const auto& piece) { return std::pair(piece.section, piece.address); });
  if (after == map.pieces.begin()) return the_linker;
  const LinkMap::Piece& piece = *std::prev(after);
  return piece.section == section && address - piece.address < piece.size ? piece.input : the_linker;
}

}  // namespace

bool is_called(std::string_view symbol, std::string_view name) {
  if (symbol == name) return true;
  // A version follows an @. Compilers put a dot and more after a function's copies and its static variables.
  if (!symbol.starts_with("_Z"))
    return symbol.starts_with(name) && (symbol[name.size()] == '@' || symbol[name.size()] == '.');
  symbol = symbol.substr(0, symbol.find('@'));
  return symbol == name || symbol.substr(0, symbol.find('.')) == name || is_spelled(demangled(symbol), name);
}

LinkMap read_link_map(std::span<const std::string_view> maps, std::string_view binary,
                      const std::vector<std::string>& offered, const ReadArchive& read_archive) {
  return read_layout(maps, binary, offered, read_archive, false).finish();
}

std::vector<std::string_view> symbols_in(std::span<const std::string_view> maps, std::string_view binary,
                                         const std::vector<std::string>& offered) {
  const Layout layout = read_layout(maps, binary, offered, {}, true);
  std::vector<std::string_view> names;
  names.reserve(layout.symbols().size());
  for (const Layout::Symbol& symbol : layout.symbols()) names.push_back(symbol.name);
  return names;
}

std::vector<FoundSymbol> linked_symbols(std::span<const std::string_view> maps, std::string_view binary,
                                        std::string_view unstripped, const LinkMap& map) {
  std::vector<std::string> files;
  std::map<std::pair<std::string_view, std::string_view>, Owner> owners;
  for (const LinkMap::Input& input : map.inputs) {
    owners.emplace(std::pair<std::string_view, std::string_view>(input.file, input.member), files.size());
    files.push_back(input.file);
  }
  Layout layout = read_layout(maps, binary, files, {}, true);
  const std::vector<LinkMap::Input> inputs = layout.finish().inputs;

  std::vector<FoundSymbol> found;
  std::set<std::pair<std::string_view, Owner>> seen;
  const auto add = [&](std::string_view symbol, uint32_t section, Owner owner) {
    symbol = symbol.substr(0, symbol.find('@'));
    if (seen.emplace(symbol, owner).second)
      found.push_back({std::string(symbol), owner < map.inputs.size() ? std::optional(owner) : std::nullopt,
                       std::string(layout.sections()[section].name)});
  };
  for (const Layout::Symbol& symbol : layout.symbols()) {
    const auto known = symbol.owner && *symbol.owner != the_linker
                           ? owners.find({inputs[*symbol.owner].file, inputs[*symbol.owner].member})
                           : owners.end();
    add(symbol.name, symbol.section,
        !symbol.owner           ? owner_at(map, symbol.section, symbol.address)
        : known != owners.end() ? known->second
                                : the_linker);
  }
  if (format_of(binary) != Format::Elf) return found;

  // GNU ld's map has no static symbols, and no map has all that the linker defines.
  const std::set<std::pair<std::string_view, Owner>> in_map = seen;
  const bool has_static = is_lld_elf_map(maps[0]) || is_mold_map(maps[0]);
  const std::vector<BinarySection> its_sections = elf_sections({unstripped});
  for (const ElfSymbol& symbol : elf_symbols({unstripped})) {
    const std::string_view plain = symbol.name.substr(0, symbol.name.find('@'));
    const auto mapped = in_map.lower_bound({plain, 0});
    if ((has_static || !symbol.is_static) && mapped != in_map.end() && mapped->first == plain) continue;
    const auto section = static_cast<uint32_t>(
        std::ranges::find(layout.sections(), its_sections[symbol.section].name, &BinarySection::name) -
        layout.sections().begin());
    if (section == layout.sections().size()) continue;
    add(symbol.name, section,
        symbol.is_static || symbol.has_type ? owner_at(map, section, symbol.address) : the_linker);
  }
  return found;
}

}  // namespace actions
