// mold's map is a table like LLD's, without the load address and with decimal sizes. It gives no input for
// what it has merged or made itself.
//
//   0x1600   313  16 .text
//   0x16d9    95   1         libp.a(a.o):(.text)
//   0x16ff     0   0                 main
#include "actions/link/map/lld_table.h"
#include "actions/link/map/readers.h"
#include "base/text.h"

namespace actions {

bool is_mold_map(std::string_view map) {
  return base::split(scan::line(map), " ") ==
         std::vector<std::string>{"VMA", "Size", "Align", "Out", "In", "Symbol"};
}

void read_mold_map(std::string_view map, Layout& layout) {
  using Table = LldTable<3, scan::hex_or_decimal>;
  Table table(map);
  uint32_t section = no_section;
  Owner owner = the_linker;
  for (Table::Row row; table.read(row);) {
    const auto [address, size, alignment] = row.numbers;
    if (row.kind == Table::Kind::Section) {
      section = layout.section(row.text, address, size);
    } else if (row.kind == Table::Kind::Input) {
      owner = row.file().empty() || row.file() == "<internal>" ? the_linker : layout.input(row.file());
      layout.place(section, address, size, owner);
    } else {
      layout.define({row.text, section, owner});
    }
  }
}

}  // namespace actions
