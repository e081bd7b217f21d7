#include "rules/compile_commands.h"

#include <unistd.h>

#include <ranges>

#include "actions/path_flags.h"
#include "actions/paths.h"
#include "base/json.h"
#include "rules/precompiled.h"
#include "rules/workspace.h"

namespace rules {
namespace {

// An entry up to the name of its source.
std::string start_of_entry(const Component& component, const Unit& unit, const Context& context) {
  base::TextMap<std::string> on_disk;
  for (const Place& folder : component.include_path)
    on_disk[actions::as_argument(folder.path())] = folder.disk();
  std::string text = "{\"directory\":" + base::json_string(context.engine().root()) + ",\"arguments\":[" +
                     base::json_string(context.toolchain.compiler(unit.language->is_cxx).ide_name);
  if (const Text* header = header_before(component, unit))
    text += R"(,"-include",)" + base::json_string(component.files->parse(*header).disk());
  const auto forwarding = component.forwarding.find(unit.flags);
  actions::Words flags = forwarding == component.forwarding.end() ? component.flag_sets[unit.flags]
                                                                  : forwarding->second.editor_flags;
  const std::vector<actions::FlagPath> paths = actions::paths_in_flags(flags, actions::FlagsOf::Compile);
  for (const actions::FlagPath& path : paths | std::views::reverse) {
    const auto moved = on_disk.find(path.in(flags));
    if (path.is_folder() && moved != on_disk.end())
      flags[path.word].replace(path.start, path.size, moved->second);
  }
  for (const std::string& flag : flags)
    text += "," + base::json_string(with_real_out(context.engine().folders(), flag));
  return text + ",\"-c\",";
}

}  // namespace

void write_compile_commands(const std::vector<const Component*>& components, const Context& context) {
  std::string text = "[";
  for (const Component* component : components) {
    std::vector<std::string> starts(component->flag_sets.size());
    for (const Unit& unit : component->units) {
      if (unit.language->family != actions::Family::C) continue;
      std::string& start = starts[unit.flags];
      if (start.empty()) start = start_of_entry(*component, unit, context);
      const std::string file = base::json_string(unit.source.disk());
      text.append(text.size() > 1 ? ",\n" : "\n")
          .append(start)
          .append(file)
          .append("],\"file\":")
          .append(file)
          .append("}");
    }
  }
  text += "\n]\n";

  context.engine().publisher().text(base::join(actions::out_folder, compile_commands_name), text);
}

std::optional<base::Diagnostic> link_compile_commands(engine::Engine& engine) {
  const std::string link = base::join(engine.root(), compile_commands_name);
  if (base::type_of(link) == base::FileType::Absent || has_own_compile_commands(engine.root())) {
    try {
      engine.publisher().link(std::string(compile_commands_name), compile_commands_target(engine.folders()));
    } catch (const base::Error&) {
      if (access(engine.root().c_str(), W_OK) == 0) throw;
    }
    return std::nullopt;
  }
  engine.reads().stamp(link);
  return base::Diagnostic{.code = "ENV0005",
                          .message = "compile_commands.json is not Tenon's, and was left alone",
                          .help = "remove it, and editors will see this build's commands",
                          .severity = base::Severity::Note};
}

}  // namespace rules
