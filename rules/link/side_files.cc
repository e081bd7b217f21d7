#include "rules/link/side_files.h"

#include <algorithm>

#include "actions/paths.h"
#include "project/outputs/output_names.h"

namespace rules {
namespace {

// The programs and plugins that share a folder with `main`. All of them count, so that no file's name depends
// on which programs were asked for.
Targets neighbours_of(const Target& main, const Context& context) {
  const std::string folder =
      main.program != nullptr && main.kind != Target::Kind::Tool ? folder_of(main) : "";
  Targets neighbours = context.targets.programs();
  std::erase_if(neighbours,
                [&](const Target* other) { return other == &main || folder_of(*other) != folder; });
  return neighbours;
}

std::string_view stem_of(std::string_view name) { return name.substr(0, name.rfind('.')); }

bool asks_for(const Native& native, const std::string& binary, const std::string& name) {
  return std::ranges::count(actions::side_file_names(values_of(native.link_flags), binary), name) > 0;
}

bool is_contested(const std::string& name, const Target& main, const std::string& binary,
                  const Context& context) {
  if (name == binary || std::ranges::count(project::output_subfolders, name) > 0) return true;
  // The flags of a profile or a library reach every binary. Only the binary that the file is named after
  // keeps the plain name.
  const bool is_named_after = stem_of(name) == binary || stem_of(name) == stem_of(binary);
  const bool is_inherited =
      !is_named_after && (main.program == nullptr || !asks_for(main.keys, binary, name));
  return std::ranges::any_of(neighbours_of(main, context), [&](const Target* other) {
    return is_inherited || name == file_of(*other) ||
           (!is_named_after && asks_for(other->keys, file_of(*other), name));
  });
}

}  // namespace

SideFiles::SideFiles(const Target& main, actions::LinkLine& line, std::string folder, const Context& context)
    : folder_(std::move(folder)),
      files_(actions::redirect_side_files(line, context.platform, [&](const std::string& name) {
        return is_contested(name, main, line.output, context) ? line.output + "." + name : name;
      })) {}

void SideFiles::add_output(engine::Action& link) const {
  if (link.outputs.empty()) return;  // a check keeps nothing
  for (const auto& [name, output] : files_.written) {
    link.outputs.push_back({.name = output, .publish = base::join(folder_, name)});
    // A linker leaves out a file that would have nothing to say.
    link.inputs.push_back({actions::output_path(output), engine::Literal{}});
  }
}

std::map<std::string, project::Copy> SideFiles::copies(engine::ActionId link, const Context& context) const {
  const std::vector<engine::Output>& outputs = context.engine().graph().action(link).outputs;
  std::map<std::string, project::Copy> copies;
  for (const auto& [name, output_name] : files_.copies) {
    const auto output = std::ranges::find(outputs, output_name, &engine::Output::name);
    const std::string path = base::join(folder_, name);
    if (output->publish != path)
      copies[path] = {engine::Produced{link, static_cast<uint32_t>(output - outputs.begin())}, false, name};
  }
  return copies;
}

}  // namespace rules
