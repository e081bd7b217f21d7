// Reads what objects, archives and shared libraries say of themselves. Any bytes may be given.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/toolchain/target.h"

namespace actions {

// Its texts lie in the bytes that were read.
struct Binary {
  Format format = Format::Elf;
  std::string_view arch;
  bool is_shared = false;
  bool is_msvc = false;
  std::string_view own_name;  // the soname or the install name
  // Global symbols, as C spells them.
  std::vector<std::string_view> defined;
  std::vector<std::string_view> undefined;

  // "aarch64 Linux".
  std::string platform() const;
};

std::optional<Binary> read_binary(std::string_view bytes);
// Those of an archive's members that can be read; of anything else, itself.
std::vector<Binary> read_binaries(std::string_view bytes, size_t most = SIZE_MAX);

}  // namespace actions
