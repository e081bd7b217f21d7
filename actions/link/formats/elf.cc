#include <elf.h>

#include <algorithm>
#include <unordered_map>

#include "actions/link/formats/formats.h"

namespace actions {
namespace {

class Elf {
 public:
  explicit Elf(const Bytes& bytes) : bytes_(bytes), header_(bytes.at<Elf64_Ehdr>(0)) {
    if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_shoff == 0) return;
    // A count that the header has no room for is in the first section.
    const uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : section(0).sh_size;
    for (uint64_t i = 0; i < count; ++i) sections_.push_back(section(i));
  }

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  Elf64_Shdr section(uint64_t index) const {
    return bytes_.at<Elf64_Shdr>(header_.e_shoff + index * sizeof(Elf64_Shdr));
  }
  // An empty one if there is none.
  Elf64_Shdr first_of(uint32_t type) const {
    const auto found = std::ranges::find(sections_, type, &Elf64_Shdr::sh_type);
    return found == sections_.end() ? Elf64_Shdr{} : *found;
  }
  template <class Entry>
  std::vector<Entry> entries(const Elf64_Shdr& table) const {
    const std::string_view content = bytes_.slice(table.sh_offset, table.sh_size);
    std::vector<Entry> all(content.size() / sizeof(Entry));
    if (!all.empty()) content.copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(Entry));
    return all;
  }
  std::string_view name(const Elf64_Shdr& table, uint64_t offset) const {
    return bytes_.text(section(table.sh_link).sh_offset + offset);
  }

 private:
  Bytes bytes_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

// The library that each version of a symbol is asked of.
std::unordered_map<uint16_t, std::string_view> version_libraries(const Elf& elf, const Bytes& bytes) {
  const Elf64_Shdr table = elf.first_of(SHT_GNU_verneed);
  const Bytes needs{bytes.slice(table.sh_offset, table.sh_size)};
  std::unordered_map<uint16_t, std::string_view> libraries;
  for (uint64_t at = 0; at < needs.all.size();) {
    const auto need = needs.at<Elf64_Verneed>(at);
    const std::string_view library = elf.name(table, need.vn_file);
    for (uint64_t i = 0, next = at + need.vn_aux; i < need.vn_cnt; ++i) {
      const auto version = needs.at<Elf64_Vernaux>(next);
      if (!libraries.emplace(version.vna_other, library).second) break;
      next += version.vna_next;
    }
    if (need.vn_next == 0) break;
    at += need.vn_next;
  }
  return libraries;
}

void read_imports(const Elf& elf, const Bytes& bytes, Binary& binary) {
  constexpr uint16_t without_hidden_bit = 0x7fff;
  const auto libraries = version_libraries(elf, bytes);
  const auto versions = elf.entries<Elf64_Versym>(elf.first_of(SHT_GNU_versym));
  const Elf64_Shdr table = elf.first_of(SHT_DYNSYM);
  const auto symbols = elf.entries<Elf64_Sym>(table);
  for (size_t i = 1; i < symbols.size(); ++i) {
    const auto library = libraries.find(i < versions.size() ? versions[i] & without_hidden_bit : 0);
    // A variable that the loader copies into the program is defined there, with its library's version.
    if (library != libraries.end()) {
      binary.imports.push_back({elf.name(table, symbols[i].st_name), library->second});
    } else if (symbols[i].st_shndx == SHN_UNDEF) {
      binary.imports.push_back({elf.name(table, symbols[i].st_name), {}});
    }
  }
}

}  // namespace

