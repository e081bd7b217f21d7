// The symbols of objects for link-time optimisation.
//
// LLVM's bitcode is a magic word and then blocks, each with a word that holds its kind and a word that holds
// its length. Two blocks hold one blob each: a table of symbols in plain little-endian words, and the strings
// that the table points into. gcc's kind is an ELF file with a section that lists the global symbols.
#include "actions/link/formats/formats.h"

namespace actions {
namespace {

// The blob follows 24 bits that define and start its record, and then its length in groups of 6 bits.
std::string_view blob_of(const Bytes& block) {
  const uint64_t bits = block.at<uint32_t>(0) | uint64_t{block.at<uint32_t>(4)} << 32U;
  uint64_t size = 0;
  unsigned at = 24;
  for (unsigned shift = 0; at < 60; shift += 5) {
    const uint64_t group = bits >> at & 63U;
    at += 6;
    size |= (group & 31U) << shift;
    if (group < 32) break;
  }
  return block.slice(at <= 32 ? 4 : 8, size);
}

}  // namespace

Binary read_llvm_bitcode(Bytes bytes) {
  constexpr uint32_t wrapper = 0x0b17c0de;
  constexpr uint32_t strings_block = 23;
  constexpr uint32_t symbols_block = 25;
  const bool is_apple = bytes.at<uint32_t>(0) == wrapper;
  if (is_apple) bytes = {bytes.slice(bytes.at<uint32_t>(8), bytes.at<uint32_t>(12))};
  Bytes strings;
  Bytes table;
  for (uint64_t at = 4; at + 8 < bytes.all.size();) {
    const uint32_t kind = bytes.at<uint32_t>(at) >> 2U & 0xffU;
    const Bytes block{bytes.slice(at + 8, uint64_t{4} * bytes.at<uint32_t>(at + 4))};
    if (kind == strings_block) strings = {blob_of(block)};
    if (kind == symbols_block) table = {blob_of(block)};
    at += 8 + block.all.size();
  }
  constexpr uint64_t symbols_range = 28;
  constexpr uint64_t symbol_size = 24;
  constexpr uint32_t undefined = 1U << 3U;
  constexpr uint32_t global = 1U << 10U;
  constexpr uint32_t internal = 1U << 11U;  // such as llvm.used
  Binary binary;
  for (uint64_t i = 0; i < table.at<uint32_t>(symbols_range + 4); ++i) {
    const Bytes symbol{table.slice(table.at<uint32_t>(symbols_range) + i * symbol_size, symbol_size)};
    const auto flags = symbol.at<uint32_t>(20);
    std::string_view name = strings.slice(symbol.at<uint32_t>(0), symbol.at<uint32_t>(4));
    if (is_apple && name.starts_with('_')) name.remove_prefix(1);
    if ((flags & internal) != 0) continue;
    ((flags & undefined) != 0 ? binary.undefined
     : (flags & global) != 0  ? binary.defined
                              : binary.local)
        .push_back(name);
  }
  return binary;
}

Binary read_gcc_bitcode(const Bytes& bytes) {
  constexpr uint8_t weakly_defined = 1;
  constexpr uint8_t common = 4;
  constexpr uint64_t numbers_size = 14;
  Binary binary;
  for (const BinarySection& section : elf_sections(bytes)) {
    const Bytes table{section.name.starts_with(".gnu.lto_.symtab") ? section.content : ""};
    for (uint64_t at = 0; at < table.all.size(); at += numbers_size) {
      const std::string_view name = table.text(at);
      at += name.size() + 1;
      at += table.text(at).size() + 1;  // the name of its group
      const auto kind = table.at<uint8_t>(at);
      (kind <= weakly_defined || kind == common ? binary.defined : binary.undefined).push_back(name);
    }
  }
  return binary;
}

}  // namespace actions
