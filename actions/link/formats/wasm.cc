#include "actions/link/formats/formats.h"

namespace actions {
namespace {

// The symbol table of the "linking" section. An undefined symbol has its name elsewhere, and is left out.
void read_wasm_symbols(base::Reader table, Binary& binary) {
  constexpr uint64_t data = 1;
  constexpr uint64_t section = 3;
  constexpr uint64_t local = 0x2;
  constexpr uint64_t undefined = 0x10;
  constexpr uint64_t named = 0x40;
  for (uint64_t left = table.number(); left > 0; --left) {
    const uint64_t kind = table.number();
    const uint64_t flags = table.number();
    if (kind != data) table.number();
    if (kind == section || (kind != data && (flags & (undefined | named)) == undefined)) continue;
    const std::string_view name = table.text();
    if ((flags & undefined) != 0) continue;
    if ((flags & local) == 0)
      binary.defined.push_back(name == "__main_void" || name == "__main_argc_argv" ? "main" : name);
    for (int place = 0; kind == data && place < 3; ++place) table.number();
  }
}

}  // namespace

// Its numbers and texts are encoded as Tenon's own records are.
Binary read_wasm(const Bytes& bytes) {
  constexpr uint64_t symbol_table = 8;
  Binary binary{Format::Wasm, "wasm32"};
  for (base::Reader sections(bytes.all.substr(8)); !sections.at_end();) {
    const bool custom = sections.number() == 0;
    base::Reader section(sections.text());
    if (!custom || section.text() != "linking") continue;
    for (section.number(); !section.at_end();) {
      const uint64_t kind = section.number();
      const base::Reader part(section.text());
      if (kind == symbol_table) read_wasm_symbols(part, binary);
    }
  }
  return binary;
}

}  // namespace actions
