#include <elf.h>

#include <algorithm>
#include <unordered_map>

#include "actions/link/formats/formats.h"
#include "actions/toolchain/architecture.h"

namespace actions {
namespace {

// Gives every record in its 64-bit form and in this machine's byte order, whichever the file has.
class Elf {
 public:
  explicit Elf(const Bytes& bytes)
      : bytes_(bytes),
        is_wide_(bytes.at<uint8_t>(EI_CLASS) == ELFCLASS64),
        is_big_(bytes.at<uint8_t>(EI_DATA) == ELFDATA2MSB) {
    header_ = is_wide_ ? widened(bytes.at<Elf64_Ehdr>(0)) : widened(bytes.at<Elf32_Ehdr>(0));
    if (header_.e_shoff == 0) return;
    // A count that the header has no room for is in the first section.
    const uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : section(0).sh_size;
    for (uint64_t i = 0; i < count; ++i) sections_.push_back(section(i));
  }

  bool is_wide() const { return is_wide_; }
  bool is_big_endian() const { return is_big_; }
  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  Elf64_Shdr section(uint64_t index) const { return record<Elf64_Shdr, Elf32_Shdr>(header_.e_shoff, index); }
  Elf64_Phdr segment(uint64_t index) const { return record<Elf64_Phdr, Elf32_Phdr>(header_.e_phoff, index); }
  // An empty one if there is none.
  Elf64_Shdr first_of(uint32_t type) const {
    const auto found = std::ranges::find(sections_, type, &Elf64_Shdr::sh_type);
    return found == sections_.end() ? Elf64_Shdr{} : *found;
  }
  template <class Wide, class Narrow>
  std::vector<Wide> entries(const Elf64_Shdr& table) const {
    std::vector<Wide> all(bytes_.slice(table.sh_offset, table.sh_size).size() /
                          (is_wide_ ? sizeof(Wide) : sizeof(Narrow)));
    for (size_t i = 0; i < all.size(); ++i) all[i] = record<Wide, Narrow>(table.sh_offset, i);
    return all;
  }
  std::vector<Elf64_Sym> symbols(const Elf64_Shdr& table) const {
    return entries<Elf64_Sym, Elf32_Sym>(table);
  }
  std::string_view name(const Elf64_Shdr& table, uint64_t offset) const {
    return bytes_.text(section(table.sh_link).sh_offset + offset);
  }
  template <std::integral Number>
  Number ordered(Number value) const {
    auto* const bytes = reinterpret_cast<unsigned char*>(&value);
    if (is_big_) std::reverse(bytes, bytes + sizeof value);
    return value;
  }

 private:
  template <class Wide, class Narrow>
  Wide record(uint64_t table, uint64_t index) const {
    return is_wide_ ? widened(bytes_.at<Wide>(table + index * sizeof(Wide)))
                    : widened(bytes_.at<Narrow>(table + index * sizeof(Narrow)));
  }

  // Each takes the members that Tenon reads.
  Elf64_Ehdr widened(const auto& from) const
    requires requires { from.e_shoff; }
  {
    return {.e_type = ordered(from.e_type),
            .e_machine = ordered(from.e_machine),
            .e_phoff = ordered(from.e_phoff),
            .e_shoff = ordered(from.e_shoff),
            .e_phnum = ordered(from.e_phnum),
            .e_shnum = ordered(from.e_shnum),
            .e_shstrndx = ordered(from.e_shstrndx)};
  }
  Elf64_Shdr widened(const auto& from) const
    requires requires { from.sh_name; }
  {
    return {ordered(from.sh_name),   ordered(from.sh_type), ordered(from.sh_flags), ordered(from.sh_addr),
            ordered(from.sh_offset), ordered(from.sh_size), ordered(from.sh_link)};
  }
  Elf64_Phdr widened(const auto& from) const
    requires requires { from.p_paddr; }
  {
    return {.p_type = ordered(from.p_type),
            .p_offset = ordered(from.p_offset),
            .p_paddr = ordered(from.p_paddr),
            .p_filesz = ordered(from.p_filesz)};
  }
  Elf64_Sym widened(const auto& from) const
    requires requires { from.st_name; }
  {
    return {ordered(from.st_name), from.st_info, from.st_other, ordered(from.st_shndx),
            ordered(from.st_value)};
  }
  Elf64_Dyn widened(const auto& from) const
    requires requires { from.d_tag; }
  {
    return {ordered(from.d_tag), {ordered(from.d_un.d_val)}};
  }
  Elf64_Rela widened(const auto& from) const
    requires requires { from.r_addend; }
  {
    return {ordered(from.r_offset), is_wide_ ? ordered(from.r_info) : ELF32_R_TYPE(ordered(from.r_info))};
  }
  uint16_t widened(uint16_t from) const { return ordered(from); }