Binary read_elf(const Bytes& bytes) {
  const Elf elf(bytes);
  const Elf64_Ehdr& header = elf.header();
  Binary binary{Format::Elf,
                header.e_ident[EI_CLASS] != ELFCLASS64 ? "32-bit"
                : header.e_machine == EM_X86_64        ? "x86_64"
                : header.e_machine == EM_AARCH64       ? "aarch64"
                                                       : "another processor's",
                header.e_type == ET_DYN};
  const Elf64_Shdr dynamic = elf.first_of(SHT_DYNAMIC);
  for (const Elf64_Dyn& entry : elf.entries<Elf64_Dyn>(dynamic)) {
    if (entry.d_tag == DT_SONAME) binary.own_name = elf.name(dynamic, entry.d_un.d_val);
    if (entry.d_tag == DT_NEEDED) binary.needed.push_back(elf.name(dynamic, entry.d_un.d_val));
  }
  const Elf64_Shdr table = elf.first_of(binary.is_shared ? SHT_DYNSYM : SHT_SYMTAB);
  for (const Elf64_Sym& symbol : elf.entries<Elf64_Sym>(table)) {
    if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
    (symbol.st_shndx == SHN_UNDEF ? binary.undefined : binary.defined)
        .push_back(elf.name(table, symbol.st_name));
  }
  read_imports(elf, bytes, binary);
  return binary;
}

std::vector<BinarySection> elf_sections(const Bytes& bytes) {
  const Elf elf(bytes);
  if (elf.sections().empty()) throw base::Malformed();
  const uint16_t names_index = elf.header().e_shstrndx;
  const uint64_t names =
      elf.section(names_index == SHN_XINDEX ? elf.section(0).sh_link : names_index).sh_offset;
  std::vector<BinarySection> sections;
  for (size_t i = 1; i < elf.sections().size(); ++i) {
    const Elf64_Shdr& section = elf.sections()[i];
    sections.push_back(
        {.name = bytes.text(names + section.sh_name),
         .address = section.sh_addr,
         .size = section.sh_size,
         .content = section.sh_type == SHT_NOBITS ? "" : bytes.slice(section.sh_offset, section.sh_size),
         .is_merged = (section.sh_flags & SHF_MERGE) != 0,
         .is_loaded = (section.sh_flags & SHF_ALLOC) != 0});
  }
  return sections;
}

std::vector<ElfSymbol> elf_symbols(const Bytes& bytes) {
  const Elf elf(bytes);
  const auto first_tls = std::ranges::find_if(
      elf.sections(), [](const Elf64_Shdr& section) { return (section.sh_flags & SHF_TLS) != 0; });
  const uint64_t tls = first_tls == elf.sections().end() ? 0 : first_tls->sh_addr;
  const Elf64_Shdr table = elf.first_of(SHT_SYMTAB);
  std::vector<ElfSymbol> symbols;
  // GNU ld puts the symbols that it made local after a file with no name. Other linkers leave them hidden.
  bool in_file = false;
  for (const Elf64_Sym& symbol : elf.entries<Elf64_Sym>(table)) {
    const int type = ELF64_ST_TYPE(symbol.st_info);
    const std::string_view name = elf.name(table, symbol.st_name);
    if (type == STT_FILE) in_file = !name.empty();
    if (type == STT_SECTION || symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE ||
        symbol.st_shndx >= elf.sections().size())
      continue;
    symbols.push_back({.name = name,
                       .section = symbol.st_shndx - 1U,
                       .address = symbol.st_value + (type == STT_TLS ? tls : 0),
                       .is_static = in_file && ELF64_ST_BIND(symbol.st_info) == STB_LOCAL &&
                                    ELF64_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT,
                       .has_type = type != STT_NOTYPE});
  }
  return symbols;
}

bool elf_copies_to(const Bytes& bytes, uint64_t address) {
  const Elf elf(bytes);
  const uint64_t copy = elf.header().e_machine == EM_AARCH64 ? R_AARCH64_COPY : R_X86_64_COPY;
  return std::ranges::any_of(elf.entries<Elf64_Rela>(elf.first_of(SHT_RELA)), [&](const Elf64_Rela& entry) {
    return entry.r_offset == address && ELF64_R_TYPE(entry.r_info) == copy;
  });
}

}  // namespace actions
