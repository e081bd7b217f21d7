#include <array>

#include "actions/link/formats/formats.h"
#include "base/text.h"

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
    ((flags & local) == 0 ? binary.defined : binary.local)
        .push_back(name == "__main_void" || name == "__main_argc_argv" ? "main" : name);
    for (int place = 0; kind == data && place < 3; ++place) table.number();
  }
}

void read_imports(base::Reader table, Binary& binary) {
  enum class Kind : uint8_t { Function, Table, Memory, Global, Tag };
  for (uint64_t left = table.number(); left > 0; --left) {
    const std::string_view module = table.text();
    binary.imports.push_back({table.text(), module});
    base::append_new(binary.needed, std::array{module});
    const Kind kind = table.choice(Kind::Tag);
    if (kind != Kind::Function && kind != Kind::Memory) table.number();
    // Limits have flags, a least size and perhaps a greatest.
    if ((kind == Kind::Table || kind == Kind::Memory) && (table.number() & 1U) != 0) table.number();
    table.number();
  }
}

}  // namespace

// Its numbers and texts are encoded as Tenon's own records are.
std::vector<BinarySection> wasm_sections(const Bytes& bytes) {
  constexpr std::string_view names[] = {"",       "TYPE",   "IMPORT",    "FUNCTION", "TABLE",
                                        "MEMORY", "GLOBAL", "EXPORT",    "START",    "ELEM",
                                        "CODE",   "DATA",   "DATACOUNT", "TAG"};
  std::vector<BinarySection> sections;
  for (base::Reader rest(bytes.all.substr(8)); !rest.at_end();) {
    BinarySection section{.name = names[rest.index(std::size(names))], .content = rest.text()};
    if (section.name.empty()) {
      section.name = base::Reader(section.content).text();
      section.content = {section.name.end(), section.content.end()};
      section.is_loaded = false;
    }
    section.address = section.content.data() - bytes.all.data();
    section.size = section.content.size();
    section.is_code = section.is_loaded && section.name == "CODE";
    sections.push_back(section);
  }
  return sections;
}

Binary read_wasm(const Bytes& bytes) {
  constexpr uint64_t symbol_table = 8;
  Binary binary{Format::Wasm, "wasm32"};
  const std::vector<BinarySection> sections = wasm_sections(bytes);
  const auto linking = std::ranges::find(sections, "linking", &BinarySection::name);
  if (linking == sections.end()) {
    const auto imports = std::ranges::find(sections, "IMPORT", &BinarySection::name);
    if (imports != sections.end()) read_imports(base::Reader(imports->content), binary);
    return binary;
  }
  base::Reader parts(linking->content);
  for (parts.number(); !parts.at_end();) {
    const uint64_t kind = parts.number();
    const base::Reader part(parts.text());
    if (kind == symbol_table) read_wasm_symbols(part, binary);
  }
  return binary;
}

}  // namespace actions
