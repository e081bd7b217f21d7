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
  // The static functions and variables of an object.
  std::vector<std::string_view> local;
  // What a linked file asks for at run time: shared libraries or WebAssembly modules, and their symbols.
  std::vector<std::string_view> needed;
  std::vector<Import> imports;

  // "aarch64 Linux".
  std::string platform() const;
};

inline constexpr std::string_view other_architecture = "another processor's";

struct Member {
  std::string_view name;
  std::string_view bytes;
};

std::optional<Binary> read_binary(std::string_view bytes);
// The same for an object, which may be for link-time optimisation. A member of an import library is none.
std::optional<Binary> read_object(std::string_view bytes);
// Whether it starts as a program or a shared library does.
bool is_linked_file(std::string_view bytes);
// Whether two linked files differ in nothing that runs.
bool has_same_code(std::string_view one, std::string_view other);
// The shared libraries that it asks for, if it is a binary for this machine's processor.
std::vector<std::string_view> libraries_needed_here(std::string_view bytes);
// In order, without the index and the table of names. What is no archive has none.
std::vector<Member> read_members(std::string_view archive);
// Those of an archive's members that can be read; of anything else, itself.
std::vector<Binary> read_binaries(std::string_view bytes, size_t most = SIZE_MAX);
// Whether an object is for link-time optimisation: LLVM's bitcode, or gcc's kind.
bool is_bitcode(std::string_view object);

}  // namespace actions
