#include "rules/bindings.h"

#include <fmt/core.h>

#include "actions/d/ldc.h"
#include "actions/link/faults.h"
#include "rules/link/link.h"
#include "rules/manifest/keys.h"
#include "rules/units.h"

namespace rules {
namespace {

void refuse_source(const Component& component, const Module& module) {
  std::vector<Place> sources = component.pascal_sources;
  for (const Unit& unit : component.units) sources.push_back(unit.source);
  std::vector<Place> folders = component.import_path;
  folders.push_back(component.files->parse({"src"}));
  for (const Place& folder : folders) {
    const Place file{folder.root, base::join(folder.inner, module.file)};
    if (folder.root->tree->find(file.inner).type == base::FileType::File) sources.push_back(file);
  }
  for (const Place& source : sources) {
    if (base::basename(source.inner) != module.file || source.root == &component.modules_root) continue;
    throw base::Error("RES0016",
                      fmt::format("the module '{}' is bound from '{}', and is also the source '{}'",
                                  module.binding->module.value, module.binding->header.value, source.label()),
                      "remove the source, or give the binding another `module`", module.binding->module.span);
  }
}

// Its own, and those of the `owners`.
void open_modules(Component& component, Components owners, const Context& context) {
  std::map<std::string, engine::Produced> files;
  owners.push_back(&component);
  for (const Component* owner : owners) {
    for (const Module& module : owner->modules) {
      refuse_source(component, module);
      files[module.file] = {module.action};
    }
  }
  if (files.empty()) return;
  Root& root = component.modules_root;
  root = {"=bindings",
          context.bindings_folder(),
          context.bindings_folder(),
          context.engine().folders().on_disk(context.bindings_folder()),
          engine::AssembledTree{{files.begin(), files.end()}},
          true};
  root.tree = context.engine().open(root.source);
}

// A struct with a `float` or a `char` has an initialiser, which lives in its module's object.
// D with its runtime also needs each struct's hash and comparison.
void add_d_units(Component& component, const Component& owner, bool with_runtime, const Context& context) {
  for (const Module& module : owner.modules) {
    if (module.binding->language != "d") continue;
    component.units.push_back({{&component.modules_root, module.file},
                               actions::language_of(module.file),
                               "",
                               component.flag_sets.size()});
    component.flag_sets.push_back(actions::Ldc::flags({}, context.target, !with_runtime));
    component.needs_d_runtime |= with_runtime;
  }
}

// Whether a table of the build has such sources, asked for or not, so that all its builds share one module.
bool has_sources(actions::Family family, bool only_with_runtime, const Context& context) {
  const auto has = [&](const Native& native) {
    return !(only_with_runtime && native.better_c.value_or(false)) &&
           std::ranges::any_of(native.sources, [&](const Text& pattern) {
             const actions::Language* language = actions::language_of(pattern.value);
             return language != nullptr && language->family == family;
           });
  };
  const auto program_has = [&](const Program& program) {
    return has(for_target(program.layers, context.target));
  };
  return std::ranges::any_of(context.libraries, [&](const auto& entry) {
    return has(entry.second.native) ||
           (entry.first->is_root() && std::ranges::any_of(entry.first->manifest.programs, program_has));
  });
}

}  // namespace

engine::ActionId add_binding(const Component& component, const Binding& binding, actions::Toolchain& zig,
                             const std::string& library, const std::string& publish, const Context& context) {
  actions::CompileOptions options = common_options(component, component.native, context);
  options.standard = component.native.c_standard.value_or(Text{"gnu17"}).value;
  options.sees_host |= &zig != &context.toolchain;
  options.lto = options.debug_info = options.deny_warnings = options.position_independent = false;
  options.instrumentation = actions::Instrumentation::None;
  const Place header = component.files->file(binding.header);
  actions::BindRequest request{header.path(), binding.module.value, binding.language, library,
                               actions::compile_flags(zig, actions::languages[0], options)};
  engine::ViewSpec mounts = sources_seen_by(component, context);
  for (const auto& [name, root] : component.files->roots()) {
    const bool seen = std::ranges::find(mounts, root.path, &engine::ViewMount::path) != mounts.end();
    if (seen && !root.path.empty())
      request.shown.emplace_back(root.path, name.empty()            ? component.package().name()
                                            : name.starts_with('+') ? "."
                                                                    : "@" + name);
  }
  base::append(mounts, zig.mounts(options.sees_host, component.host_folders));
  engine::Action action = actions::bind_action(request, std::move(mounts));
  action.name = "bind " + publish;
  action.label = fmt::format("{}{} from {}", binding.module.value,
                             actions::find_binding_language(binding.language)->ending, header.label());
  action.outputs.front().publish = publish;
  action.policy.weight = before_compiles;
  return context.steps.add(std::move(action),
                           {.verb = "Binding", .foreign = true, .declared = binding.header.span});
}

bool loads_own_library(const Native& native) {
  return !native.sources.empty() && std::ranges::any_of(native.bindings, [](const Binding& binding) {
    return !binding.library && actions::find_binding_language(binding.language)->loads_library;
  });
}

void add_bindings(const std::vector<Component*>& components, const std::function<actions::Toolchain&()>& zig,
                  const Context& context) {
  if (std::ranges::all_of(components,
                          [](const Component* component) { return component->native.bindings.empty(); }))
    return;
  const bool has_pascal = has_sources(actions::Family::Pascal, false, context) ||
                          std::ranges::any_of(components, [](const Component* component) {
                            return !component->pascal_sources.empty();
                          });
  base::TextMap<base::Span> taken;
  for (Component* component : components) {
    for (const Binding& binding : component->native.bindings) {
      const std::string file =
          binding.module.value + std::string(actions::find_binding_language(binding.language)->ending);
      if (const auto [other, added] = taken.emplace(file, binding.module.span); !added) {
        throw base::Error({.code = "RES0016",
                           .message = fmt::format("two bindings give the module '{}'", file),
                           .help = "give one of them another `module`",
                           .span = binding.module.span,
                           .notes = {fmt::format("the other is declared at {}:{}", other->second.file,
                                                 other->second.line)}});
      }
      // Pascal that is built here is given the package's objects, and needs no library by that name.
      const std::string library = binding.library.value_or(
          has_pascal && binding.language == "pascal" ? "" : component->package().name());
      component->modules.push_back({&binding, file,
                                    add_binding(*component, binding, zig(), library,
                                                base::join(context.bindings_folder(), file), context)});
    }
    open_modules(*component, component->visible, context);
  }
}

void add_d_modules(const std::vector<Component*>& components,
                   const std::function<Components(const Component&)>& linked_into, const Context& context) {
  const auto has_modules = [](const Component* component) { return !component->modules.empty(); };
  if (std::ranges::none_of(components, has_modules)) return;
  const Component& root = **std::ranges::find_if(components, [](const Component* component) {
    return component->program == nullptr && component->package().is_root();
  });
  // Then every binary has D, and a module's object joins the library that binds it.
  if (std::ranges::any_of(linked_into(root), &Component::has_d)) {
    const bool with_runtime =
        context.target.is_host() && (has_sources(actions::Family::D, true, context) ||
                                     std::ranges::any_of(components, &Component::needs_d_runtime));
    for (Component* component : components) add_d_units(*component, *component, with_runtime, context);
    return;
  }
  for (Component* program : components) {
    const Components parts = program->program != nullptr ? linked_into(*program) : Components();
    if (std::ranges::none_of(parts, &Component::has_d)) continue;
    const bool with_runtime = std::ranges::any_of(parts, &Component::needs_d_runtime);
    open_modules(*program, parts, context);
    for (const Component* owner : parts) add_d_units(*program, *owner, with_runtime, context);
  }
}

std::optional<engine::ActionId> BindingCheck::add(const Components& parts, const Context& context) {
  std::vector<engine::ActionId> lists;
  for (const Component* part : parts) {
    for (const Module& module : part->modules) {
      // One that loads another library by name gets its functions there.
      const std::optional<std::string>& library = module.binding->library;
      const auto links_it = [&](const Component* other) {
        return std::ranges::find(other->native.libs, *library, &Text::value) != other->native.libs.end();
      };
      if (!library || *library == part->package().name() || std::ranges::any_of(parts, links_it))
        lists.push_back(module.action);
    }
  }
  if (lists.empty()) return std::nullopt;
  context.engine().require(lists);
  std::vector<actions::BoundSymbol> symbols;
  for (const engine::ActionId list : lists)
    base::append(symbols, actions::read_bound_symbols(context.engine().read({list, 1})));
  for (const actions::BoundSymbol& symbol : symbols) declared_.emplace(symbol.name, symbol.declared);
  const std::string name = fmt::format("bound-by-{}", parts.back()->table());
  const engine::Input uses = add_own_object(fmt::format("{}/@@/{}.o", context.objects_folder(), name),
                                            actions::source_using(symbols), context);
  return links_.emplace_back(add_link(
      parts, {.purpose = actions::LinkLine::Purpose::BindingCheck, .output = name, .objects = {uses.path}},
      context.folder, context, {uses}));
}

std::vector<base::Diagnostic> BindingCheck::warnings(const Context& context) const {
  std::map<std::tuple<std::string, uint32_t, std::string>, base::Span> missing;
  for (const engine::ActionId link : links_) {
    for (const actions::LinkFault& fault :
         actions::read_link_faults(context.engine().graph().result(link)->log, context.target.format)) {
      const auto bound = declared_.find(fault.name);
      if (fault.kind != actions::LinkFault::Kind::Undefined || bound == declared_.end()) continue;
      base::Span span = bound->second;
      span.file = context.steps.as_shown(span.file);
      missing[{span.file, span.line, fault.name}] = span;
    }
  }
  std::vector<base::Diagnostic> warnings;
  warnings.reserve(missing.size());
  for (const auto& [key, span] : missing) {
    warnings.push_back({"LNK0001",
                        fmt::format("'{}' is bound, and nothing in the link defines it", std::get<2>(key)),
                        "add its source or its library; --skip-link-check turns this check off",
                        span,
                        {},
                        base::Severity::Warning});
  }
  return warnings;
}

}  // namespace rules
