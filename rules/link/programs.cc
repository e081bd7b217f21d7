#include "rules/link/programs.h"

#include <fmt/core.h>

#include <cmath>

#include "actions/link/link.h"
#include "actions/test/test.h"
#include "project/manifest/keys.h"
#include "rules/analysis.h"
#include "rules/link/library.h"
#include "rules/link/link.h"

namespace rules {
namespace {

const Program& program_of(const Linked& linked) { return *linked.parts.back()->target.program; }

std::vector<engine::Input> data_of(const LinkInfo& program) {
  std::vector<engine::Input> data;
  base::TextMap<RootedPath> taken;
  for (const Text& pattern : program.target.keys.data) {
    for (const RootedPath& file : program.files.glob(pattern, PackageFiles::Names::All)) {
      const auto [other, added] = taken.emplace(file.inner, file);
      if (added) data.push_back({file.inner, PackageFiles::content(file)});
      if (other->second.root == file.root) continue;
      throw base::Error("PKG0002",
                        fmt::format("'{}' and '{}' would have the same place in the working folder",
                                    other->second.label(), file.label()),
                        "keep one of them", pattern.span);
    }
  }
  return data;
}

class Linker {
 public:
  Linker(std::vector<Linked>& programs, const Context& context, Plan& plan)
      : programs_(programs), context_(context), plan_(plan) {
    for (Linked& linked : programs) {
      if (program_of(linked).kind != ProgramKind::Plugin) continue;
      plugins_.push_back(&linked);
      // A second copy of the library would have its own state, and run its constructors again.
      hosted_ = has_program(linked.parts.back()->package().manifest, ProgramKind::Bin);
      if (hosted_) linked.parts.erase(linked.parts.begin(), linked.parts.end() - 1);
      // Only zig's runtime is static, and only ELF lets a plugin take it from its program.
      shares_cxx_ |=
          hosted_ && linked.parts.back()->has_cxx && context.platform.format == actions::Format::Elf;
    }
  }

  void add() {
    for (Linked& linked : programs_) {
      if (program_of(linked).kind != ProgramKind::Plugin) link_program(linked);
    }
    for (Linked* plugin : plugins_) link_plugin(*plugin);
    for (Linked& linked : programs_) {
      const Program& program = program_of(linked);
      std::vector<engine::Input> neighbours = add_neighbours(linked);
      const project::Goal goal = context_.request.goal;
      if (!program.is_run() || (goal != project::Goal::Test && goal != project::Goal::Bench)) continue;
      linked.run = add_run(linked, std::move(neighbours));
      (goal == project::Goal::Test ? plan_.goals : plan_.benches).push_back(*linked.run);
    }
  }

 private:
  void link(Linked& linked, const actions::LinkLine& line, std::vector<engine::Input> more = {}) {
    const Program& program = program_of(linked);
    const project::ProgramTraits& traits = traits_of(program.kind);
    const std::string folder = base::join(context_.folder, traits.folder);
    const LinkRequest request{line, folder, linked.parts.back()->target.maker(), std::move(more)};
    std::optional<Binary> binary = add_language_link(linked.parts, request, context_);
    if (!binary) binary = add_toolchain_link(linked.parts, request, context_);
    plan_.copies.merge(binary->copies);
    const engine::ActionId id = binary->action;
    linked.binary = {base::join(folder, line.output), engine::Produced{id}};
    plan_.goals.push_back(id);
    plan_.artifacts.push_back(
        {.kind = std::string(traits.artifact),
         .name = program.name.value,
         .path = linked.binary.path,
         .environment = actions::sanitizer_environment(
             context_.toolchain, context_.profile.compile.instrumentation, context_.engine().root()),
         .action = id});
    if (!program.is_run())
      plan_.install.files[(line.shared && !hosted_ ? "lib/" : "bin/") + line.output] = linked.binary.path;
  }

  void link_program(Linked& linked) {
    const Program& program = program_of(linked);
    actions::LinkLine line{.output = program.name.value + std::string(context_.platform.program_ending()),
                           .finds_neighbours = !plugins_.empty(),
                           .hosts_plugins = !plugins_.empty(),
                           .shares_cxx_runtime = shares_cxx_,
                           .has_cxx = shares_cxx_};
    const auto& all = linked.parts.back()->package().manifest.programs;
    const bool lends = hosted_ && context_.platform.format == actions::Format::Pe &&
                       &program == &*std::ranges::find(all, ProgramKind::Bin, &Program::kind);
    if (lends) line.import_library = line.output + ".a";
    link(linked, line);
    if (!lends) return;
    host_symbols_ = {base::join(context_.objects_folder(), line.import_library),
                     engine::Produced{plan_.goals.back(), actions::import_library_output}};
  }

