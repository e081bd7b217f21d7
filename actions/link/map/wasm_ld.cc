// The map of wasm-ld, which has inputs only for code and data. A section's offset and size include its
// header, but an input's offset is that of the section plus the place after the header.
#include <algorithm>
#include <utility>

#include "actions/link/map/lld_table.h"
#include "actions/link/map/readers.h"

namespace actions {
namespace {

uint32_t section_of(const Layout& layout, std::string_view name, uint64_t end) {
  const auto found = std::ranges::find(layout.sections(), name, &BinarySection::name);
  if (found == layout.sections().end() || found->address + found->size != end) throw base::Malformed();
  return static_cast<uint32_t>(found - layout.sections().begin());
}

}  // namespace

void read_wasm_ld_map(std::string_view map, Layout& layout) {
  if (!map.starts_with("    Addr      Off     Size Out     In      Symbol\n")) throw base::Malformed();
  using Table = LldTable<3>;
  Table table(map);
  uint32_t section = no_section;
  uint64_t header_size = 0;
  // Where the section's count, or a segment's header, begins: the next input ends it. Else 0.
  uint64_t heading = 0;
  Owner owner = the_linker;
  std::optional<Layout::Symbol> main;
  for (Table::Row row; table.read(row);) {
    const auto [address, offset, size] = row.numbers;
    if (row.kind == Table::Kind::Section) {
      if (row.text == "CODE" || row.text == "DATA") {
        section = section_of(layout, row.text, offset + size);
        heading = layout.sections()[section].address;
        header_size = heading - offset;
      } else if (heading == 0) {
        heading = offset + header_size;
      }
    } else if (row.kind == Table::Kind::Input && !row.file().empty()) {
      owner = row.file() == "<internal>" ? the_linker : layout.input(row.file());
      // Zeros are not in the file.
      if (offset == 0) continue;
      if (heading != 0) layout.place_gap(section, std::exchange(heading, 0), offset + header_size, 1);
      layout.place(section, offset + header_size, size, owner);
    } else if (row.kind == Table::Kind::Symbol) {
      if (row.text != "main") layout.define({row.text, section, owner});
      // clang renames main. Where it has parameters, the other two names are libc's.
      if (row.text == "__main_argc_argv" || (!main && (row.text == "__main_void" || row.text == "main")))
        main = Layout::Symbol{"main", section, owner};
    }
  }
  if (main) layout.define(*main);
}

}  // namespace actions
