#include "rules/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "actions/d/ldc.h"
#include "actions/paths.h"
#include "rules/flags.h"
#include "rules/include_help.h"
#include "rules/precompiled.h"
#include "rules/system_headers.h"
#include "rules/trees.h"

namespace rules {
namespace {

// Each must match some file, so that a misspelt one cannot pass in silence.
Patterns checked_patterns(const PackageFiles& files, const Texts& patterns) {
  std::vector<Place> places;
  for (const Text& pattern : patterns) {
    const Place& place = places.emplace_back(files.parse(pattern));
    // What lies behind a link that leads out cannot be checked, and is just what needs excluding.
    const std::string fixed = place.inner.substr(0, place.inner.find_first_of("*?"));
    if (!place.root->tree || !place.root->tree->find(fixed).escapes) files.glob(pattern);
  }
  return Patterns(places);
}

const actions::Language& language_of(const Place& source, const Text& pattern) {
  if (const actions::Language* language = actions::language_of(source.inner)) return *language;
  std::vector<std::string> endings;
  for (const actions::Language& language : actions::languages) endings.emplace_back(language.ending);
  throw base::Error("PKG0002", fmt::format("'{}' is in no language that Tenon compiles", source.label()),
                    "sources end in " + base::join_words(endings, " ") + "; headers need no listing",
                    pattern.span);
}

void add_folder(Place folder, std::vector<Place>& path) {
  const auto same = [&](const Place& other) {
    return other.root == folder.root && other.inner == folder.inner;
  };
  if (std::ranges::none_of(path, same)) path.push_back(std::move(folder));
}

// The same file by the name that has no link in it.
Place without_links(const Place& file) { return {file.root, file.root->tree->find(file.inner).path}; }

// The files of each pattern, each file once. What `**` reaches through a link gives way to any other name of
// it.
std::vector<std::vector<Place>> sources_of(const PackageFiles& files, const Native& native) {
  const Patterns excluded = checked_patterns(files, native.exclude);
  std::vector<std::vector<Place>> sources(native.sources.size());
  std::vector<std::pair<size_t, Place>> linked;
  std::unordered_set<std::string> seen;
  const bool may_repeat = native.sources.size() > 1;
  for (size_t i = 0; i < sources.size(); ++i) {
    for (auto& [source, type] : files.matches(native.sources[i], excluded)) {
      if (type == base::FileType::Link && base::contains(native.sources[i].value, "**")) {
        linked.emplace_back(i, std::move(source));
      } else if (!may_repeat || seen.insert(source.path()).second) {
        sources[i].push_back(std::move(source));
      }
    }
  }
  if (linked.empty()) return sources;
  for (const std::vector<Place>& some : sources) {
    for (const Place& source : some) seen.insert(without_links(source).path());
  }
  for (auto& [i, source] : linked) {
    if (seen.insert(without_links(source).path()).second) sources[i].push_back(std::move(source));
  }
  for (std::vector<Place>& some : sources) std::ranges::sort(some, {}, &Place::inner);
  return sources;
}

std::vector<Unit> units_of(Component& component, const Native& native, std::string_view group) {
  const PackageFiles& files = *component.files;
  std::vector<std::vector<Place>> sources = sources_of(files, native);
  std::vector<Unit> units;
  for (size_t i = 0; i < sources.size(); ++i) {
    const Text& pattern = native.sources[i];
    for (Place& source : sources[i]) {
      const actions::Language& language = language_of(source, pattern);
      if (language.family != actions::Family::C) {
        const std::string inner = files.parse(pattern).inner;
        add_folder({source.root, std::string(base::parent(inner.substr(
                                     0, std::min(inner.find_first_of("*?"), inner.size()) + 1)))},
                   component.import_path);
      }
      if (language.family == actions::Family::Pascal) {
        component.pascal_sources.push_back(std::move(source));
      } else {
        units.push_back({std::move(source), &language, group});
      }
    }
  }
  return units;
}

void add_folders(const PackageFiles& files, const Texts& folders, std::vector<Place>& path) {
  for (const Text& text : folders) add_folder(files.folder(text), path);
}

// Its place below the folder of objects. Two roots never share a name here.
std::string unit_path(const Component& component, const Unit& unit) {
  const Place& source = unit.source;
  const std::string root =
      source.root->name.empty() ? (source.inner.starts_with('@') ? "@" : "") : "@" + source.root->name + "/";
  return fmt::format("{}/{}/{}{}", component.package().name(),
                     unit.group.empty() ? component.table() : fmt::format("library.{}", unit.group), root,
                     source.inner);
}

actions::Words flags_of(const Component& component, const Texts& flags, actions::FlagsOf tool,
                        const Context& context) {
  return resolve_flags(*component.files, flags, tool, context.engine()).words;
}

ResolvedFlags profile_flags(const Context& context) {
  if (context.profile.flags.empty()) return {};
  return resolve_flags(*context.root_library().files, context.profile.flags, actions::FlagsOf::Compile,
                       context.engine());
}

bool measures_coverage(const Context& context) {
  return context.profile.compile.instrumentation == actions::Instrumentation::Coverage;
}

// Adds what other packages show, each folder once.
void add_mounts(engine::ViewSpec others, engine::ViewSpec& own) {
  // With slashes added, a folder sorts right before all that it holds. What is in the root package's
  // folder and not in its out/ is in the package.
  std::ranges::stable_sort(others, {}, [](const engine::ViewMount& mount) { return mount.path + "/"; });
  const bool sees_root =
      std::ranges::any_of(others, [](const engine::ViewMount& mount) { return mount.path.empty(); });
  const size_t first_other = own.size();
  for (engine::ViewMount& mount : others) {
    const bool nested = own.size() > first_other && (!own.back().path.empty() || mount.path.empty()) &&
                        base::below(own.back().path, mount.path);
    const bool in_root = sees_root && !mount.path.empty() && !base::below("out", mount.path);
    if (!nested && !in_root) own.push_back(std::move(mount));
  }
}

void add_profile_files(const Context& context, engine::ViewSpec& mounts) {
  for (const PathInFlag& path : profile_flags(context).paths) {
    if (!path.place) continue;
    // A header may include its neighbours.
    const bool is_header = path.found.use == actions::PathUse::Header;
    const std::string& inner = path.place->inner;
    PackageFiles::mount({path.place->root, is_header ? std::string(base::parent(inner)) : inner}, mounts);
  }
}

// For each set of flags, whether its units need a folder for the files that the flags make.
std::vector<bool> needs_side_folders(const Component& component, const Context& context) {
  std::vector<std::optional<bool>> known(component.flag_sets.size());
  for (const Unit& unit : component.units) {
    if (known[unit.flags] || unit.language->family != actions::Family::C) continue;
    known[unit.flags] = actions::needs_side_folder(component.flag_sets[unit.flags],
                                                   context.toolchain.compiler(unit.language->is_cxx),
                                                   measures_coverage(context));
  }
  std::vector<bool> needs;
  needs.reserve(known.size());
  for (const std::optional<bool>& answer : known) needs.push_back(answer.value_or(false));
  return needs;
}

void add_units(Component& component, const Native& native, std::string_view group, const Context& context) {
  std::vector<Unit> units = units_of(component, native, group);
  if (native.pch) check_header(*component.files, *native.pch);
  std::vector<Patterns> rule_patterns;
  rule_patterns.reserve(native.files.size());
  for (const FileRule& rule : native.files)
    rule_patterns.push_back(checked_patterns(*component.files, rule.match));

  const actions::CompileOptions common = common_options(component, native, context);
  std::map<std::tuple<const actions::Language*, bool, std::vector<size_t>>, size_t> known;
  for (Unit& unit : units) {
    std::vector<size_t> rules;
    for (size_t i = 0; i < rule_patterns.size(); ++i) {
      if (rule_patterns[i].match(unit.source)) rules.push_back(i);
    }
    const auto [place, added] =
        known.try_emplace({unit.language, unit.source.root->foreign, rules}, component.flag_sets.size());
    unit.flags = place->second;
    if (!added) continue;
    actions::CompileOptions options = common;
    options.deny_warnings &= !unit.source.root->foreign;
    if (unit.language->family == actions::Family::D) {
      options.includes = import_folders(component, context);
      options.flags = flags_of(component, native.d_flags, actions::FlagsOf::D, context);
      component.needs_d_runtime |= !native.better_c.value_or(false);
      if (component.needs_d_runtime && !context.target.is_host()) {
        throw base::Error(
            "BLD0004",
            fmt::format(
                "'{}' needs D's runtime, which this machine has only for itself, and the build is for {}",
                unit.source.label(), context.target.name()),
            fmt::format("set betterC = true under [{}], or build it without --target", component.table()),
            native.sources.front().span);
      }
      component.flag_sets.push_back(
          actions::Ldc::flags(options, context.target, native.better_c.value_or(false)));
      continue;
    }
    const std::optional<Text>& standard = unit.language->is_cxx ? native.cxx_standard : native.c_standard;
    options.standard = standard ? standard->value : unit.language->is_cxx ? "gnu++17" : "gnu17";
    for (const size_t i : rules) {
      base::append(options.defines, values_of(native.files[i].defines));
      base::append(options.flags,
                   flags_of(component, native.files[i].flags, actions::FlagsOf::Compile, context));
    }
    actions::Words& flags =
        component.flag_sets.emplace_back(actions::compile_flags(context.toolchain, *unit.language, options));
    if (unit.source.root->foreign) continue;
    Forwarding forwarding = mark_system_headers(flags, component, context, unit.language->is_cxx);
    if (!forwarding.headers.empty()) component.forwarding.emplace(unit.flags, std::move(forwarding));
  }
  component.units.insert(component.units.end(), std::make_move_iterator(units.begin()),
                         std::make_move_iterator(units.end()));
}

}  // namespace

actions::CompileOptions common_options(const Component& component, const Native& native,
                                       const Context& context) {
  actions::CompileOptions options = context.profile.compile;
  options.flags = profile_flags(context).words;
  options.sees_host = component.sees_host;
  std::vector<Place> own;
  if (&native != &component.native) {
    add_folders(*component.files, native.include, own);
    add_folders(*component.files, native.private_include, own);
  }
  base::append(own, component.include_path);
  for (const Place& folder : own) options.includes.push_back(folder.path());
  for (const Component* library : component.visible)
    base::append(options.defines, values_of(library->native.public_defines));
  base::append(options.defines, values_of(component.native.public_defines));
  base::append(options.defines, values_of(native.defines));
  base::append(options.flags, component.pkg_cflags);
  base::append(options.flags, flags_of(component, native.flags, actions::FlagsOf::Compile, context));
  return options;
}

void plan_units(Component& component, const Context& context) {
  add_folders(*component.files, component.native.include, component.include_path);
  add_folders(*component.files, component.native.private_include, component.include_path);
  for (const Component* library : component.visible)
    add_folders(*library->files, library->native.include, component.include_path);
  add_units(component, component.native, "", context);
  for (const SourceGroup& group : component.script.groups)
    add_units(component, group.native, group.name.value, context);
}

actions::Words import_folders(const Component& component, const Context& context) {
  std::vector<Place> folders = component.import_path;
  for (const Component* library : component.visible) {
    if (library->files == component.files) base::append(folders, library->import_path);
  }
  base::append(folders, component.include_path);
  actions::Words paths{context.bindings_folder()};
  for (const Place& folder : folders) base::append_new(paths, actions::Words{folder.path()});
  return paths;
}

engine::Input add_own_object(const std::string& path, std::string source, const Context& context) {
  const std::string file = base::join(actions::inputs_folder, std::string(base::basename(path)) + ".c");
  engine::ViewSpec mounts = context.toolchain.mounts(false, {});
  mounts.push_back({std::string(actions::inputs_folder), engine::InputFolder{}});
  const actions::Language& c = *actions::language_of(file);
  engine::Action action = actions::compile_action(
      context.toolchain, context.engine().reads(), file, c,
      actions::compile_flags(
          context.toolchain, c,
          {.position_independent = context.target.format != actions::Format::Wasm, .standard = "gnu17"}),
      std::make_shared<const engine::ViewSpec>(std::move(mounts)));
  action.kind = "generate";
  action.name = path;
  action.label = base::basename(path);
  action.inputs = {{file, engine::Literal{std::move(source)}}};
  return {path, engine::Produced{context.steps.add(std::move(action), {.foreign = true})}};
}

TreeNames trees_read_by(const Component& component, const actions::Target& target) {
  TreeNames names = trees_named_by(component.native);
  names.merge(trees_named_by(component.package().manifest.generated, target));
  names.insert(component.script.trees.begin(), component.script.trees.end());
  return names;
}

engine::ViewSpec sources_seen_by(const Component& component, const Context& context) {
  TreeNames names = trees_named_by(component.native);
  const bool is_tool = component.program != nullptr && component.program->kind == ProgramKind::Tool;
  if (!is_tool) names.merge(trees_read_by(context.libraries.at(&component.package()), context.target));
  names.emplace("");
  if (!std::get<engine::AssembledTree>(component.files->roots().at("gen").source).files.empty())
    names.emplace("gen");

  engine::ViewSpec own;
  for (const auto& [name, root] : component.files->roots()) {
    if (names.contains(name)) own.push_back({root.path, root.source});
  }
  engine::ViewSpec others;
  for (const Component* library : component.visible) {
    if (library->files == component.files) continue;
    for (const Text& folder : library->native.include)
      PackageFiles::mount(library->files->parse(folder), others);
  }
  if (!component.package().is_root()) add_profile_files(context, others);
  add_mounts(std::move(others), own);
  return own;
}

void show_profile_files(const Context& context, engine::ViewSpec& mounts) {
  engine::ViewSpec files;
  add_profile_files(context, files);
  add_mounts(std::move(files), mounts);
}

void add_compiles(Component& component, const Context& context) {
  if (component.units.empty()) return;
  engine::ViewSpec mounts = sources_seen_by(component, context);
  std::optional<actions::Ldc> ldc;
  std::shared_ptr<const engine::ViewSpec> d_view;
  if (component.has_d()) {
    engine::ViewSpec d_mounts = ldc.emplace(context.engine().reads(), context.host).mounts();
    base::append(d_mounts, mounts);
    if (component.modules_root.tree)
      d_mounts.push_back({component.modules_root.path, component.modules_root.source});
    d_view = std::make_shared<const engine::ViewSpec>(std::move(d_mounts));
  }
  base::append(mounts, context.toolchain.mounts(component.sees_host, component.host_folders));
  if (precompiles(component) || !component.forwarding.empty())
    mounts.push_back({std::string(actions::inputs_folder), engine::InputFolder{}});
  const std::vector<bool> needs_side_folder = needs_side_folders(component, context);
  if (std::ranges::count(needs_side_folder, true) > 0)
    mounts.push_back(actions::side_folder_mount(context.objects_folder()));
  const auto view = std::make_shared<const engine::ViewSpec>(std::move(mounts));
  const auto explainer =
      std::make_shared<const Explainer>([&component, &context](Explanation& explanation, std::string_view log,
                                                               const engine::Failure& /*failure*/) {
        explain_missing_include(component, context, log, explanation.diagnostics.front());
        if (base::contains(log, "\nimport path[0] = ")) explanation.diagnostics.front().help = import_help;
      });
  PrecompiledHeaders headers(component, context, explainer);
  for (const Unit& unit : component.units) {
    const std::string path = unit_path(component, unit);
    std::optional<actions::SideFolder> side;
    if (needs_side_folder[unit.flags]) side = {context.objects_folder(), path, measures_coverage(context)};
    engine::Action action =
        unit.language->family == actions::Family::D
            ? ldc->compile(unit.source.path(), component.flag_sets[unit.flags], d_view)
            : actions::compile_action(context.toolchain, context.engine().reads(), unit.source.path(),
                                      *unit.language, component.flag_sets[unit.flags], view, side);
    action.policy.searches = true;
    if (const auto found = component.forwarding.find(unit.flags); found != component.forwarding.end())
      base::append(action.inputs, found->second.headers);
    headers.give_to(action, unit);
    std::string object = fmt::format("{}/{}.o", context.objects_folder(), path);
    action.name = object;
    action.label = unit.source.label();
    const engine::ActionId id = context.steps.add(
        std::move(action),
        {.package = component.program != nullptr && component.program->kind == ProgramKind::Tool
                        ? component.program->name.value
                        : component.package().name(),
         .language = unit.language->name,
         .foreign = unit.source.root->foreign,
         .explainer = explainer});
    component.objects.push_back({std::move(object), engine::Produced{id}});
  }
}

}  // namespace rules
