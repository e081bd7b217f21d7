#include "project/script/generate_commands.h"

#include <fmt/core.h>

#include "project/manifest/parse.h"
#include "project/trees.h"

namespace project {
namespace {

constexpr std::string_view program_start = "@bin/";

BuiltProgram generator_named(ConfiguredPackage& package, const Text& word) {
  const auto refuse = [&](const std::string& message, const std::string& help) {
    throw base::Error("PKG0002", message, help, word.span);
  };
  const size_t colon = word.value.find(':');
  if (!word.value.starts_with(program_start) || colon == std::string::npos) {
    refuse(fmt::format("'{}' is no program of a package under [build-dependencies]", word.value),
           "write \"@bin/PACKAGE:NAME\"; a program of this machine needs a build script");
  }
  const std::string name = word.value.substr(program_start.size(), colon - program_start.size());
  const Package* owner = find_among(package.package().build_dependencies, name);
  if (owner == nullptr) {
    refuse(fmt::format("'{}' is not among the [build-dependencies] of '{}'", name, package.package().name()),
           "name it there");
  }
  return name_program(package, *owner, {word.value.substr(colon + 1), word.span}, true, refuse);
}

// A script has `ctx.gen_dir` for this.
std::string with_folders(const std::string& word, ConfiguredPackage& package) {
  const size_t at = word.starts_with('-') ? word.find('@') : 0;
  if (at == std::string::npos) return word;
  const std::string_view tree = tree_named_by(std::string_view(word).substr(at));
  const auto root = package.files.roots().find(tree);
  if (tree.empty() || root == package.files.roots().end()) return word;
  package.script.trees.emplace(tree);
  return word.substr(0, at) + root->second->path + word.substr(at + 1 + tree.size());
}

}  // namespace

BuiltProgram name_program(ConfiguredPackage& user, const Package& owner, const Text& name, bool is_for_build,
                          const std::function<void(const std::string&, const std::string&)>& refuse) {
  Declarations& declared = user.script;
  if (owner.manifest.foreign && is_for_build && &owner != &user.package()) {
    // Only its configure step can tell whether it has one.
    const auto& program = declared.foreign_programs.emplace_back(
        std::make_shared<const Program>(ProgramKind::Bin, checked_name(name, "a program")));
    return declared.programs.emplace_back(program.get(), true, &owner);
  }
  std::vector<std::string> known;
  for (const Program& program : owner.manifest.programs) {
    if (program.kind != ProgramKind::Bin) continue;
    known.push_back(program.name.value);
    if (program.name.value != name.value) continue;
    const Native keys =
        add_up(owner.manifest, program.layers,
               layers_for(is_for_build ? actions::host_platform() : user.platform, owner.features));
    if (const Text* feature = missing_feature(keys, owner))
      refuse(fmt::format("'{}' needs the feature '{}' of '{}', which is off", name.value, feature->value,
                         owner.name()),
             "turn it on, or test `ctx.features` first");
    return declared.programs.emplace_back(&program, is_for_build);
  }
  refuse(
      fmt::format("the package '{}' has no program '{}'", owner.name(), name.value),
      choices_for(name.value, known, fmt::format("add [bin.{}] to {}", name.value, owner.manifest_path())));
  return {};
}

void add_generate_commands(ConfiguredPackage& package) {
  for (const GenerateTable& table : package.package().manifest.generated) {
    const Generation keys = add_up(table.layers, package.layers);
    if (keys.command.empty() && keys.outputs.empty()) continue;
    if (keys.command.empty() || keys.from || keys.defines || keys.vars || keys.style ||
        !keys.checks.empty()) {
      throw base::Error(
          "PKG0002",
          fmt::format("'{}' needs exactly one of `command`, `from` and `defines`", table.name.value),
          "`outputs` goes with `command`, `vars` and `style` go with `from`, and `checks` goes with `from` "
          "or `defines`",
          table.name.span);
    }
    Run run{.span = keys.command.front().span,
            .label = "@gen/" + table.name.value,
            .outputs = {table.name.value}};
    for (const Text& output : keys.outputs) {
      const auto name = base::RelativePath::parse(base::below("@gen", output.value).value_or(output.value));
      if (!name || name->str().empty())
        throw base::Error("PKG0002", fmt::format("'{}' is no name inside @gen", output.value),
                          "write one such as \"parse.h\"", output.span);
      base::append_new(run.outputs, std::vector{name->str()});
    }
    for (const Text& word : keys.command) {
      if (run.command.empty() || word.value.starts_with(program_start)) {
        run.command.emplace_back(generator_named(package, word));
      } else {
        run.command.emplace_back(with_folders(word.value, package));
      }
    }
    package.script.runs.push_back(std::move(run));
  }
}

}  // namespace project
