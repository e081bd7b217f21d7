#include "rules/foreign/configure.h"

#include <fmt/core.h>

#include "actions/compile/headers.h"
#include "actions/foreign/cmake_files.h"
#include "actions/foreign/configure_log.h"
#include "actions/foreign/meson_files.h"
#include "actions/kinds.h"
#include "ninja/parser.h"
#include "rules/foreign/help.h"

namespace rules {
namespace {

std::optional<std::string> text_in(engine::ActionId configure, const std::string& path,
                                   engine::Engine& engine) {
  const cache::TreeEntry* entry = engine.tree({configure})->find(path);
  if (entry == nullptr || entry->type != base::FileType::File) return std::nullopt;
  return engine.read({configure, 0, path}, {ninja::Limits().bytes, "BLD0014", "split the project"});
}

bool is_library_or_header(const std::string& path) {
  return actions::is_header(path) || base::contains(base::basename(path), ".so") || path.ends_with(".a") ||
         path.ends_with(".cmake") || base::contains(path, "/include");
}

}  // namespace

engine::ActionId add_configure(engine::Action action, const ForeignProject& project, bool is_quiet) {
  action.kind = actions::kind("configure");
  action.label = project.name + (project.target.owner->is_for_build ? " for this machine" : "");
  action.outputs = {{.name = "changes", .is_folder = true, .holds_changes = true}};
  action.policy.keeps_failure_in = project.build + "@failed";
  action.policy.priority = actions::before_compiles;
  action.policy.has_distinct_times = true;
  const auto explain = [&project](actions::Explanation& explanation, std::string_view log,
                                  const engine::Failure& failure) {
    explain_configure(project, log, failure, explanation);
  };
  return project.context.registry.add(
      std::move(action),
      {.is_quiet = is_quiet,
       .declared = project.scripted ? std::optional(project.keys.source.span) : std::nullopt,
       .explainer = std::make_shared<const actions::Explainer>(explain),
       .maker = project.maker()});
}

ninja::Graph read_build_graph(engine::ActionId configure, const ForeignProject& project) try {
  return ninja::parse("build.ninja", [&](const std::string& path) {
    return text_in(configure, project.locate(path), project.context.engine());
  });
} catch (const base::Error& error) {
  base::Diagnostic diagnostic = error.diagnostic();
  diagnostic.message = fmt::format(
      "{} of '{}': {}",
      diagnostic.span ? fmt::format("{}:{}", diagnostic.span->file, diagnostic.span->line) : "build.ninja",
      project.name, diagnostic.message);
  diagnostic.span.reset();
  throw base::Error(diagnostic);
}

Configured::Configured(const ForeignProject& project) : project(project) {
  actions::ConfigureSettings settings = project.settings;
  configure(settings, true, "");
  const bool ignores_sizes = !asks_for_sizes();
  has_own_install_rules =
      !project.is_used || !project.is_cmake() ||
      std::ranges::any_of(installed_files(), is_library_or_header, &actions::Options::value_type::first);
  if (!has_own_install_rules) settings.options[std::string(actions::installs_libraries_option)] = "ON";
  if (!ignores_sizes || !has_own_install_rules) configure(settings, ignores_sizes, " again");
  if (!project.is_cmake()) {
    name = project.name;
    version = actions::read_project_version(text("meson-info/intro-projectinfo.json").value_or(""));
    return;
  }
  const std::string cache = text("CMakeCache.txt").value_or("");
  name = actions::cache_value(cache, "CMAKE_PROJECT_NAME");
  version = actions::cache_value(cache, "CMAKE_PROJECT_VERSION");
  require_hooks(cache);
  if (version.empty()) version = installed_version();
  if (!project.scripted) warn_of_unused_options();
}

void Configured::configure(const actions::ConfigureSettings& settings, bool ignores_sizes,
                           std::string_view variant) {
  actions::Words arguments;
  if (project.is_cmake()) {
    arguments = {project.program("cmake")};
    base::append(arguments, actions::cmake_arguments(settings, project.program("ninja")));
  } else {
    const std::optional<std::string> declared = project.source_text("meson.options");
    arguments = project.meson();
    base::append(arguments,
                 actions::meson_arguments(
                     settings, declared ? *declared : project.source_text("meson_options.txt").value_or("")));
  }
  engine::Action step = project.command(std::move(arguments), project.view(ForeignProject::Use::Command, {}));
  step.name = fmt::format("configure {}{}", project.build, variant);
  step.policy.ignores_sizes = ignores_sizes;
  action = add_configure(std::move(step), project, !variant.empty());
  graph = read_build_graph(action, project);
}

// Both tools look at every source, and a source's size changes with each edit. So sizes are in the step's key
// only if a build file can tell them.
bool Configured::asks_for_sizes() const {
  const ninja::Node* build_file = graph.find("build.ninja");
  if (build_file == nullptr || build_file->producer == nullptr) return true;
  const std::string top = project.locate(project.settings.source);
  const std::string root =
      top.substr(0, top.size() - (project.top.inner.empty() ? 0 : project.top.inner.size() + 1));
  return std::ranges::any_of(build_file->producer->all_inputs(), [&](const ninja::Node* input) {
    const std::string path = project.locate(input->path);
    const std::optional<std::string_view> inner = base::below(root, path);
    if (!inner) return false;
    const RootedPath file{project.top.root, std::string(*inner)};
    if (file.root->tree->find(file.inner).type != base::FileType::File) return false;
    std::string text = base::lower_case(read_text(project.context.engine(), file));
    std::erase_if(text, [](char c) { return base::contains(" \t\r\n", {&c, 1}); });
    return base::contains(text, project.is_cmake() ? "file(size" : ".size(");
  });
}

void Configured::require_hooks(const std::string& cache) const {
  const auto part = [&](const char* which) {
    return std::stoi("0" + actions::cache_value(cache, fmt::format("CMAKE_CACHE_{}_VERSION", which)));
  };
  const std::pair found(part("MAJOR"), part("MINOR"));
  const bool needs_hooks = !project.scripted && (project.is_used || !project.settings.system.empty());
  if (needs_hooks && found < std::pair(3, 24)) {
    throw base::Error(
        "ENV0002",
        fmt::format("'{}' needs CMake 3.24 to be a dependency or to have `system`, and this is {}.{}",
                    project.name, found.first, found.second),
        "put a later `cmake` first on PATH");
  }
}

// For a project that does not give its version to `project`.
std::string Configured::installed_version() const {
  for (const auto& [file, place] : installed_files()) {
    const bool is_module = file.ends_with(".pc");
    const std::string content =
        is_module || base::lower_case(file).ends_with("version.cmake") ? text(file).value_or("") : "";
    const std::string_view start = is_module ? "\nVersion:" : "\nset(PACKAGE_VERSION ";
    const size_t at = content.find(start);
    std::string_view rest =
        at == std::string::npos ? "" : std::string_view(content).substr(at + start.size());
    if (const actions::Words words = base::split(base::pop_line(rest), " \")");
        !words.empty() && !base::contains(words.front(), "$"))
      return words.front();
  }
  return {};
}

void Configured::warn_of_unused_options() {
  const actions::Words unused =
      actions::unused_variables(base::without_colour(project.context.engine().result(action)->log));
  for (const project::ForeignOption& option : project.keys.keys.options) {
    const std::string variable = option.name.value.substr(0, option.name.value.find(':'));
    if (std::ranges::count(unused, variable) == 0 || variable == no_warnings_as_errors) continue;
    const std::optional<std::string> meant =
        base::nearest(variable, actions::cache_names(text("CMakeCache.txt").value_or("")));
    warnings.push_back(
        {.code = "BLD0017",
         .message = fmt::format("the project '{}' does not use the option {}", project.name, variable),
         .help = meant ? fmt::format("did you mean `{}`?", *meant) : "check its spelling, or remove it",
         .span = option.name.span,
         .severity = base::Severity::Warning});
  }
}

std::optional<std::string> Configured::text(const std::string& inner) const {
  return text_in(action, project.locate(inner), project.context.engine());
}

bool Configured::has(const std::string& path) const {
  return project.context.engine().tree({action})->find(path) != nullptr;
}

actions::Options Configured::installed_files() const {
  if (!project.is_cmake())
    return actions::read_installed_files(text("meson-info/intro-installed.json").value_or("{}"));
  actions::Options files;
  for (const auto& [path, script] : install_scripts())
    files.merge(actions::read_install_script(script).files);
  return files;
}

std::map<std::string, std::string> Configured::install_scripts() const {
  std::map<std::string, std::string> scripts;
  for (actions::Words left{"cmake_install.cmake"}; project.is_cmake() && !left.empty();) {
    const auto [script, is_new] = scripts.emplace(left.back(), text(left.back()).value_or(""));
    left.pop_back();
    if (is_new) base::append(left, actions::read_install_script(script->second).includes);
  }
  return scripts;
}

}  // namespace rules
