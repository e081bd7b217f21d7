#include "rules/link/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/link/link.h"
#include "actions/test/test.h"
#include "project/outputs/output_names.h"
#include "rules/analysis.h"
#include "rules/link/link.h"
#include "rules/link/prebuilt.h"
#include "rules/link/shared_library.h"

namespace rules {
namespace {

// How the programs of one package and its plugins depend on each other.
struct Hosting {
  Hosting(const Target& target, const Context& context)
      : plugins(target.siblings->programs_of(ProgramKind::Plugin)) {
    if (!plugins.empty()) hosts = target.siblings->programs_of(ProgramKind::Bin);
    // Only zig's runtime is static, and only ELF lets a plugin take it from its program.
    shares_cxx = !hosts.empty() && context.platform.format == actions::Format::Elf &&
                 std::ranges::any_of(plugins, [&](const Target* plugin) {
                   return context.analysis.link_info(*plugin).get()->has_cxx;
                 });
    if (!hosts.empty() && context.platform.format == actions::Format::Pe) lender = hosts.front();
  }

  Targets plugins;
  Targets hosts;  // with any, the plugins take their libraries from the program that loads them
  bool shares_cxx = false;
  const Target* lender = nullptr;  // on Windows, the one program that the plugins link with
};

std::string import_library_of(const Target& program) { return file_of(program) + ".a"; }

// A second copy of a static library would have its own state, and run its constructors again.
void drop_parts_of_hosts(const Targets& hosts, LinkParts& parts) {
  std::map<const Target*, size_t> counts;
  for (const Target* host : hosts) {
    for (const Target* library : project::link_order(host->dependencies)) ++counts[library];
  }
  std::erase_if(parts, [&](const LinkPart& part) {
    return !part->target.is_shared() && counts[&part->target] == hosts.size();
  });
}

LinkRequest plugin_request(const Target& plugin, const Hosting& hosting, const Context& context) {
  require_shared(context, plugin.name.span);
  const bool is_hosted = !hosting.hosts.empty();
  LinkRequest request{
      {.output = file_of(plugin),
       .shared = true,
       .own_name = file_of(plugin),
       .allows_undefined = !context.request.checks_links || (is_hosted && hosting.lender == nullptr),
       .binds_own_symbols = !is_hosted,
       .shares_cxx_runtime = hosting.shares_cxx}};
  if (hosting.lender == nullptr) return request;
  request.inputs = {{base::join(context.objects_folder(), import_library_of(*hosting.lender)),
                     engine::Produced{context.analysis.program(*hosting.lender).get().made.action,
                                      actions::import_library_output}}};
  request.line.archives = {request.inputs.front().path};
  return request;
}

LinkRequest program_request(const Target& program, const Hosting& hosting) {
  return {{.output = file_of(program),
           .import_library = &program == hosting.lender ? import_library_of(program) : "",
           .finds_neighbours = !hosting.plugins.empty(),
           .hosts_plugins = !hosting.plugins.empty(),
           .shares_cxx_runtime = hosting.shares_cxx,
           .has_cxx = hosting.shares_cxx}};
}

// The symbols that a plugin leaves undefined must be in one of the package's programs. To check that, the
// plugin is linked once more, with the parts of all those programs.
void plan_plugin_check(const Linked& plugin, const Targets& wanted, const Context& context, Plan& plan) {
  const Targets hosts = plugin.target().siblings->programs_of(ProgramKind::Bin);
  if (hosts.empty() || !context.request.checks_links || context.platform.format != actions::Format::Elf)
    return;
  LinkParts parts;
  for (const Target* host : hosts) {
    if (std::ranges::count(wanted, host) == 0) return;
    const LinkParts& more = context.analysis.program(*host).get().parts;
    if (links_by_itself(*more.back()) || links_by_itself(*plugin.parts.back())) return;
    base::append_new(parts, more);
  }
  base::append_new(parts, plugin.parts);
  const std::string file = file_of(plugin.target());
  const actions::LinkLine line{
      .purpose = actions::LinkLine::Purpose::PluginCheck, .output = file, .shared = true, .own_name = file};
  plan.goals.push_back(add_toolchain_link(parts, {line, context.folder}, context).action);
}

}  // namespace

Linked link_program(const Target& program, const Context& context) {
  const Hosting hosting(program, context);
  const bool is_plugin = program.is(ProgramKind::Plugin);
  LinkParts parts = context.analysis.link_parts({&program});
  if (is_plugin && !hosting.hosts.empty()) drop_parts_of_hosts(hosting.hosts, parts);
  LinkRequest request =
      is_plugin ? plugin_request(program, hosting, context) : program_request(program, hosting);
  request.folder = base::join(context.folder, folder_of(program));
  request.maker = program.maker();
  if (program.program->is_run() && !program.package().is_top()) request.label = program.full_name();
  std::optional<Binary> binary = add_language_link(parts, request, context);
  if (!binary) binary = add_toolchain_link(parts, request, context);
  engine::Input file{base::join(request.folder, request.line.output), engine::Produced{binary->action}};
  return {std::move(parts), std::move(*binary), std::move(file)};
}

std::vector<Neighbour> neighbours_of(const LinkParts& parts, const Context& context) {
  std::vector<Neighbour> all;
  for (const SharedLibrary& dylib : dylibs_of(parts))
    all.push_back({dylib.name, {PackageFiles::content(dylib.file), true, dylib.file.path()}, dylib.declared});
  for (const BuiltDylib* dylib : built_dylibs_of(parts)) {
    all.push_back(
        {dylib->name,
         {engine::Produced{dylib->binary.action}, true, base::join(context.folder, dylib->names.front())},
         parts.back()->target.name.span,
         dylib->names});
  }
  return all;
}

std::vector<Neighbour> neighbours_of(const Linked& program, const Context& context) {
  LinkParts parts = program.parts;
  std::vector<Neighbour> plugins;
  for (const Target* plugin : program.target().siblings->programs_of(ProgramKind::Plugin)) {
    const Linked& linked = context.analysis.program(*plugin).get();
    base::append_new(parts, linked.parts);
    plugins.push_back(
        {file_of(*plugin), {linked.binary.content, true, linked.binary.path}, plugin->name.span});
  }
  std::vector<Neighbour> all = neighbours_of(parts, context);
  base::append(all, plugins);
  return all;
}

void plan_neighbours(const std::vector<Neighbour>& neighbours, const std::string& folder,
                     const Context& context, Plan& plan) {
  for (const Neighbour& neighbour : neighbours) {
    const std::string path = base::join(folder, neighbour.name);
    if (folder == context.folder && !neighbour.published.empty()) {
      for (const std::string& name : neighbour.published)
        plan.install.files[installed_path(name)] = base::join(folder, name);
      continue;
    }
    if (path == neighbour.copy.origin) continue;  // a plugin, in its own place
    const auto [other, added] = plan.copies.emplace(path, neighbour.copy);
    if (other->second.origin != neighbour.copy.origin) {
      throw base::Error("BLD0006",
                        fmt::format("two shared libraries would lie in {} as '{}'", folder, neighbour.name),
                        "keep one, under [native]", neighbour.declared);
    }
    if (folder == context.folder) plan.install.files[installed_path(neighbour.name)] = path;
  }
}

void plan_program(const Linked& program, const Targets& wanted, const Context& context, Plan& plan) {
  const Target& target = program.target();
  plan.copies.insert(program.made.copies.begin(), program.made.copies.end());
  plan.goals.push_back(program.made.action);
  plan.artifacts.push_back(
      {.kind = std::string(traits_of(target.program->kind).artifact),
       .name = target.name.value,
       .path = program.binary.path,
       .environment = actions::sanitizer_environment(
           context.toolchain, context.profile.compile.instrumentation, context.engine().root()),
       .action = program.made.action,
       .package = target.package().name()});
  plan_neighbours(neighbours_of(program, context), std::string(base::parent(program.binary.path)), context,
                  plan);
  if (target.is(ProgramKind::Plugin)) plan_plugin_check(program, wanted, context, plan);
  if (target.program->is_run()) return;
  const bool is_library =
      target.is(ProgramKind::Plugin) && target.siblings->programs_of(ProgramKind::Bin).empty();
  plan.install.files[(is_library ? "lib/" : "bin/") + file_of(target)] = program.binary.path;
}

std::string installed_path(const std::string& name) {
  const bool is_library = name.ends_with(".so") || base::contains(name, ".so.") || name.ends_with(".dylib") ||
                          name.ends_with(".a") || name.ends_with(".lib");
  return (is_library ? "lib/" : "bin/") + name;
}

void require_shared(const Context& context, const base::Span& declared) {
  if (!context.platform.is_static()) return;
  throw base::Error("BLD0004",
                    fmt::format("a build for {} is static, and has no shared libraries or plugins",
                                context.platform.name()),
                    "build a static library, or build for another target", declared);
}

}  // namespace rules
