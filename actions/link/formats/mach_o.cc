#include <algorithm>

#include "actions/link/formats/formats.h"

namespace actions {
namespace {

// Each starts with its kind and its size.
std::vector<Bytes> load_commands(const Bytes& bytes) {
  std::vector<Bytes> commands;
  for (Bytes rest{bytes.slice(32, bytes.at<uint32_t>(20))}; !rest.all.empty();) {
    commands.push_back({rest.slice(0, std::max(rest.at<uint32_t>(4), 8U))});
    rest.all.remove_prefix(commands.back().all.size());
  }
  return commands;
}

void read_symbols(const Bytes& bytes, const Bytes& command, Binary& binary) {
  constexpr uint32_t object = 1;
  const bool is_linked = bytes.at<uint32_t>(12) != object;
  for (uint64_t i = 0; i < command.at<uint32_t>(12); ++i) {
    const Bytes symbol{bytes.slice(command.at<uint32_t>(8) + i * 16, 16)};
    const auto type = symbol.at<uint8_t>(4);
    if ((type & 0xe0) != 0) continue;
    std::string_view name = bytes.text(uint64_t{command.at<uint32_t>(16)} + symbol.at<uint32_t>(0));
    if ((type & 1) == 0) {
      if (name.starts_with('_')) binary.local.push_back(name.substr(1));
      continue;
    }
    const bool is_defined = (type & 0xe) != 0;
    if (name.starts_with('_')) {
      name.remove_prefix(1);
      (is_defined ? binary.defined : binary.undefined).push_back(name);
    }
    // Libraries count from 1. The highest numbers stand for the program, and for any library.
    const size_t library = symbol.at<uint8_t>(7) - size_t{1};
    if (is_linked && !is_defined)
      binary.imports.push_back({name, library < binary.needed.size() ? binary.needed[library] : ""});
  }
}

}  // namespace

Binary read_mach_o(const Bytes& bytes) {
  constexpr uint32_t symbol_table = 0x2;
  constexpr uint32_t own_name = 0xd;
  // Plainly, weakly, to export it again, lazily, and upward.
  constexpr uint32_t loads[] = {0xc, 0x80000018, 0x8000001f, 0x20, 0x80000023};
  constexpr uint32_t dylib = 6;
  Binary binary{Format::MachO, bytes.at<uint32_t>(4) == 0x1000007 ? "x86_64" : "aarch64",
                bytes.at<uint32_t>(12) == dylib};
  std::optional<Bytes> symbols;
  for (const Bytes& command : load_commands(bytes)) {
    const auto kind = command.at<uint32_t>(0);
    if (kind == symbol_table) symbols = command;
    if (kind == own_name) binary.own_name = command.text(command.at<uint32_t>(8));
    if (std::ranges::count(loads, kind) > 0) binary.needed.push_back(command.text(command.at<uint32_t>(8)));
  }
  if (symbols) read_symbols(bytes, *symbols, binary);
  return binary;
}

std::vector<BinarySection> mach_o_sections(const Bytes& bytes) {
  constexpr uint32_t segment = 0x19;
  constexpr uint32_t has_instructions = 0x80000400;
  std::vector<BinarySection> sections;
  for (const Bytes& command : load_commands(bytes)) {
    for (uint64_t i = 0; command.at<uint32_t>(0) == segment && i < command.at<uint32_t>(64); ++i) {
      const Bytes entry{command.slice(72 + 80 * i, 80)};
      sections.push_back({.name = entry.text(0).substr(0, 16),
                          .address = entry.at<uint64_t>(32),
                          .size = entry.at<uint64_t>(40),
                          .alignment = uint64_t{1} << std::min(entry.at<uint32_t>(52), 63U),
                          .is_code = (entry.at<uint32_t>(64) & has_instructions) != 0,
                          .is_zeros = entry.at<uint32_t>(48) == 0});
    }
  }
  return sections;
}

}  // namespace actions
