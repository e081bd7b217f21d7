// The LLVM that comes with the bundled zig. scripts/lib/toolchain.sh installs it, and reads the version here.
#pragma once

#include <string>
#include <string_view>

#include "actions/paths.h"

namespace actions {

inline constexpr std::string_view llvm_version = "20.1";
inline constexpr std::string_view llvm_major = llvm_version.substr(0, llvm_version.find('.'));

// "llvm-cov-20" for "llvm-cov".
inline std::string llvm_program(std::string_view name) {
  return std::string(name) + "-" + std::string(llvm_major);
}

// Where clang keeps its own headers and the sanitizers' libraries.
inline std::string clang_resource_folder() {
  return base::join(toolchain_folder, "lib/clang/" + std::string(llvm_major));
}

// It has the data behind `__builtin_cpu_supports`, which zig's own helpers lack. For x86-64 Linux.
inline std::string clang_builtins() {
  return base::join(clang_resource_folder(), "lib/linux/libclang_rt.builtins-x86_64.a");
}

}  // namespace actions
