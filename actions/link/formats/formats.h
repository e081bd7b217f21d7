// The readers of each format of binary, for binary.cc and the readers of maps. All throw base::Malformed.
#pragma once

#include "actions/link/binary.h"
#include "base/bytes.h"

namespace actions {

// Throws base::Malformed past the end. Numbers come in this machine's byte order.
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

// Of a linked file, or of an object but for COFF's.
std::optional<Format> format_of(std::string_view bytes);

struct BinarySection {
  std::string_view name;
  uint64_t address = 0;
  uint64_t size = 0;
  std::string_view content;  // empty if the file holds none
  uint64_t alignment = 1;    // only of Mach-O
  bool is_merged = false;
  bool is_loaded = true;
  bool is_code = false;
  bool is_zeros = false;  // it takes memory, and no room in the file
  bool is_compressed = false;
  uint64_t load_address = 0;  // only of ELF
};

std::vector<BinarySection> sections_of(const Bytes& binary, Format format);

struct ElfSymbol {
  std::string_view name;
  uint32_t section = 0;  // among elf_sections
  uint64_t address = 0;
  bool is_static = false;  // local in its object already
  bool has_type = false;
};

Binary read_elf(const Bytes& bytes);
std::vector<std::string_view> elf_needs_here(const Bytes& bytes);
std::vector<BinarySection> elf_sections(const Bytes& bytes);
// Those of the full symbol table that lie in a section.
std::vector<ElfSymbol> elf_symbols(const Bytes& bytes);
// Whether the loader copies a shared library's variable to that address.
bool elf_copies_to(const Bytes& bytes, uint64_t address);

std::optional<Binary> read_coff(const Bytes& bytes);
// Of an image: addresses count from its base, and sizes are those in memory.
std::vector<BinarySection> pe_sections(const Bytes& bytes);
// Of an object: only names and sizes.
std::vector<BinarySection> coff_sections(const Bytes& bytes);

// These two give only the symbols that the object defines.
Binary read_llvm_bitcode(Bytes bytes);
Binary read_gcc_bitcode(const Bytes& bytes);

Binary read_mach_o(const Bytes& bytes);
std::vector<BinarySection> mach_o_sections(const Bytes& bytes);

Binary read_wasm(const Bytes& bytes);
// Addresses are places in the file. A section's header and its name are no part of it.
std::vector<BinarySection> wasm_sections(const Bytes& bytes);

}  // namespace actions
