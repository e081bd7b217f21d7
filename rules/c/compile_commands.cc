#include "rules/c/compile_commands.h"

#include <ranges>

#include "actions/modules/commands.h"
#include "actions/path_flags.h"
#include "actions/paths.h"
#include "base/json.h"
#include "project/outputs/output_base.h"
#include "rules/c/precompiled.h"

namespace rules {
namespace {

// Up to the name of the source.
base::JsonArray command_for(const Unit& unit, const FlagSet& set, const SourceInfo& info,
                            const Context& context) {
  base::TextMap<std::string> on_disk;
  for (const RootedPath& folder : info.include_path)
    on_disk[actions::as_argument(folder.path())] = folder.disk();
  actions::Words flags = set.forwarding.headers.empty() ? set.flags : set.forwarding.editor_flags;
  const std::vector<actions::FlagPath> paths = actions::paths_in_flags(flags, actions::FlagsOf::Compile);
  for (const actions::FlagPath& path : paths | std::views::reverse) {
    const auto moved = on_disk.find(path.in(flags));
    if (path.is_folder() && moved != on_disk.end())
      flags[path.word].replace(path.start, path.size, moved->second);
  }

  base::JsonArray command;
  command.text(context.toolchain.compiler(unit.dialect.is_cxx).ide_name);
  if (const Text* header = header_before(info.target, unit))
    command.text("-include").text(info.files.parse(*header).disk());
  for (const std::string& flag : flags)
    command.text(project::with_real_out(context.engine().folders(), flag));
  return command.text("-c");
}

}  // namespace

std::string compile_commands_for(const Units& planned, const SourceInfo& info, const Context& context) {
  std::string entries;
  base::JsonObject start;
  start.text("directory", context.engine().root());
  std::vector<std::optional<base::JsonArray>> commands(planned.flag_sets.size());
  for (const Unit& unit : planned.units) {
    std::optional<base::JsonArray>& command = commands[unit.flag_set];
    if (!command) command = command_for(unit, planned.flag_sets[unit.flag_set], info, context);
    const std::string file = unit.source.disk();
    entries.append(",\n").append(base::JsonObject(start)
                                     .array("arguments", base::JsonArray(*command).text(file))
                                     .text("file", file)
                                     .str());
  }
  return entries;
}

std::string standard_module_commands(const actions::Words& flags, const Context& context) {
  std::string entries;
  for (const char* module : {"std", "std.compat"}) {
    const std::string file = context.engine().folders().on_disk(actions::bundled_standard_module(module));
    base::JsonArray command;
    command.text(context.toolchain.compiler(true).ide_name);
    for (const std::string& flag : flags)
      command.text(project::with_real_out(context.engine().folders(), flag));
    entries.append(",\n").append(base::JsonObject()
                                     .text("directory", context.engine().root())
                                     .array("arguments", command.text("-c").text(file))
                                     .text("file", file)
                                     .str());
  }
  return entries;
}

}  // namespace rules
