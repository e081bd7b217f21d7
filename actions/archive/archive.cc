#include "actions/archive/archive.h"

#include "actions/paths.h"
#include "actions/response_file.h"

namespace actions {

engine::Action archive_action(Toolchain& toolchain, const std::string& path,
                              std::vector<engine::Input> objects, bool with_index,
                              std::shared_ptr<const engine::ViewSpec> view) {
  const std::string name(base::basename(path));
  engine::Action action{.kind = "archive",
                        .arguments = toolchain.archiver(),
                        .environment = toolchain.environment(),
                        .inputs = std::move(objects),
                        .view = std::move(view),
                        .outputs = {{name}}};
  // `q` keeps two members of one name, as a/x.c and b/x.c give.
  action.arguments.insert(action.arguments.end(), {with_index ? "qcsD" : "qcSD", output_path(name)});
  Words members;
  members.reserve(action.inputs.size());
  for (const engine::Input& object : action.inputs) members.push_back(object.path);
  add_arguments(action, members, path + ".rsp");
  return action;
}

}  // namespace actions
