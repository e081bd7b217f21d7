#include "actions/tidy/clang_tools.h"

#include <fmt/core.h>

#include <charconv>

#include "actions/toolchain/host_files.h"

namespace actions {
namespace {

unsigned number_at_start(std::string_view text) {
  unsigned number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

std::optional<ClangTool> clang_tool_named(const std::string& name, engine::Reads& reads) {
  const std::optional<std::string> path = find_program(name, reads);
  if (!path) return std::nullopt;
  constexpr std::string_view word = "version ";
  const std::string said = reads.output_of({*path, "--version"}).text;
  const size_t at = said.find(word);
  return ClangTool{*path, at == std::string::npos ? 0 : number_at_start(said.substr(at + word.size()))};
}

std::optional<ClangTool> newest_clang_tool(const std::string& name, engine::Reads& reads) {
  std::optional<ClangTool> newest = clang_tool_named(name, reads);
  for (const std::string& folder : base::split(reads.variable("PATH").value_or("/usr/bin:/bin"), ":")) {
    if (!folder.starts_with('/') || reads.type(folder) != base::FileType::Folder) continue;
    for (const base::FolderEntry& entry : reads.list(folder)) {
      if (!entry.name.starts_with(name + "-")) continue;
      const unsigned version = number_at_start(entry.name.substr(name.size() + 1));
      if (entry.name != fmt::format("{}-{}", name, version) || (newest && newest->version >= version))
        continue;
      if (const std::optional<std::string> path = find_program(entry.name, reads)) newest = {*path, version};
    }
  }
  return newest;
}

ClangTool find_clang_tidy(engine::Reads& reads) {
  const std::optional<std::string> chosen = reads.variable("CLANG_TIDY");
  if (auto found = chosen ? clang_tool_named(*chosen, reads) : newest_clang_tool("clang-tidy", reads))
    return *found;
  if (chosen) {
    throw base::Error("ENV0002", fmt::format("$CLANG_TIDY names '{}', which is no program", *chosen),
                      "set it to a name on PATH or to a path, without arguments, or unset it");
  }
  throw base::Error("ENV0002", "there is no 'clang-tidy' on PATH", how_to_install_clang_tool("clang-tidy"));
}

std::string how_to_install_clang_tool(const std::string& name) {
  return fmt::format("install version {} or later; on Debian 12, `apt install {}-19`",
                     oldest_clang_for_libcxx, name);
}

}  // namespace actions
