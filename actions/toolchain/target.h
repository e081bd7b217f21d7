// The systems that a manifest can name. A new one is a row.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace actions {

struct Target {
  std::string_view triple;
  std::string_view arch;
  std::string_view os;

  bool is_unix() const { return os == "linux" || os == "macos"; }
  // The manifest's layers that hold for it, in the order that they add up.
  std::vector<std::string> layers() const;
};

inline constexpr Target targets[] = {
    {"x86_64-linux-gnu", "x86_64", "linux"},     {"aarch64-linux-gnu", "aarch64", "linux"},
    {"x86_64-linux-musl", "x86_64", "linux"},    {"aarch64-linux-musl", "aarch64", "linux"},
    {"x86_64-windows-gnu", "x86_64", "windows"}, {"x86_64-macos", "x86_64", "macos"},
    {"aarch64-macos", "aarch64", "macos"},       {"wasm32-wasi", "wasm32", "wasi"},
};

inline constexpr const Target& host_target = targets[0];

inline std::vector<std::string> Target::layers() const {
  std::vector<std::string> names{std::string(os), std::string(arch), std::string(triple)};
  if (is_unix()) names.insert(names.begin(), "unix");
  return names;
}

}  // namespace actions
