#include "actions/link/link.h"

#include "actions/paths.h"
#include "actions/response_file.h"

namespace actions {

engine::Action link_action(Toolchain& toolchain, const std::string& name, LinkInputs inputs,
                           engine::ViewSpec mounts, const std::string& response_file) {
  LinkLine line{.output = output_path(name),
                .map = output_path(name + ".map"),
                .libraries = std::move(inputs.libraries),
                .flags = std::move(inputs.flags),
                .has_cxx = inputs.has_cxx,
                .sees_host = inputs.sees_host};
  for (const engine::Input& object : inputs.objects) line.objects.push_back(object.path);
  for (const engine::Input& archive : inputs.whole_archives) line.whole_archives.push_back(archive.path);
  LinkCommand command = toolchain.link(line);
  base::append(mounts, toolchain.mounts(inputs.sees_host));
  base::append(mounts, command.mounts);

  engine::Action action{.kind = "link",
                        .arguments = std::move(command.program),
                        .environment = toolchain.environment(),
                        .inputs = std::move(inputs.objects),
                        .view = std::make_shared<const engine::ViewSpec>(std::move(mounts)),
                        .outputs = {{.name = name, .executable = true}, {name + ".map"}}};
  base::append(action.inputs, inputs.whole_archives);
  action.environment.insert(action.environment.end(), {"PWD=/proc/self/cwd", "SOURCE_DATE_EPOCH=0"});
  add_arguments(action, command.arguments, response_file);
  return action;
}

}  // namespace actions
