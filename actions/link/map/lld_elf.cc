#include "actions/link/map/lld_table.h"
#include "actions/link/map/readers.h"
#include "base/text.h"

namespace actions {

bool is_lld_elf_map(std::string_view map) {
  const std::string_view heading = base::trimmed(scan::line(map));
  return heading.starts_with("VMA ") && heading.ends_with(" LMA     Size Align Out     In      Symbol");
}

void read_lld_elf_map(std::string_view map, Layout& layout) {
  using Table = LldTable<4>;
  Table table(map);
  uint32_t section = no_section;
  Owner owner = the_linker;
  for (Table::Row row; table.read(row);) {
    const auto [address, load_address, size, alignment] = row.numbers;
    if (row.kind == Table::Kind::Section) {
      section = layout.section(row.text, address, size);
    } else if (row.kind == Table::Kind::Input) {
      // What names no file is a command of a linker script.
      const std::string_view file = row.file();
      owner = file.empty() || file == "<internal>" ? the_linker : layout.input(file);
      layout.place(section, address, size, file.empty() && row.text.starts_with(". ") ? nobody : owner);
    } else if (owner != the_linker || section == no_section || !is_plt(layout.sections()[section].name)) {
      layout.define({row.text, section, owner});
    }
  }
}

}  // namespace actions
