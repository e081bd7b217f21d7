#include "actions/unpack/unpack.h"

#include "actions/helper.h"
#include "actions/kinds.h"
#include "actions/paths.h"

namespace actions {

engine::Action unpack_action(engine::Input::Content archive) {
  const std::string input = base::join(inputs_folder, "archive");
  engine::Action action = helper_action({.name = "tenon-unpack", .version = 2, .needs_libraries = true},
                                        {input, output_path("tree")});
  action.kind = kind("unpack");
  action.inputs = {{input, std::move(archive)}};
  action.outputs = {{.name = "tree", .is_folder = true}};
  // It reads its one input and nothing else, and would otherwise be stopped for every file that it writes.
  action.policy.reads_no_view = true;
  action.policy.shareable = false;
  return action;
}

}  // namespace actions
