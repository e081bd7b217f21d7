// Prints the module for one header.
#include <fmt/core.h>

#include <cctype>

#include "actions/paths.h"
#include "cli/commands.h"
#include "cli/session.h"
#include "project/manifest/native_table.h"
#include "project/manifests.h"
#include "rules/lowering.h"

namespace cli {
namespace {

std::string module_for(std::string_view header) {
  std::string name(base::basename(header));
  name.resize(name.size() - base::extension(name).size());
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  return name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ? "_" + name : name;
}

// It was typed from the working folder, and the manifest may lie above that.
std::string header_for(const Options& options) {
  const std::string& typed = options.word;
  if (typed.starts_with('@')) return typed;
  const std::optional<std::string> real =
      base::real_path(typed.starts_with('/') ? typed : base::join(options.folder, typed));
  if (!real)
    throw base::Error("PKG0002", fmt::format("there is no header '{}'", typed),
                      "name a file, or one of a tree as @NAME/PATH");
  return *real;
}

}  // namespace

int bindgen(const Options& options, Console& console) {
  if (options.targets.size() > 1)
    throw base::Error("CLI0001", "`bindgen` takes one target", "give it once for each");
  Report report(console, options.command);
  const project::OutputBase output_base = open_output_base(options, console);
  const BindOptions& given = options.binding;
  const project::Binding binding = project::make_binding(
      {header_for(options)}, {given.module.empty() ? module_for(options.word) : given.module},
      project::Text{given.language},
      given.library.empty() ? std::nullopt : std::optional(project::Text{given.library}));
  project::Request request = request_in(options, output_base.root());
  request.only_binding = binding;
  engine::State state(output_base.root(), output_base.state_path(std::string(actions::out_folder)), "");
  Session session(options, output_base, state, console, report);
  const int status = session.run(false, [&] {
    project::Project project(session.registry(), project::read_root_manifest(session.engine(), request),
                             request);
    rules::Lowering lowering(project);
    const std::string* text = session.evaluate(lowering.bind());
    if (text == nullptr) return false;
    console.live("");
    if (console.is_json()) {
      Console::emit(Console::event("module").text("name", binding.module.value).text("text", *text));
    } else {
      Console::answer(*text);
    }
    return true;
  });
  if (console.is_json()) report.summarise();
  return status;
}

}  // namespace cli
