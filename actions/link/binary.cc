#include "actions/link/binary.h"

#include <elf.h>

#include <charconv>

#include "base/bytes.h"
#include "base/text.h"

namespace actions {
namespace {

// Throws base::Malformed past the end. Every format here is little-endian, as this machine is.
struct Bytes {
  std::string_view all;

  std::string_view slice(uint64_t offset, uint64_t size) const {
    if (offset > all.size() || size > all.size() - offset) throw base::Malformed();
    return all.substr(offset, size);
  }
  template <class Value>
  Value at(uint64_t offset) const {
    Value value{};
    slice(offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  std::string_view text(uint64_t offset) const {
    slice(offset, 1);
    return all.substr(offset, all.find('\0', offset) - offset);
  }
};

Binary read_elf(const Bytes& bytes) {
  const auto header = bytes.at<Elf64_Ehdr>(0);
  const bool wide = header.e_ident[EI_CLASS] == ELFCLASS64;
  Binary binary{Format::Elf,
                !wide                            ? "32-bit"
                : header.e_machine == EM_X86_64  ? "x86_64"
                : header.e_machine == EM_AARCH64 ? "aarch64"
                                                 : "another processor's",
                header.e_type == ET_DYN};
  const auto section = [&](uint64_t index) {
    return bytes.at<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (uint64_t i = 0; wide && i < header.e_shnum; ++i) {
    const Elf64_Shdr table = section(i);
    if (table.sh_type != SHT_DYNAMIC && table.sh_type != (binary.is_shared ? SHT_DYNSYM : SHT_SYMTAB))
      continue;
    const uint64_t names = section(table.sh_link).sh_offset;
    for (uint64_t at = 0; table.sh_type == SHT_DYNAMIC && at < table.sh_size; at += sizeof(Elf64_Dyn)) {
      const auto entry = bytes.at<Elf64_Dyn>(table.sh_offset + at);
      if (entry.d_tag == DT_SONAME) binary.own_name = bytes.text(names + entry.d_un.d_val);
    }
    for (uint64_t at = 0; table.sh_type != SHT_DYNAMIC && at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = bytes.at<Elf64_Sym>(table.sh_offset + at);
      if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
      (symbol.st_shndx == SHN_UNDEF ? binary.undefined : binary.defined)
          .push_back(bytes.text(names + symbol.st_name));
    }
  }
  return binary;
}

std::string_view coff_arch(uint16_t machine) {
  return machine == 0x8664 ? "x86_64" : machine == 0xaa64 ? "aarch64" : machine == 0x14c ? "32-bit" : "";
}

std::optional<Binary> read_coff(const Bytes& bytes) {
  if (bytes.all.starts_with("MZ"))
    return Binary{Format::Pe, coff_arch(bytes.at<uint16_t>(bytes.at<uint32_t>(0x3c) + uint64_t{4})), true};
  // A member of an import library: a header and a symbol.
  if (bytes.at<uint32_t>(0) == 0xffff0000 && bytes.at<uint16_t>(4) == 0) {
    return Binary{
        .format = Format::Pe, .arch = coff_arch(bytes.at<uint16_t>(6)), .defined = {bytes.text(20)}};
  }
  Binary binary{Format::Pe, coff_arch(bytes.at<uint16_t>(0))};
  if (binary.arch.empty()) return std::nullopt;
  constexpr uint64_t symbol_size = 18;
  constexpr uint8_t external = 2;
  const uint64_t first = bytes.at<uint32_t>(8);
  const uint64_t names = first + symbol_size * bytes.at<uint32_t>(12);
  for (uint64_t at = first; at < names; at += symbol_size * (1 + bytes.at<uint8_t>(at + 17))) {
    if (bytes.at<uint8_t>(at + 16) != external) continue;
    const std::string_view name = bytes.at<uint32_t>(at) == 0 ? bytes.text(names + bytes.at<uint32_t>(at + 4))
                                                              : bytes.text(at).substr(0, 8);
    (bytes.at<uint16_t>(at + 12) == 0 ? binary.undefined : binary.defined).push_back(name);
    binary.is_msvc |= name.starts_with('?') || name == "__security_cookie" || name == "__chkstk";
  }
  binary.is_msvc |= base::contains(bytes.all, "/DEFAULTLIB:");
  return binary;
}

Binary read_mach_o(const Bytes& bytes) {
  constexpr uint32_t symbol_table = 0x2;
  constexpr uint32_t own_name = 0xd;
  constexpr uint32_t dylib = 6;
  Binary binary{Format::MachO, bytes.at<uint32_t>(4) == 0x1000007 ? "x86_64" : "aarch64",
                bytes.at<uint32_t>(12) == dylib};
  const uint64_t end = uint64_t{32} + bytes.at<uint32_t>(20);
  for (uint64_t at = 32; at < end; at += std::max(bytes.at<uint32_t>(at + 4), 8U)) {
    const auto command = bytes.at<uint32_t>(at);
    if (command == own_name) binary.own_name = bytes.text(at + bytes.at<uint32_t>(at + 8));
    for (uint64_t i = 0; command == symbol_table && i < bytes.at<uint32_t>(at + 12); ++i) {
      const uint64_t symbol = bytes.at<uint32_t>(at + 8) + i * 16;
      const auto type = bytes.at<uint8_t>(symbol + 4);
      const std::string_view name =
          bytes.text(uint64_t{bytes.at<uint32_t>(at + 16)} + bytes.at<uint32_t>(symbol));
      if ((type & 0xe1) == 1 && name.starts_with('_'))
        ((type & 0xe) == 0 ? binary.undefined : binary.defined).push_back(name.substr(1));
    }
  }
  return binary;
}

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

}  // namespace

std::string Binary::platform() const {
  constexpr const char* systems[] = {" Linux", " Windows", " macOS", " WASI"};
  return std::string(arch) + systems[static_cast<size_t>(format)];
}

std::optional<Binary> read_binary(std::string_view bytes) {
  try {
    if (bytes.starts_with(ELFMAG)) return read_elf({bytes});
    if (bytes.starts_with("\xcf\xfa\xed\xfe")) return read_mach_o({bytes});
    if (bytes.size() >= 8 && bytes.starts_with({"\0asm", 4})) return read_wasm({bytes});
    return read_coff({bytes});
  } catch (const base::Malformed&) {
    return std::nullopt;
  }
}

std::vector<Binary> read_binaries(std::string_view bytes, size_t most) {
  std::vector<Binary> binaries;
  const auto add = [&](std::string_view member) {
    if (std::optional<Binary> binary = read_binary(member)) binaries.push_back(std::move(*binary));
  };
  const auto number = [](std::string_view digits) {
    size_t value = 0;
    std::from_chars(digits.begin(), digits.end(), value);
    return value;
  };
  constexpr std::string_view magic = "!<arch>\n";
  constexpr size_t header_size = 60;
  if (!bytes.starts_with(magic)) {
    add(bytes);
    return binaries;
  }
  for (size_t at = magic.size(); at + header_size <= bytes.size() && binaries.size() < most;) {
    const std::string_view name = bytes.substr(at, 16);
    const std::string_view member = bytes.substr(at + header_size, number(bytes.substr(at + 48, 10)));
    at += header_size + member.size() + member.size() % 2;
    // The index and the table of names are "/" and "//". BSD puts a long name before the content.
    if (name.starts_with("/ ") || name.starts_with("//")) continue;
    add(member.substr(name.starts_with("#1/") ? std::min(number(name.substr(3)), member.size()) : 0));
  }
  return binaries;
}

}  // namespace actions
