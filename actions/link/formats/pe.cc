#include <charconv>

#include "actions/link/formats/formats.h"
#include "base/text.h"

namespace actions {
namespace {

std::string_view coff_arch(uint16_t machine) {
  return machine == 0x8664 ? "x86_64" : machine == 0xaa64 ? "aarch64" : machine == 0x14c ? "x86" : "";
}

constexpr uint64_t symbol_size = 18;
constexpr uint32_t holds_code = 0x20;

// Where an image has the header that an object starts with.
uint64_t image_header(const Bytes& bytes) { return bytes.at<uint32_t>(0x3c) + uint64_t{4}; }

std::vector<BinarySection> read_sections(const Bytes& bytes, uint64_t header) {
  const uint64_t names = bytes.at<uint32_t>(header + 8) + symbol_size * bytes.at<uint32_t>(header + 12);
  const uint64_t first = header + 20 + bytes.at<uint16_t>(header + 16);
  std::vector<BinarySection> sections;
  for (uint64_t i = 0; i < bytes.at<uint16_t>(header + 2); ++i) {
    const Bytes entry{bytes.slice(first + 40 * i, 40)};
    BinarySection section{.name = entry.text(0).substr(0, 8), .size = entry.at<uint32_t>(16)};
    if (uint64_t offset = 0;
        section.name.starts_with('/') &&
        std::from_chars(section.name.begin() + 1, section.name.end(), offset).ec == std::errc())
      section.name = bytes.text(names + offset);
    if (header != 0) {
      section.content = bytes.slice(entry.at<uint32_t>(20), section.size);
      section.size = entry.at<uint32_t>(8);
      section.address = entry.at<uint32_t>(12);
      section.is_code = (entry.at<uint32_t>(36) & holds_code) != 0;
      section.is_zeros = section.content.empty();
    }
    sections.push_back(section);
  }
  return sections;
}

Binary read_image(const Bytes& bytes) {
  const uint64_t header = image_header(bytes);
  Binary binary{Format::Pe, coff_arch(bytes.at<uint16_t>(header)), true};
  constexpr uint16_t wide = 0x20b;
  if (bytes.at<uint16_t>(header + 20) != wide) return binary;
  const std::vector<BinarySection> sections = pe_sections(bytes);
  const auto from = [&](uint64_t address) {
    for (const BinarySection& section : sections) {
      if (address - section.address < section.content.size())
        return Bytes{section.content.substr(address - section.address)};
    }
    throw base::Malformed();
  };
  const auto add_library = [&](uint32_t name, uint32_t symbols) {
    const std::string_view library = binary.needed.emplace_back(from(name).text(0));
    const Bytes table = from(symbols);
    for (uint64_t at = 0; const auto entry = table.at<uint64_t>(at); at += 8) {
      // Libraries could share a table.
      if (binary.imports.size() > bytes.all.size() / 8) throw base::Malformed();
      const bool by_number = entry >> 63U != 0;
      binary.imports.push_back({by_number ? "" : from(entry).text(2), library});
    }
  };
  const auto directory = [&](uint64_t index) {
    const uint64_t count = header + 20 + 108;
    return index < bytes.at<uint32_t>(count) ? bytes.at<uint32_t>(count + 4 + 8 * index) : 0;
  };
  if (const uint32_t imports = directory(1)) {
    const Bytes table = from(imports);
    // Some linkers write only the second of a library's two equal tables.
    for (uint64_t at = 0; table.at<uint32_t>(at + 12) != 0; at += 20)
      add_library(table.at<uint32_t>(at + 12),
                  table.at<uint32_t>(table.at<uint32_t>(at) != 0 ? at : at + 16));
  }
  if (const uint32_t delayed = directory(13)) {
    const Bytes table = from(delayed);
    for (uint64_t at = 0; table.at<uint32_t>(at + 4) != 0; at += 32)
      add_library(table.at<uint32_t>(at + 4), table.at<uint32_t>(at + 16));
  }
  return binary;
}

}  // namespace

std::vector<BinarySection> pe_sections(const Bytes& bytes) {
  return read_sections(bytes, image_header(bytes));
}

std::vector<BinarySection> coff_sections(const Bytes& bytes) {
  if (coff_arch(bytes.at<uint16_t>(0)).empty()) throw base::Malformed();
  return read_sections(bytes, 0);
}

std::optional<Binary> read_coff(const Bytes& bytes) {
  if (bytes.all.starts_with("MZ")) return read_image(bytes);
  // A member of an import library: a header and a symbol.
  if (bytes.at<uint32_t>(0) == 0xffff0000 && bytes.at<uint16_t>(4) == 0) {
    return Binary{
        .format = Format::Pe, .arch = coff_arch(bytes.at<uint16_t>(6)), .defined = {bytes.text(20)}};
  }
  Binary binary{Format::Pe, coff_arch(bytes.at<uint16_t>(0))};
  if (binary.arch.empty()) return std::nullopt;
  constexpr uint8_t external = 2;
  constexpr uint16_t function = 0x20;
  const uint64_t first = bytes.at<uint32_t>(8);
  const uint64_t names = first + symbol_size * bytes.at<uint32_t>(12);
  for (uint64_t at = first; at < names; at += symbol_size * (1 + bytes.at<uint8_t>(at + 17))) {
    const bool is_external = bytes.at<uint8_t>(at + 16) == external;
    if (!is_external && bytes.at<uint16_t>(at + 14) != function) continue;
    const std::string_view name = bytes.at<uint32_t>(at) == 0 ? bytes.text(names + bytes.at<uint32_t>(at + 4))
                                                              : bytes.text(at).substr(0, 8);
    (!is_external                       ? binary.local
     : bytes.at<uint16_t>(at + 12) == 0 ? binary.undefined
                                        : binary.defined)
        .push_back(name);
    binary.is_msvc |= name.starts_with('?') || name == "__security_cookie" || name == "__chkstk";
  }
  binary.is_msvc |= base::contains(bytes.all, "/DEFAULTLIB:");
  return binary;
}

}  // namespace actions
