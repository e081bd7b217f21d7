#include "actions/toolchain/link_line.h"

#include "actions/paths.h"

namespace actions {

Words library_candidates(std::string_view name, Words folders) {
  folders.insert(folders.end(), std::begin(system_library_folders), std::end(system_library_folders));
  const std::string stem = "lib" + std::string(name);
  const Words files =
      name.starts_with(':') ? Words{std::string(name.substr(1))} : Words{stem + ".so", stem + ".a"};
  Words paths;
  for (const std::string& folder : folders) {
    for (const std::string& file : files) paths.push_back(base::join(folder, file));
  }
  return paths;
}

Words elf_options(const LinkLine& line, LinkCommand& command) {
  // Tenon reads the symbols in messages, and demangles them itself.
  Words words{"-Map=" + output_path(line.map()), "--no-demangle"};

  if (line.finds_neighbours) words.emplace_back("-rpath=$ORIGIN:$ORIGIN/../lib");
  if (line.hosts_plugins) words.emplace_back("--export-dynamic");
  // A sanitizer's runtime is in the program. gcc's calls dlopen itself, and sees only the older kind of run
  // path.
  if (line.is_sanitized()) words.emplace_back("--disable-new-dtags");
  if (line.purpose == LinkLine::Purpose::PluginCheck) words.emplace_back("--allow-multiple-definition");
  if (!line.shared) return words;
  words.push_back("-soname=" + line.own_name);
  if (line.binds_own_symbols) words.emplace_back("-Bsymbolic");
  if (!line.allows_undefined && !line.is_sanitized()) words.emplace_back("--no-undefined");
  std::string table;
  for (const Export& entry : line.exports) {
    words.push_back("--undefined=" + entry.symbol);
    if (entry.name != entry.symbol) words.push_back("--defsym=" + entry.name + "=" + entry.symbol);
    table += "    \"" + entry.name + "\";\n";
  }
  if (!line.version_script.empty()) {
    words.push_back("--version-script=" + line.version_script);
  } else if (!table.empty()) {
    command.inputs.push_back({base::join(line.scratch, "exports"),
                              engine::Literal{"{\n  global:\n" + table + "  local: *;\n};\n"}});
    words.push_back("--version-script=" + command.inputs.back().path);
  }
  return words;
}

}  // namespace actions
