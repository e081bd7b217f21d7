// A folder in which a test writes a header, binds it with the real tenon-bind, and runs programs on the
// module. As in a build, all paths are relative and the C library's headers are the toolchain's.

#pragma once

#include <string>
#include <string_view>

#include "support/files.h"
#include "support/machine.h"
#include "support/process.h"

namespace tenon::test {

inline constexpr const char* linux_x86 = "x86_64-unknown-linux-gnu";
inline constexpr const char* linux_arm = "aarch64-unknown-linux-gnu";
inline constexpr const char* windows = "x86_64-unknown-windows-gnu";
inline constexpr const char* macos = "aarch64-apple-macosx13.0.0";
inline constexpr const char* wasi = "wasm32-unknown-wasi";

inline constexpr const char* all_targets[] = {linux_x86, linux_arm, windows, macos, wasi};
inline constexpr const char* all_languages[] = {"lyric", "d", "pascal", "xtlang", "tape", "python"};

struct Bind {
  std::string lang = "lyric";
  std::string target = linux_x86;
  std::string header = "api.h";
  std::string module = "api";
  std::string library = "api";
  Words options;
  Words flags;
};

class Workspace {
 public:
  Workspace();
  explicit Workspace(std::string_view api_header);

  [[nodiscard]] const Path& path() const { return folder_.path(); }
  void write(const Path& file, std::string_view text) const;
  [[nodiscard]] std::string read(const Path& file) const;

  // Writes the module under its own name, and `symbols.txt`.
  Result try_bind(const Bind& bind) const;
  // Returns the module.
  std::string bind(const Bind& bind) const;

  // These return what the command or program printed, and throw unless all went well.
  std::string run(Words words) const;
  std::string clang(const std::string& target, const Words& words) const;
  std::string run_c(std::string_view program) const;
  std::string run_python(std::string_view program) const;
  std::string run_pascal(std::string_view program) const;
  // Without D's runtime. `words` name the module and what to link.
  std::string run_d(std::string_view program, const Words& words = {"api.d"}) const;

  // Makes libapi.so.
  void build_library(std::string_view source) const;

 private:
  TempFolder folder_;
};

const Path& bind_program();
std::string bind_testdata(const Path& file);

// The module's line on why `label` is left out, or nothing.
std::string left_out(std::string_view module, std::string_view label);
// What stands between the first `before` and the next `after`, or nothing.
std::string between(std::string_view text, std::string_view before, std::string_view after);

}  // namespace tenon::test
