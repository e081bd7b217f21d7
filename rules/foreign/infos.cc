#include "rules/foreign/infos.h"

#include "actions/link/link.h"

#include <fmt/core.h>

#include "actions/paths.h"
#include "actions/toolchain/openmp.h"
#include "project/manifest/parse.h"
#include "rules/analysis.h"
#include "rules/foreign/analysis.h"
#include "rules/link/openmp.h"

namespace rules {
namespace {

// It lies beside the binaries, with those of the project's that it loads.
void add_shared(const Step& link, const engine::Produced& linked, Steps& steps, LinkInfo& info,
                engine::AssembledTree& files, std::vector<SharedLibrary>& dylibs) {
  StepList loaded{&link};
  std::ranges::copy_if(*link.seen, std::back_inserter(loaded),
                       [](const Step* step) { return step->role == Step::Role::SharedLibrary; });
  for (const Step* step : loaded) {
    if (const auto known = std::ranges::find(dylibs, step->own_name, &SharedLibrary::name);
        known != dylibs.end()) {
      known->is_linked |= step == &link;
      continue;
    }
    const auto& [last, output] = step->files.back();
    const bool has_import_library = output == actions::import_library_output;
    const std::string for_links = has_import_library ? std::string(base::basename(last)) : step->own_name;
    files.files.emplace_back(step->own_name,
                             step == &link && !has_import_library ? linked : engine::Produced{step->action});
    if (has_import_library) files.files.emplace_back(for_links, engine::Produced{step->action, output});
    dylibs.push_back({{nullptr, step->own_name},
                      {nullptr, for_links},
                      step->own_name,
                      info.target.name.span,
                      step == &link});
    if (step->has_cxx && steps.cxx_runtime() != nullptr) info.built_dylibs = {*steps.cxx_runtime()};
  }
}

}  // namespace

CompileInfo foreign_compile_info(const Target& project, const Usage& usage) {
  const Root& prefix = *usage.files.roots().at("=prefix");
  return {.library = &project,
          .files = &usage.files,
          .include_folders = usage.include_folders,
          .defines = usage.defines,
          .mounts = {{prefix.path, prefix.source}},
          .flags = usage.flags,
          .cxx_standard = usage.cxx_standard};
}

LinkPart foreign_link_info(const SourceInfo& info, const Usage& usage, const Context& context) {
  ForeignAnalysis& foreign = context.analysis.foreign();
  const auto made = std::make_shared<LinkInfo>(LinkInfo{info.target, info, info.files});
  engine::AssembledTree shared;
  for (const auto& [project, path, is_whole] : usage.libraries) {
    const Installed& installed = foreign.installed(*project).get();
    Steps& steps = *foreign.steps(*project).get();
    const auto binary = installed.binaries.find(path);
    engine::Produced content{installed.tree.from.action, 0, base::join(installed.tree.from.inner, path)};
    if (binary != installed.binaries.end()) {
      const StepList& before = steps.lower({steps.graph().find(binary->second->path)});
      content = steps.content(*binary->second);
      const Step* tool = steps.tool_step(*binary->second);
      if (tool != nullptr && tool->role == Step::Role::SharedLibrary) {
        // The project that it belongs to is in the link too, and has put it beside the binary.
        if (project == &info.target) add_shared(*tool, content, steps, *made, shared, made->prebuilt.dylibs);
        continue;
      }
      if (const std::string name = tool == nullptr ? steps.shared_name_of(*binary->second) : "";
          !name.empty()) {
        shared.files.emplace_back(name, content);
        made->prebuilt.dylibs.push_back(
            {{nullptr, name}, {nullptr, name}, name, info.target.name.span, true});
        continue;
      }
      made->has_cxx |= tool != nullptr ? tool->has_cxx
                                       : std::ranges::any_of(before, &Step::has_cxx) ||
                                             base::contains(binary->second->producer->rule->name, "CXX");
    }
    made->searched_archives.push_back(
        {fmt::format("{}/{}{}{}", context.objects_folder(), project->package().name(),
                     is_whole ? "/" : actions::needed_folder, path),
         content});
  }
  if (shared.files.empty()) {
    add_openmp_if_asked(*made, context);
    return made;
  }
  std::ranges::sort(shared.files, {}, [](const auto& file) { return file.first; });
  const std::string root = "=linked";
  const std::string path =
      fmt::format("{}/{}/={}", context.folder, engine::generated_folder, info.target.package().name());
  made->files = info.files.with_open_root(
      {root, path, context.folder, context.engine().folders().on_disk(context.folder), std::move(shared)},
      context.engine());
  for (SharedLibrary& dylib : made->prebuilt.dylibs)
    dylib.file.root = dylib.linked.root = made->files.roots().at(root).get();
  if (foreign.steps(info.target).get()->loaded_libraries().contains(std::string(actions::openmp_library))) {
    add_openmp(*made, context);
  } else {
    add_openmp_if_asked(*made, context);
  }
  return made;
}

ninja::Node* node_named(const std::string& name, const Steps& steps) {
  if (ninja::Node* node = name.empty() ? nullptr : steps.graph().find(name);
      node != nullptr && node->producer != nullptr)
    return node;
  for (const ninja::Edge& edge : steps.graph().edges) {
    if (!makes_binary(edge)) continue;
    const std::string_view file = base::basename(edge.outputs.front()->path);
    if (file == name || file.starts_with(name + ".") || file.starts_with("lib" + name + "."))
      return edge.outputs.front();
  }
  return nullptr;
}

ninja::Nodes programs_of(Steps& steps) {
  ninja::Nodes programs;
  for (const ninja::Edge& edge : steps.graph().edges) {
    const std::optional<actions::ToolCall> call = makes_binary(edge) ? steps.call_of(edge) : std::nullopt;
    const bool is_program = call ? call->kind == actions::ToolCall::Kind::Link && !call->is_shared()
                                 : base::contains(edge.rule->name, "EXECUTABLE_LINKER");
    if (is_program) programs.push_back(edge.outputs.front());
  }
  return programs;
}

Linked foreign_program(const Target& program, Steps& steps) {
  const ninja::Node* named = node_named(program.name.value, steps);
  const ninja::Node* binary = named != nullptr ? binary_behind(*named) : nullptr;
  if (binary != nullptr) steps.lower({steps.graph().find(binary->path)});
  const Step* link = binary != nullptr ? steps.tool_step(*binary) : nullptr;
  if (link == nullptr || link->role != Step::Role::Program) {
    std::vector<std::string> known;
    for (const ninja::Node* node : programs_of(steps)) known.emplace_back(base::basename(node->path));
    throw base::Error(
        "BLD0015",
        fmt::format("the project '{}' makes no program '{}'", program.package().name(), program.name.value),
        project::choices_for(program.name.value, known, "turn on its option for that with `options`"),
        program.name.span);
  }
  const Context& context = steps.project().context;
  return {context.analysis.link_parts({&program}),
          {link->action},
          {steps.project().locate(binary->path), engine::Produced{link->action}}};
}

}  // namespace rules
