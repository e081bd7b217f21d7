#include "actions/helper.h"

#include <fmt/core.h>

#include "actions/paths.h"
#include "actions/toolchain/host_files.h"
#include "base/installation.h"

namespace actions {

engine::Action helper_action(const Helper& helper, const std::vector<std::string>& arguments,
                             engine::ViewSpec mounts) {
  const std::string program = base::join(helpers_folder, helper.name);
  const std::string source = base::join(base::libexec_folder(), helper.name);
  mounts.push_back({program, engine::SealedTree{base::real_path(source).value_or(source),
                                                fmt::format("{} {}", helper.name, helper.version)}});
  mounts.push_back({std::string(inputs_folder), engine::InputFolder{}});
  if (!helper.has_loader)
    base::append(mounts, helper.needs_libraries ? HostFiles::unkeyed_libraries() : HostFiles::loader());
  engine::Action action{.arguments = {program},
                        .view = std::make_shared<const engine::ViewSpec>(std::move(mounts))};
  base::append(action.arguments, arguments);
  return action;
}

}  // namespace actions
