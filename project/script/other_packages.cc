// The methods of `ctx` that name built programs and dependencies.
#include <fmt/core.h>

#include "actions/paths.h"
#include "project/manifest/parse.h"
#include "project/script/context.h"
#include "project/trees.h"

namespace project {

using starlark::required;

starlark::Value ScriptContext::built_program(const Call& call, const Package& package,
                                             const std::string& name, bool is_for_build) {
  std::vector<std::string> known;
  for (const Program& program : package.manifest.programs) {
    if (program.kind != ProgramKind::Bin) continue;
    known.push_back(program.name.value);
    if (program.name.value != name) continue;
    const Native keys =
        add_up(package.manifest, program.layers,
               layers_for(is_for_build ? actions::host_platform : package_.platform, package.features));
    if (const Text* feature = missing_feature(keys, package))
      call.fail(fmt::format("'{}' needs the feature '{}' of '{}', which is off", name, feature->value,
                            package.name()),
                "turn it on, or test `ctx.features` first");
    return call.interpreter().opaque("program",
                                     RunWord(declared_.programs.emplace_back(&program, is_for_build)));
  }
  call.fail(fmt::format("the package '{}' has no program '{}'", package.name(), name),
            choices_for(name, known, fmt::format("add [bin.{}] to {}", name, package.manifest_path())));
}

starlark::Value ScriptContext::dependency_tool(const Call& call, const std::string& name) {
  if (call.positional.size() > 1 || !call.names.empty())
    call.fail("a tool of another package takes no keys", "its own manifest says how it is built");
  const std::string owner = name.substr(0, name.find(':'));
  const Package* package = find_among(files_.package().build_dependencies, owner);
  if (package == nullptr) {
    call.fail(
        fmt::format("'{}' is not among the [build-dependencies] of '{}'", owner, files_.package().name()),
        fmt::format("name it there, in {}", files_.package().manifest_path()));
  }
  return built_program(call, *package, name.substr(owner.size() + 1), true);
}

starlark::Value ScriptContext::program(const Call& call) {
  std::string name;
  call.unpack({required("name", name)});
  if (base::contains(name, ":"))
    call.fail("it names a program of this package",
              fmt::format("for another package's, write ctx.tool(\"{}\")", name));
  return built_program(call, files_.package(), name, package_.is_for_build);
}

starlark::Value ScriptContext::dependency_dir(const Call& call) {
  std::string name;
  call.unpack({required("name", name)});
  const Package* package = direct_dependency(files_.package(), name);
  const auto is_it = [&](const Dependency& each) { return each.name.value == name; };
  if (package == nullptr && std::ranges::any_of(files_.package().manifest.dependencies, is_it))
    call.fail(fmt::format("the optional dependency '{}' is off", name),
              "turn it on, or test `ctx.features` first");
  if (package == nullptr) {
    call.fail(fmt::format("'{}' is no direct dependency of '{}'", name, files_.package().name()),
              "name it under [dependencies] or [build-dependencies]");
  }
  // A member is found there too, so that no path of the script's own package can be taken for it.
  const std::string path = base::join(actions::packages_folder, name);
  const std::string root = std::string(dependency_root_prefix) + name;
  if (!files_.roots().contains(root)) {
    const Root& own = inputs_.files.at(package).own();
    files_ = files_.with_open_root({.name = root,
                                    .path = path,
                                    .label = own.label,
                                    .disk = own.disk,
                                    .source = own.source,
                                    .is_third_party = own.is_third_party},
                                   engine_);
    link_into_out(*files_.roots().at(root), inputs_.registry);
  }
  return call.interpreter().string(path);
}

}  // namespace project