  Bytes bytes_;
  bool is_wide_;
  bool is_big_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
};

// The library that each version of a symbol is asked of. These records are the same for 32 bits.
std::unordered_map<uint16_t, std::string_view> version_libraries(const Elf& elf, const Bytes& bytes) {
  const Elf64_Shdr table = elf.first_of(SHT_GNU_verneed);
  const Bytes needs{bytes.slice(table.sh_offset, table.sh_size)};
  std::unordered_map<uint16_t, std::string_view> libraries;
  for (uint64_t at = 0; at < needs.all.size();) {
    const auto need = needs.at<Elf64_Verneed>(at);
    const std::string_view library = elf.name(table, elf.ordered(need.vn_file));
    for (uint64_t i = 0, next = at + elf.ordered(need.vn_aux); i < elf.ordered(need.vn_cnt); ++i) {
      const auto version = needs.at<Elf64_Vernaux>(next);
      if (!libraries.emplace(elf.ordered(version.vna_other), library).second) break;
      next += elf.ordered(version.vna_next);
    }
    if (need.vn_next == 0) break;
    at += elf.ordered(need.vn_next);
  }
  return libraries;
}

void read_imports(const Elf& elf, const Bytes& bytes, Binary& binary) {
  constexpr uint16_t without_hidden_bit = 0x7fff;
  const auto libraries = version_libraries(elf, bytes);
  const auto versions = elf.entries<Elf64_Versym, Elf32_Versym>(elf.first_of(SHT_GNU_versym));
  const Elf64_Shdr table = elf.first_of(SHT_DYNSYM);
  const auto symbols = elf.symbols(table);
  for (size_t i = 1; i < symbols.size(); ++i) {
    const auto library = libraries.find(i < versions.size() ? versions[i] & without_hidden_bit : 0);
    // A variable that the loader copies into the program is defined there, with its library's version.
    if (library != libraries.end()) {
      binary.imports.push_back({elf.name(table, symbols[i].st_name), library->second});
    } else if (symbols[i].st_shndx == SHN_UNDEF && symbols[i].st_name != 0) {
      binary.imports.push_back({elf.name(table, symbols[i].st_name), {}});
    }
  }
}

std::string_view arch_of(const Elf& elf) {
  const auto* row = std::ranges::find_if(architectures, [&](const Architecture& each) {
    return each.elf_machine == elf.header().e_machine && (each.bits == 64) == elf.is_wide() &&
           each.is_big_endian == elf.is_big_endian();
  });
  return row == std::end(architectures) ? other_architecture : row->name;
}

void read_dynamic(const Elf& elf, Binary& binary) {
  const Elf64_Shdr dynamic = elf.first_of(SHT_DYNAMIC);
  for (const Elf64_Dyn& entry : elf.entries<Elf64_Dyn, Elf32_Dyn>(dynamic)) {
    if (entry.d_tag == DT_SONAME) binary.own_name = elf.name(dynamic, entry.d_un.d_val);
    if (entry.d_tag == DT_NEEDED) binary.needed.push_back(elf.name(dynamic, entry.d_un.d_val));
  }
}

// Where a flasher puts it, which differs from its address if start code copies it to memory.
uint64_t load_address_of(const Elf& elf, const Elf64_Shdr& section) {
  for (uint64_t i = 0; (section.sh_flags & SHF_ALLOC) != 0 && i < elf.header().e_phnum; ++i) {
    const Elf64_Phdr segment = elf.segment(i);
    if (segment.p_type == PT_LOAD && section.sh_offset - segment.p_offset < segment.p_filesz)
      return segment.p_paddr + section.sh_offset - segment.p_offset;
  }
  return section.sh_addr;
}

}  // namespace

Binary read_elf(const Bytes& bytes) {
  const Elf elf(bytes);
  Binary binary{Format::Elf, arch_of(elf), elf.header().e_type == ET_DYN};
  read_dynamic(elf, binary);
  const Elf64_Shdr table = elf.first_of(binary.is_shared ? SHT_DYNSYM : SHT_SYMTAB);
  for (const Elf64_Sym& symbol : elf.symbols(table)) {
    const int type = ELF64_ST_TYPE(symbol.st_info);
    if (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL) {
      (symbol.st_shndx == SHN_UNDEF ? binary.undefined : binary.defined)
          .push_back(elf.name(table, symbol.st_name));
    } else if (type == STT_FUNC || type == STT_OBJECT || type == STT_TLS) {
      binary.local.push_back(elf.name(table, symbol.st_name));
    }
  }
  read_imports(elf, bytes, binary);
  return binary;
}

std::vector<std::string_view> elf_needs_here(const Bytes& bytes) {
  const Elf elf(bytes);
  Binary binary;
  if (arch_of(elf) == "x86_64") read_dynamic(elf, binary);
  return binary.needed;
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
         .is_loaded = (section.sh_flags & SHF_ALLOC) != 0,
         .is_code = (section.sh_flags & SHF_EXECINSTR) != 0,
         .is_zeros = section.sh_type == SHT_NOBITS,
         .is_compressed = (section.sh_flags & SHF_COMPRESSED) != 0,
         .load_address = load_address_of(elf, section)});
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
  for (const Elf64_Sym& symbol : elf.symbols(table)) {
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
  const uint16_t machine = elf.header().e_machine;
  const uint64_t copy = machine == EM_AARCH64 ? R_AARCH64_COPY
                        : machine == EM_RISCV ? R_RISCV_COPY
                                              : R_X86_64_COPY;
  return std::ranges::any_of(elf.entries<Elf64_Rela, Elf32_Rela>(elf.first_of(SHT_RELA)),
                             [&](const Elf64_Rela& entry) {
                               return entry.r_offset == address && ELF64_R_TYPE(entry.r_info) == copy;
                             });
}

}  // namespace actions
