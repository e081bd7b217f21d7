// The methods of `ctx` that name built programs and dependencies.
#include <fmt/core.h>

#include "actions/paths.h"

#include "project/script/context.h"
#include "project/script/generate_commands.h"
#include "project/trees.h"

namespace project {

using starlark::required;

starlark::Value ScriptContext::built_program(const Call& call, const Package& package,
                                             const std::string& name, bool is_for_build) {
  const auto refuse = [&](const std::string& message, const std::string& help) { call.fail(message, help); };
  return call.interpreter().opaque(
      "program", RunWord(name_program(package_, package, {name, call.span()}, is_for_build, refuse)));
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
