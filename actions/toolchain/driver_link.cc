#include "actions/toolchain/driver_link.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/compile/profile_flags.h"
#include "actions/link/strip.h"
#include "actions/paths.h"

namespace actions {
namespace {

Words elf_linker_options(const Platform& platform, const LinkLine& line, LinkCommand& command) {
  Words options = elf_options(line, command);
  // A linker script that does not place the note might get it before the table of vectors.
  if (!platform.is_bare_metal()) options.emplace_back("--build-id=sha1");
  for (const Export& entry : line.exports) options.push_back("--require-defined=" + entry.symbol);
  return options;
}

Words mingw_linker_options(const LinkLine& line, LinkCommand& command) {
  Words options{"-Map=" + output_path(line.map()), "--no-demangle", "--no-insert-timestamp"};
  // It stays empty, and keeps the import library in its place among the outputs.
  command.second_map = line.sections_map();
  command.inputs.push_back({output_path(command.second_map), engine::Literal{}});
  if (!line.import_library.empty()) options.push_back("--out-implib=" + output_path(line.import_library));
  if (line.hosts_plugins) options.emplace_back("--export-all-symbols");
  if (line.exports.empty()) return options;
  std::string table = "EXPORTS\n";
  for (const Export& entry : line.exports)
    table += entry.name + (entry.name == entry.symbol ? "" : "=" + entry.symbol) + "\n";
  command.inputs.push_back({base::join(line.scratch, "exports.def"), engine::Literal{table}});
  options.push_back(command.inputs.back().path);
  return options;
}

Words linker_options(const Platform& platform, const LinkLine& line, LinkCommand& command) {
  if (platform.format == Format::Pe) return mingw_linker_options(line, command);
  if (platform.format == Format::Elf) return elf_linker_options(platform, line, command);
  return {"-Map=" + output_path(line.map()), "--no-demangle"};
}

}  // namespace

LinkCommand driver_link_command(const Platform& platform, const Compiler& driver, const LinkLine& line) {
  LinkCommand command{driver.command, driver.flags};
  Words& words = command.arguments;
  words.insert(words.end(), {"-o", output_path(line.output)});
  for (const std::string& option : linker_options(platform, line, command))
    words.insert(words.end(), {"-Xlinker", option});
  if (linker_strips(platform, line.stripping)) words.emplace_back("-s");
  if (line.shared) words.emplace_back("-shared");
  // Nothing would put the compiler's own DLLs beside the binary.
  if (platform.format == Format::Pe && !driver.is_clang)
    words.insert(words.end(), {"-static-libgcc", "-static-libstdc++"});
  if (line.lto)
    words.insert(words.end(),
                 {"-flto", fmt::format("-O{}", line.optimisation), "-frandom-seed=" + line.output});
  // By default LLVM counts cores in /proc/cpuinfo, and complains that a step has none.
  if (driver.is_clang && platform.format == Format::Elf) {
    if (line.lto) words.emplace_back("-Wl,-plugin-opt=jobs=all");
    if (line.optimises()) command.threads_option = "-Wl,-plugin-opt=jobs=";
  }
  // gcc's plain -flto runs one process at a time.
  if (!driver.is_clang && std::ranges::count(line.flags, "-flto=auto") > 0) command.threads_option = "-flto=";
  base::append(words, instrumentation_flags(line.instrumentation, driver));
  base::append(words, line.objects);
  words.emplace_back("-Wl,--whole-archive");
  base::append(words, line.whole_archives);
  words.emplace_back("-Wl,--no-whole-archive");
  base::append(words, line.flags);
  const bool has_groups = platform.format != Format::Wasm;
  if (has_groups) words.emplace_back("-Wl,--start-group");
  base::append(words, line.archives);
  // A run path serves only what the binary itself names, and one of these may need another.
  const bool has_run_path = platform.format == Format::Elf && !line.dylibs.empty();
  if (has_run_path) words.emplace_back("-Wl,--push-state,--no-as-needed");
  base::append(words, line.dylibs);
  if (has_run_path) words.emplace_back("-Wl,--pop-state");
  base::append(words, line.late_archives);
  base::append(words, line.library_flags);
  if (has_groups) words.emplace_back("-Wl,--end-group");
  return command;
}

}  // namespace actions
