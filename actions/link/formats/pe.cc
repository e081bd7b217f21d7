#include "actions/link/formats/formats.h"
#include "base/text.h"

namespace actions {
namespace {

std::string_view coff_arch(uint16_t machine) {
  return machine == 0x8664 ? "x86_64" : machine == 0xaa64 ? "aarch64" : machine == 0x14c ? "32-bit" : "";
}

}  // namespace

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

}  // namespace actions
