#include "actions/archive/archive.h"

#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/response_file.h"

namespace actions {

engine::Action archive_action(Toolchain& toolchain, const std::string& path,
                              std::vector<engine::Input> objects, bool with_index,
                              std::shared_ptr<const engine::ViewSpec> view) {
  const std::string name(base::basename(path));
  engine::Action action{.kind = kind("archive"),
                        .arguments = toolchain.archiver(),
                        .environment = toolchain.environment(),
                        .inputs = std::move(objects),
                        .view = std::move(view),
                        .outputs = {{name}}};
  action.policy.remote_execution = engine::RemoteExecution::WithoutHostFiles;
  action.arguments.insert(action.arguments.end(), {with_index ? "qcsD" : "qcSD", output_path(name)});
  Words members;
  members.reserve(action.inputs.size());
  for (const engine::Input& object : action.inputs) members.push_back(object.path);
  add_arguments(action, members, path + ".rsp");
  return action;
}

std::vector<engine::Input> with_distinct_names(std::vector<engine::Input> members) {
  base::TextMap<size_t> seen;
  for (engine::Input& member : members) {
    if (const size_t count = ++seen[std::string(base::basename(member.path))]; count > 1)
      member.path += "." + std::to_string(count);
  }
  return members;
}

engine::Action merge_action(Toolchain& toolchain, const std::string& name,
                            const std::vector<engine::Input::Content>& archives) {
  engine::ViewSpec view = toolchain.mounts(false, {});
  view.push_back({std::string(inputs_folder), engine::InputFolder{}});
  engine::Action action{.kind = kind("archive"),
                        .label = name,
                        .arguments = toolchain.archiver(),
                        .environment = toolchain.environment(),
                        .input = base::join(inputs_folder, "script"),
                        .view = std::make_shared<const engine::ViewSpec>(std::move(view)),
                        .outputs = {{"merged.a"}}};
  // Only a script takes members from one archive into another, and it knows no quotes: hence plain names.
  // LLVM's leaves dates out unasked, and takes no other letter with this one.
  const bool is_llvm = toolchain.is_bundled() || base::contains(action.arguments.front(), "llvm");
  action.arguments.emplace_back(is_llvm ? "-M" : "-DM");
  std::string script = "CREATE " + output_path("merged.a") + "\n";
  for (const engine::Input::Content& archive : archives) {
    action.inputs.push_back(
        {base::join(inputs_folder, "part" + std::to_string(action.inputs.size()) + ".a"), archive});
    script += "ADDLIB " + action.inputs.back().path + "\n";
  }
  action.inputs.push_back({action.input, engine::Literal{script + "SAVE\nEND\n"}});
  return action;
}

}  // namespace actions
