// Reads what objects, archives and shared libraries say of themselves. Any bytes may be given.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/toolchain/platform.h"

namespace actions {

// Its texts lie in the bytes that were read.
struct Binary {
  struct Import {
    std::string_view name;     // as C spells it; empty if it is imported by number
    std::string_view library;  // one of `needed`, or empty if the file does not say
  };

  Format format = Format::Elf;
  std::string_view arch;
  bool is_shared = false;
  bool is_msvc = false;
  std::string_view own_name;  // the soname or the install name
  // Global symbols, as C spells them.
  std::vector<std::string_view> defined;
  std::vector<std::string_view> undefined;
  // What a linked file asks for at run time: shared libraries or WebAssembly modules, and their symbols.
  std::vector<std::string_view> needed;
  std::vector<Import> imports;

  // "aarch64 Linux".
  std::string platform() const;
};

struct Member {
  std::string_view name;
  std::string_view bytes;
};

std::optional<Binary> read_binary(std::string_view bytes);
// In order, without the index and the table of names. What is no archive has none.
std::vector<Member> read_members(std::string_view archive);
// Those of an archive's members that can be read; of anything else, itself.
std::vector<Binary> read_binaries(std::string_view bytes, size_t most = SIZE_MAX);
// Whether an object is for link-time optimisation: LLVM's bitcode, or gcc's kind.
bool is_bitcode(std::string_view object);

}  // namespace actions
