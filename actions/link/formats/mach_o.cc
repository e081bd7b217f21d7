#include "actions/link/formats/formats.h"

namespace actions {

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

}  // namespace actions
