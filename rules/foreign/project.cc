#include "rules/foreign/project.h"

#include <fmt/core.h>

#include "actions/foreign/cmake_files.h"
#include "actions/foreign/meson_files.h"
#include "actions/foreign/paths.h"
#include "actions/run/c_env.h"
#include "base/filesystem.h"
#include "project/outputs/stale_outputs.h"
#include "rules/analysis.h"
#include "rules/compile.h"
#include "rules/foreign/analysis.h"
#include "rules/link/link.h"

namespace rules {
namespace {

using actions::in_sandbox;
using actions::Words;

engine::LayeredTree layered(const engine::TreeSource& source, bool shows_repository) {
  if (const auto* assembled = std::get_if<engine::AssembledTree>(&source)) {
    engine::LayeredTree tree;
    for (const auto& [path, file] : assembled->files) tree.layers.push_back({path, file});
    return tree;
  }
  const auto* local = std::get_if<engine::LocalTree>(&source);
  if (local == nullptr) return {std::get<engine::ProducedTree>(source)};
  engine::LocalTree tree = *local;
  if (shows_repository && tree.filter) {
    auto filter = std::make_shared<sandbox::Filter>(*tree.filter);
    std::erase(filter->exclude, project::repository_pattern);
    tree.filter = std::move(filter);
  }
  return {std::move(tree)};
}

void add_variables(const Words& more, Words& environment) {
  for (const std::string& variable : more) {
    std::erase_if(environment, [&](const std::string& other) {
      return other.starts_with(variable.substr(0, variable.find('=') + 1));
    });
    environment.push_back(variable);
  }
}

bool has_users(const Target& project, const Context& context) {
  if (!project.package().is_member || project.owner->is_for_build || !project.siblings->programs.empty())
    return true;
  return std::ranges::any_of(context.targets.packages().all, [&](const Package& package) {
    return find_among(package.dependencies, project.name.value) != nullptr ||
           find_among(package.dev_dependencies, project.name.value) != nullptr;
  });
}

actions::Runner optional_runner(const Context& context) try {
  const bool is_for_tools = context.folder == actions::build_tools_folder;
  return actions::find_runner(context.platform, is_for_tools ? "" : context.request.runner,
                              context.engine().reads());
} catch (const base::Error&) {
  if (context.request.goal == project::Goal::Test) throw;
  return {};  // a project that runs what it builds will say so
}

}  // namespace

std::string prefix_folder(const Target& library, const Context& context) {
  return fmt::format("{}/.prefix/{}", context.folder, library.package().name());
}

Targets with_foreign_dependencies(const Target& project) {
  return project::breadth_first({&project}, [&](const Target& each) {
    if (!each.is_foreign() && &each != &project) return Targets();
    Targets natives;
    for (const Target* needed : &each == &project ? each.siblings->foreign_needs : each.dependencies)
      base::append_new(natives, Targets{&needed->siblings->native()});
    return natives;
  });
}

std::vector<std::pair<const Target*, const Provided*>> provided_for(const Target& project,
                                                                    const Context& context) {
  Targets needed = with_foreign_dependencies(project);
  needed.erase(needed.begin());
  // A mount with the libraries must come before one of the same prefix without them.
  std::ranges::stable_partition(needed, &Target::is_foreign);
  ForeignAnalysis& foreign = context.analysis.foreign();
  engine::NodeIds nodes;
  for (const Target* each : needed) nodes.push_back(foreign.provided(*each).node());
  context.engine().require(nodes);
  std::vector<std::pair<const Target*, const Provided*>> all;
  for (const Target* each : needed) all.emplace_back(each, &foreign.provided(*each).get());
  return all;
}

ForeignProject::ForeignProject(const Target& target, const Context& context,
                               std::optional<ScriptedProject> by_script)
    : target(target),
      scripted(std::move(by_script)),
      keys(scripted ? scripted->keys : *target.package().manifest.foreign),
      name(scripted ? scripted->name : package().name()),
      context(context),
      build(fmt::format("{}/.build/{}", context.folder, name)),
      prefix(fmt::format("{}/.prefix/{}", context.folder, name)),
      is_used(scripted || has_users(target, context)) {
  const PackageFiles& files = scripted ? scripted->files : context.analysis.trees(*target.owner).get();
  top = files.folder(keys.source);
  if (!source_text(std::string(build_file(keys.system)))) {
    throw base::Error("PKG0002",
                      fmt::format("there is no '{}'", base::join(top.label(), build_file(keys.system))),
                      "name the folder that has it with `source`", keys.source.span);
  }
  for (const auto& [tree, root] : files.roots()) {
    const bool is_named = !scripted || tree.empty() || tree == "gen" ||
                          tree.starts_with(project::dependency_root_prefix) ||
                          target.owner->script.trees.contains(tree);
    if (!root->tree || !is_named) continue;
    const std::string path = in_sandbox(add_sources(*root, package()));
    if (root.get() == top.root) settings.source = base::join(path, top.inner);
    if (!tree.empty() && !scripted && root.get() != top.root) settings.fetched[tree] = path;
  }
  actions::ToolChoices choices;
  add_dependencies(choices);
  choose_settings(choices);
  tools = actions::foreign_tools(context.toolchain, context.host, choices,
                                 {"cmake", "ctest", "meson", "ninja", "pkg-config", "python3"});
  settings.can_run = context.platform.runs_here() || tools.has_runner;
  tools.files.push_back(actions::cmake_hooks());
  if (is_member()) add_repository(files.own());
  if (!is_cmake()) add_meson();
  if (scripted) add_variables(scripted->environment, tools.environment);
  context.registry.show_as(std::string(sandbox::work_folder), "");
}

std::string ForeignProject::add_sources(const Root& root, const Package& owner) {
  const std::string path = root.name.empty() ? base::join(actions::packages_folder, owner.name()) : root.path;
  const bool is_users = root.name.empty() && owner.is_member;
  sources_.push_back({path, &root, is_users ? owner.shown : path, is_users && !scripted});
  const bool is_local = std::holds_alternative<engine::LocalTree>(root.source);
  std::string shown = is_local ? base::relative_to(context.engine().root(), root.disk) : path;
  if (shown == ".") shown.clear();
  for (const std::string& spelt : {in_sandbox(path), base::relative_to(build, path)})
    context.registry.show_as(spelt, shown);
  return path;
}

void ForeignProject::add_dependencies(actions::ToolChoices& choices) {
  ForeignAnalysis& foreign = context.analysis.foreign();
  settings.system = values_of(keys.keys.system);
  engine::ViewSpec whole;
  engine::ViewSpec headers;
  for (const auto& [each, given] : provided_for(target, context)) {
    const Provided& provided = *given;
    const std::string& used = each->package().name();
    base::append(whole, provided.whole);
    if (find_among(package().build_dependencies, used) != nullptr && each->owner->is_for_build)
      choices.tool_prefixes.push_back(provided.prefix);
    if (each->owner->is_for_build != target.owner->is_for_build) continue;
    if (each->is_foreign())
      base::append_new(settings.system, values_of(each->package().manifest.foreign->keys.system));
    base::append(headers, provided.headers);
    shared_libraries.insert(provided.shared_libraries.begin(), provided.shared_libraries.end());
    choices.prefixes.push_back(provided.prefix);
    settings.prefixes.push_back(in_sandbox(provided.prefix));
    base::append_new(settings.include_folders, provided.include_folders);
    if (!each->is_foreign()) {
      settings.fetched[used] = settings.prefixes.back();
    } else if (const RootedPath& its_top = foreign.project(*each).get()->top;
               !settings.fetched.contains(used)) {
      settings.fetched[used] = in_sandbox(add_sources(*its_top.root, each->package()));
    }
  }
  for (const std::string& folder : choices.tool_prefixes)
    settings.tool_prefixes.push_back(in_sandbox(folder));
  add_mounts(std::move(whole), whole_);
  add_mounts(std::move(headers), headers_);
  if (context.folder == actions::build_tools_folder) return;
  show_profile_files(context, whole_);
  show_profile_files(context, headers_);
}

// In a linked worktree, `.git` is a file that names a folder of the main repository.
void ForeignProject::add_repository(const Root& root) {
  engine::Reads& reads = context.engine().reads();
  const std::string link = base::join(root.disk, ".git");
  const auto first_line = [&](const std::string& file) {
    const std::string text =
        reads.stamp(file).type == base::FileType::File ? reads.text(file).value_or("") : "";
    return text.substr(0, text.find_first_of("\r\n"));
  };
  const std::string line = first_line(link);
  if (!line.starts_with("gitdir: /")) return;
  const std::string own = line.substr(line.find('/'));
  const std::string common = base::normal_path(base::join(own, first_line(base::join(own, "commondir"))));
  if (base::below(common, own) && reads.stamp(base::join(common, "HEAD")).type == base::FileType::File)
    tools.for_commands.push_back({common, engine::LocalTree{common}});
}

// A debugger starts at the project's root, or in the folder that a unit names.
Words ForeignProject::debug_flags() const {
  Words flags{fmt::format("-fdebug-prefix-map={}/=", sandbox::work_folder)};
  if (context.toolchain.compiler(false).is_clang) flags.emplace_back("-fdebug-compilation-dir=.");
  // Many projects run their tests under Valgrind, which reads clang's DWARF 5 only since version 3.20.
  if (context.toolchain.is_bundled()) flags.emplace_back("-fdebug-default-version=4");
  flags.push_back(fmt::format("-fdebug-prefix-map={}/={}/", base::relative_to(build, actions::out_folder),
                              actions::out_folder));
  for (const Sources& sources : sources_) {
    for (const std::string& spelt : {in_sandbox(sources.path), base::relative_to(build, sources.path)}) {
      if (sources.shown != sources.path)
        flags.push_back(fmt::format("-fdebug-prefix-map={}/={}", spelt,
                                    sources.shown.empty() ? "" : sources.shown + "/"));
    }
  }
  return flags;
}

Words ForeignProject::debug_flags_in_build() const {
  return {tools.driver.is_clang ? "-fdebug-compilation-dir=" + build
                                : "-fdebug-prefix-map=/proc/self/cwd=" + build};
}

void ForeignProject::choose_settings(actions::ToolChoices& choices) {
  const bool is_host = context.platform.is_host();
  if (!is_host) settings.system.clear();

  settings.finds_all = (context.toolchain.finds_host_libraries() && (is_member() || scripted)) ||
                       std::ranges::count(settings.system, "*") > 0;
  settings.platform = context.platform;
  if (const std::string sdk = context.toolchain.apple_sdk(); !sdk.empty())
    settings.frameworks = in_sandbox(sdk + "/System/Library/Frameworks");
  settings.profile = context.profile.compile;
  settings.profile.position_independent = is_used;
  settings.build = in_sandbox(build);
  settings.is_dependency = !is_member();
  const std::string& asked = context.request.foreign.prefix;
  settings.prefix = is_member() && target.owner->is_chosen && !asked.empty() ? asked
                    : is_used                                                ? in_sandbox(prefix)
                                                                             : "/usr/local";
  // No installed file then names a folder of the build.
  if (scripted) settings.prefix = "/nonexistent";
  for (const project::ForeignOption& option : keys.keys.options)
    settings.options[option.name.value] = is_cmake() ? option.for_cmake : option.for_meson;

  choices.profile = settings.profile;
  choices.c_flags = values_of(context.profile.c_flags);
  choices.cxx_flags = values_of(context.profile.cxx_flags);
  choices.link_flags = profile_link_flags(context);
  choices.stripping = context.profile.stripping();
  if (settings.profile.debug_info) choices.debug_flags = debug_flags();
  if (context.measures_coverage() && context.toolchain.compiler(false).is_clang)
    choices.debug_flags.push_back("-fcoverage-compilation-dir=" + settings.build);
  choices.sees_host = !settings.system.empty();
  choices.finds_all = settings.finds_all;
  choices.system = settings.system;
  choices.runner = optional_runner(context);
}

// Python lists the folder of its script, so a Meson in /usr/bin would run again for each program that is
// installed.
void ForeignProject::add_meson() {
  meson_ = {program("meson")};
  const std::string script = context.engine().reads().text(meson_.front()).value_or("");
  std::string_view rest = script;
  const Words interpreter =
      script.starts_with("#!") ? base::split(base::pop_line(rest).substr(2), " \t\r") : Words();
  if (interpreter.size() == 1 && base::basename(interpreter.front()).starts_with("python") &&
      base::basename(base::parent(meson_.front())) == "bin") {
    tools.files.push_back({"bin/meson", engine::Literal{script, true}});
    meson_ = {interpreter.front(), actions::input_in_sandbox("bin/meson")};
  }
  tools.files.push_back(actions::meson_machine_file(settings));
  tools.environment.push_back("NINJA=" + program("ninja"));
  add_wraps();
}

// A dependency of a wrap's name takes the place of its download.
void ForeignProject::add_wraps() {
  for (const auto& [used, folder] : settings.fetched) {
    const std::optional<std::string> wrap = source_text("subprojects/" + used + ".wrap");
    if (!wrap) continue;
    const actions::Options wrap_keys = actions::read_wrap(*wrap);
    const auto named = wrap_keys.find("directory");
    const auto inner = base::RelativePath::parse(
        base::join(top.inner, "subprojects/" + (named != wrap_keys.end() ? named->second : used)));
    if (inner)
      std::ranges::find(sources_, top.root, &Sources::root)
          ->layers.push_back({inner->str(), engine::Link{folder}});
  }
}

const std::string& ForeignProject::program(std::string_view tool) const {
  if (const auto found = tools.programs.find(tool); found != tools.programs.end()) return found->second;
  throw base::Error(
      "ENV0002",
      fmt::format("'{}' is built by {}, and '{}' is not on PATH", name, is_cmake() ? "CMake" : "Meson", tool),
      fmt::format("install it; on Debian, `apt install {}`", tool == "ninja"   ? "ninja-build"
                                                             : tool == "ctest" ? "cmake"
                                                                               : tool),
      keys.source.span);
}

std::string ForeignProject::maker() const { return scripted ? "" : project::project_maker(package()); }

Words ForeignProject::meson() const { return meson_; }

std::string ForeignProject::locate(std::string_view path) const {
  const std::string whole =
      base::normal_path(path.starts_with('/') ? std::string(path) : base::join(settings.build, path));
  return std::string(base::below(sandbox::work_folder, whole).value_or(whole));
}

std::optional<std::string> ForeignProject::source_text(const std::string& inner) const {
  const RootedPath file{top.root, base::join(top.inner, inner)};
  if (file.root->tree->find(file.inner).type != base::FileType::File) return std::nullopt;
  return read_text(context.engine(), file);
}

std::map<std::string, std::string> ForeignProject::source_places() const {
  std::map<std::string, std::string> places;
  for (const Sources& sources : sources_) places[sources.path] = sources.root->disk;
  return places;
}

std::string ForeignProject::on_disk(const std::string& text) const {
  if (!base::contains(text, sandbox::work_folder) && !base::contains(text, "../")) return text;
  // A mark keeps each replacement from being replaced again.
  const std::string& mark = sandbox::work_folder_mark;
  const std::string out = in_sandbox(actions::out_folder);
  std::string result =
      base::replace_all(text, base::relative_to(build, actions::out_folder) + "/", out + "/");
  result = base::replace_all(result, std::string(sandbox::work_folder) + "/", mark);
  for (const Sources& sources : sources_) {
    result = base::replace_all(result, mark + sources.path + "/", sources.root->disk + "/");
    if (result.ends_with(mark + sources.path))
      result = base::replace_all(result, mark + sources.path, sources.root->disk);
  }
  const engine::Folders& folders = context.engine().folders();
  return base::replace_all(base::replace_all(result, mark + "out/", folders.out + "/"), mark,
                           folders.root + "/");
}

std::shared_ptr<const engine::ViewSpec> ForeignProject::view(Use use, const Layers& layers,
                                                             const Layers& inputs) const {
  const bool is_command = use == Use::Command;
  engine::ViewSpec mounts = use == Use::Compile ? headers_ : whole_;
  base::append(mounts, is_command            ? tools.for_commands
                       : use == Use::Compile ? tools.for_compiles
                                             : tools.for_links);
  for (const Sources& sources : sources_) {
    engine::LayeredTree tree = layered(sources.root->source, is_command && sources.shows_repository);
    tree.is_writable = is_command;
    base::append(tree.layers, sources.layers);
    std::ranges::copy_if(layers, std::back_inserter(tree.layers), [](const engine::Layer& layer) {
      return std::holds_alternative<engine::Layer::Changes>(layer.content);
    });
    mounts.push_back({sources.path, std::move(tree)});
  }
  mounts.push_back({build, engine::LayeredTree{.layers = layers, .is_writable = is_command}});
  if (is_command) {
    engine::LayeredTree files{.layers = tools.files};
    base::append(files.layers, inputs);
    mounts.push_back({std::string(actions::inputs_folder), std::move(files)});
  } else if (use == Use::Compile) {
    mounts.push_back({std::string(actions::inputs_folder), engine::InputFolder{}});
  }
  return std::make_shared<const engine::ViewSpec>(std::move(mounts));
}

engine::Action ForeignProject::command(Words arguments, std::shared_ptr<const engine::ViewSpec> view) const {
  engine::Action action{.arguments = std::move(arguments),
                        .environment = tools.environment,
                        .folder = build,
                        .view = std::move(view)};
  base::append(action.environment, Words{"PYTHONHASHSEED=0", "SOURCE_DATE_EPOCH=0"});
  base::append(action.environment,
               actions::instrumented_environment(context.profile.compile.instrumentation));
  action.policy.has_fixed_paths = true;
  return action;
}

}  // namespace rules
