#include "rules/bindings.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/bind/bind.h"
#include "rules/analysis.h"
#include "rules/compile.h"
#include "rules/language.h"

namespace rules {
namespace {

void refuse_source(const SourceInfo& info, const Binding& binding) {
  const std::string name = binding.file();
  std::vector<RootedPath> sources;
  sources.reserve(info.sources.size());
  for (const SourceFile& source : info.sources) sources.push_back(source.file);
  std::vector<RootedPath> folders = info.import_folders;
  folders.push_back(info.files.parse({"src"}));
  for (const RootedPath& folder : folders) {
    const RootedPath file{folder.root, base::join(folder.inner, name)};
    if (folder.root->tree->find(file.inner).type == base::FileType::File) sources.push_back(file);
  }
  for (const RootedPath& source : sources) {
    if (base::basename(source.inner) != name) continue;
    throw base::Error("RES0016",
                      fmt::format("the module '{}' is bound from '{}', and is also the source '{}'",
                                  binding.module.value, binding.header.value, source.label()),
                      "remove the source, or give the binding another `module`", binding.module.span);
  }
}

}  // namespace

engine::ActionId add_binding(const SourceInfo& info, const Binding& binding, const std::string& library,
                             const std::string& publish, const Context& context) {
  actions::Toolchain& zig = context.analysis.zig();
  actions::CompileOptions options = compile_options(info, context, &actions::dialects[0]);
  options.standard = info.target.keys.c_standard.value_or(Text{"gnu17"}).value;
  options.sees_host |= &zig != &context.toolchain;
  options.lto = options.debug_info = options.deny_warnings = options.position_independent = false;
  options.instrumentation = actions::Instrumentation::None;
  const RootedPath header = info.files.file(binding.header);
  actions::BindRequest request{header.path(), binding.module.value, binding.language, library,
                               actions::compile_flags(zig, actions::dialects[0], options)};
  engine::ViewSpec mounts = sources_seen_by(info, context);
  for (const auto& [name, root] : info.files.roots()) {
    const bool seen = std::ranges::find(mounts, root->path, &engine::ViewMount::path) != mounts.end();
    if (seen && !root->path.empty())
      request.shown.emplace_back(root->path, name.empty()            ? info.target.package().name()
                                             : name.starts_with('+') ? "."
                                                                     : "@" + name);
  }
  base::append(mounts, zig.mounts(options.sees_host, info.system.folders));
  engine::Action action = actions::bind_action(request, std::move(mounts));
  action.name = "bind " + publish;
  action.label = fmt::format("{} from {}", binding.file(), header.label());
  action.outputs.front().publish = publish;
  action.policy.priority = actions::before_compiles;
  return context.registry.add(
      std::move(action),
      {.is_third_party = true, .declared = binding.header.span, .maker = info.target.maker()});
}

std::vector<Module> add_modules(const SourceInfo& info, const Context& context) {
  std::vector<Module> modules;
  for (const Binding& binding : info.target.keys.bindings) {
    const bool is_linked = std::ranges::any_of(
        languages(), [&](const Language* language) { return language->links_module(binding, context); });
    const std::string library = binding.library.value_or(is_linked ? "" : library_name_for(info.target));
    modules.push_back(
        {&binding, add_binding(info, binding, library, base::join(context.bindings_folder(), binding.file()),
                               context)});
  }
  return modules;
}

std::optional<engine::ViewMount> mount_modules(const Targets& owners, const Context& context) {
  std::map<std::string, engine::Produced> files;
  for (const Target* owner : owners) {
    if (owner->keys.bindings.empty()) continue;
    for (const Module& module : context.analysis.modules(*owner).get())
      files[module.binding->file()] = {module.action};
  }
  if (files.empty()) return std::nullopt;
  return engine::ViewMount{context.bindings_folder(), engine::AssembledTree{{files.begin(), files.end()}}};
}

void refuse_modules_of_one_name(const Targets& targets) {
  base::TextMap<base::Span> taken;
  for (const Target* target : targets) {
    for (const Binding& binding : target->keys.bindings) {
      const auto [other, added] = taken.emplace(binding.file(), binding.module.span);
      if (added) continue;
      throw base::Error(
          {.code = "RES0016",
           .message = fmt::format("two bindings give the module '{}'", other->first),
           .help = "give one of them another `module`",
           .span = binding.module.span,
           .notes = {fmt::format("the other is declared at {}:{}", other->second.file, other->second.line)}});
    }
  }
}

void refuse_sources_named_as_modules(const SourceInfo& info, const Targets& owners) {
  for (const Target* owner : owners) {
    for (const Binding& binding : owner->keys.bindings) refuse_source(info, binding);
  }
}

std::string library_name_for(const Target& target) {
  return target.kind == Target::Kind::Library ? target.name.value : target.package().name();
}

Targets module_owners_for(const Target& target) {
  Targets owners = target.visible;
  owners.push_back(target.kind == Target::Kind::CLibrary ? target.inherits.front() : &target);
  return owners;
}

}  // namespace rules
