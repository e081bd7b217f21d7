#include "actions/link/link.h"

#include "actions/kinds.h"
#include "actions/link/strip.h"
#include "actions/paths.h"
#include "actions/response_file.h"

namespace actions {
namespace {

// A linker holds its inputs and its output. An optimiser holds the code unpacked, at many times the size.
constexpr engine::MemoryGuess plain_link{.bytes = uint64_t{64} << 20, .per_input_byte = 3};
constexpr engine::MemoryGuess optimising_link{.bytes = uint64_t{256} << 20, .per_input_byte = 16};

}  // namespace

engine::MemoryGuess link_memory_guess(const LinkLine& line) {
  return line.optimises() ? optimising_link : plain_link;
}

engine::Action link_action(Toolchain& toolchain, const LinkLine& line, std::vector<engine::Input> inputs,
                           engine::ViewSpec mounts) {
  LinkCommand command = toolchain.link(line);
  base::append(mounts, toolchain.mounts(line.sees_host, line.host_folders));
  base::append(mounts, command.mounts);
  if (line.stripping != Stripping::None) mounts.push_back(strip_helper_mount());
  base::append(mounts, HostFiles::huge_page_settings());
  engine::Action action{.kind = kind("link"),
                        .arguments = std::move(command.program),
                        .environment = toolchain.environment(),
                        .inputs = std::move(inputs),
                        .view = std::make_shared<const engine::ViewSpec>(std::move(mounts)),
                        .outputs = {{.name = line.output, .executable = true}, {line.map()}}};
  if (!command.second_map.empty()) action.outputs.push_back({command.second_map});
  if (line.purpose != LinkLine::Purpose::Product) {
    action.kind = kind("check");
    action.outputs.clear();
    action.policy.may_fail = line.purpose == LinkLine::Purpose::BindingCheck;
  }
  if (!line.import_library.empty()) action.outputs.push_back({line.import_library});
  action.policy.is_compiler = true;
  action.policy.memory = link_memory_guess(line);
  action.policy.threads_option = std::move(command.threads_option);
  action.policy.remote_execution = engine::RemoteExecution::WithoutHostFiles;
  base::append(action.inputs, command.inputs);
  action.environment.insert(action.environment.end(),
                            {"PWD=/proc/self/cwd", "SOURCE_DATE_EPOCH=0", std::string(huge_page_heap)});
  add_arguments(action, command.arguments, base::join(line.scratch, "link.rsp"));
  if (!action.outputs.empty()) add_symbols_output(action, toolchain, line.stripping);
  return action;
}

}  // namespace actions
