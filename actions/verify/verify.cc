#include "actions/verify/verify.h"

#include "actions/helper.h"
#include "actions/kinds.h"
#include "actions/paths.h"

namespace actions {

engine::Action verify_action(engine::Input::Content file, const base::Digest& expected) {
  const std::string input = base::join(inputs_folder, "file");
  engine::Action action = helper_action({"tenon-verify", 1}, {input, expected.hex(), output_path("file")});
  action.kind = kind("verify");
  action.inputs = {{input, std::move(file)}};
  action.outputs = {{"file"}};
  action.policy.shareable = false;
  return action;
}

}  // namespace actions
