#include "actions/patch/patch.h"

#include <fmt/core.h>

#include "actions/helper.h"
#include "actions/kinds.h"
#include "actions/paths.h"

namespace actions {

engine::Action patch_action(engine::TreeSource tree, std::vector<engine::Input> patches) {
  const std::string original = base::join(trees_folder, "original");
  engine::Action action =
      helper_action({"tenon-patch", 2}, {original + "/", output_path("tree")}, {{original, std::move(tree)}});
  action.kind = kind("patch");
  action.inputs = std::move(patches);
  for (engine::Input& patch : action.inputs) {
    patch.path =
        fmt::format("{}/{}/{}", inputs_folder, &patch - action.inputs.data(), base::basename(patch.path));
    action.arguments.push_back(patch.path);
  }
  action.outputs = {{.name = "tree", .is_folder = true}};
  action.policy.shareable = false;
  return action;
}

}  // namespace actions