  void link_plugin(Linked& linked) {
    const Text& name = program_of(linked).name;
    require_shared(context_, name.span);
    const std::string file = name.value + std::string(context_.platform.shared_ending());
    actions::LinkLine line{.output = file,
                           .shared = true,
                           .own_name = file,
                           .allows_undefined = !context_.request.checks_links || (hosted_ && !host_symbols_),
                           .binds_own_symbols = !hosted_,
                           .shares_cxx_runtime = shares_cxx_};
    if (host_symbols_) line.archives = {host_symbols_->path};
    link(linked, line, host_symbols_ ? std::vector{*host_symbols_} : std::vector<engine::Input>());
    if (hosted_ && context_.request.checks_links && context_.platform.format == actions::Format::Elf)
      check_plugin(linked, file);
  }

  // What it leaves to its program must be in one of them. So it is linked once more, with them all.
  void check_plugin(const Linked& plugin, const std::string& file) {
    const LinkInfo& own = *plugin.parts.back();
    LinkParts parts;
    for (const Program& bin : own.package().manifest.programs) {
      if (bin.kind != ProgramKind::Bin) continue;
      const auto built =
          std::ranges::find_if(programs_, [&](const Linked& linked) { return &program_of(linked) == &bin; });
      if (built == programs_.end() || links_by_itself(*built->parts.back()) || links_by_itself(own)) return;
      base::append_new(parts, built->parts);
    }
    parts.push_back(plugin.parts.back());
    const actions::LinkLine line{
        .purpose = actions::LinkLine::Purpose::PluginCheck, .output = file, .shared = true, .own_name = file};
    plan_.goals.push_back(add_toolchain_link(parts, {line, context_.folder}, context_).action);
  }

  std::vector<engine::Input> add_neighbours(const Linked& linked) {
    const std::string folder(base::parent(linked.binary.path));
    LinkParts parts = linked.parts;
    for (const Linked* plugin : plugins_) base::append_new(parts, plugin->parts);
    std::vector<engine::Input> files = add_dylibs(parts, folder, context_, plan_);
    for (const Linked* plugin : plugins_) {
      const engine::Input& file =
          files.emplace_back(base::join(folder, base::basename(plugin->binary.path)), plugin->binary.content);
      if (folder != context_.folder) plan_.copies[file.path] = {file.content, true};
    }
    return files;
  }

  engine::ActionId add_run(const Linked& linked, std::vector<engine::Input> neighbours) {
    const LinkInfo& program = *linked.parts.back();
    const Native& native = program.target.keys;
    const bool is_bench = program.target.program->kind == ProgramKind::Bench;
    const double default_timeout = is_bench ? 0 : 600;
    const project::TestOptions& options = context_.request.tests;
    actions::Words arguments = values_of(native.args);
    base::append(arguments, options.arguments);
    actions::LinkLine needs;
    add_link_needs(linked.parts, needs, context_);
    for (const Linked* plugin : plugins_) add_link_needs(plugin->parts, needs, context_);
    engine::Action action =
        actions::test_action(context_.toolchain, context_.host,
                             {.is_bench = is_bench,
                              .programs = {linked.binary},
                              .neighbours = std::move(neighbours),
                              .runner = actions::find_runner(context_.platform, context_.request.runner,
                                                             context_.engine().reads()),
                              .instrumentation = context_.profile.compile.instrumentation,
                              .needs_only_libc = context_.toolchain.is_bundled() && !needs.sees_host,
                              .host_folders = needs.host_folders,
                              .arguments = std::move(arguments),
                              .environment = native.env,
                              .data = data_of(program),
                              .timeout = std::chrono::milliseconds(
                                  std::llround(std::ceil(native.timeout.value_or(default_timeout) * 1000))),
                              .confined = native.sandbox.value_or(true),
                              .retries = native.retries.value_or(0),
                              .repeat = options.repeat,
                              .reruns = options.reruns,
                              .captures = options.captures});
    action.name = "run " + linked.binary.path;
    action.label = program.target.program->name.value;
    return context_.registry.add(
        std::move(action),
        {.maker = program.target.maker(),
         .test = actions::TestName{program.package().name(), program.target.program->name.value}});
  }

  std::vector<Linked>& programs_;
  const Context& context_;
  Plan& plan_;
  std::vector<Linked*> plugins_;
  bool hosted_ = false;  // the plugins take the package's library from the program that loads them
  bool shares_cxx_ = false;
  std::optional<engine::Input> host_symbols_;
};

}  // namespace

std::vector<Linked> add_programs(const Targets& programs, const Context& context, Plan& plan) {
  std::vector<Linked> linked;
  for (const Target* program : programs) linked.push_back({context.analysis.link_parts({program})});
  Linker(linked, context, plan).add();
  return linked;
}

}  // namespace rules
