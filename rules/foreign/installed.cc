#include "rules/foreign/installed.h"

#include "actions/compile/headers.h"
#include "actions/foreign/paths.h"
#include "actions/kinds.h"

namespace rules {
namespace {

constexpr std::string_view placeholder_start = "Tenon builds this file when it is needed: ";

engine::ActionId add_install_step(const ForeignProject& project, const Layers& layers,
                                  std::string_view what) {
  actions::Words arguments = actions::foreign_helper_command("install");
  base::append(arguments, project.is_cmake() ? actions::Words{project.program("cmake"), "--install", "."}
                                             : project.meson());
  if (!project.is_cmake()) base::append(arguments, actions::Words{"install", "--no-rebuild"});
  engine::Action action =
      project.command(std::move(arguments), project.view(ForeignProject::Use::Command, layers));
  action.kind = actions::kind("install");
  action.name = std::string(what) + " " + project.build;
  action.label = project.name;
  action.environment.push_back("DESTDIR=" + actions::in_sandbox(actions::output_path("root")));
  // Files have the same time here, which CMake takes to mean that they are the same.
  action.environment.emplace_back("CMAKE_INSTALL_ALWAYS=1");
  action.outputs = {{.name = "root", .is_folder = true}};
  action.policy.prepares_folders = true;
  action.policy.priority = actions::before_compiles;
  return project.context.registry.add(std::move(action), {.is_third_party = true});
}

// What installing needs of the build.
class Needs {
 public:
  explicit Needs(Steps& steps) : steps_(steps), project_(steps.project()) {
    for (const ninja::Edge& edge : steps.graph().edges) {
      for (const ninja::Nodes* outputs : {&edge.outputs, &edge.implicit_outputs}) {
        for (ninja::Node* output : *outputs) {
          if (!edge.is_phony()) made_.emplace(project_.locate(output->path), output);
        }
      }
    }
    for (const auto& [file, place] : steps.configured().installed_files())
      add(project_.locate(file), place + "/");
  }

  ninja::Nodes goals;
  Layers placeholders;

 private:
  void add(const std::string& path, const std::string& place) {
    bool is_known = steps_.configured().has(path) || !base::below(project_.build, path);
    if (const auto found = made_.find(path); found != made_.end()) return add_node(path, *found->second);
    for (auto inner = made_.lower_bound(path + "/"); inner != made_.end() && base::below(path, inner->first);
         ++inner) {
      const ninja::Edge& edge = *inner->second->producer;
      if ((actions::is_header(inner->first) || is_built_by_default(edge)) && !makes_binary(edge) &&
          !steps_.call_of(edge))
        goals.push_back(inner->second);
      is_known = true;
    }
    // Some command makes it without saying so.
    if (is_known) return;
    const bool is_for_people = base::contains(place, "/man/") || base::contains(place, "/doc/") ||
                               (place.ends_with("/bin/") && !project_.target.owner->is_for_build);
    if (is_for_people && !project_.scripted) {
      placeholders.push_back({std::string(*base::below(project_.build, path)), engine::Literal{}});
    } else if (!std::exchange(needs_all_, true)) {
      base::append(goals, steps_.graph().default_goals());
    }
  }

  // Beside those edges, a folder of the build holds the stamps of targets such as `install` and `format`.
  bool is_built_by_default(const ninja::Edge& edge) {
    if (!default_edges_) {
      default_edges_.emplace();
      for (ninja::Nodes left = steps_.graph().default_goals(); !left.empty();) {
        const ninja::Edge* next = left.back()->producer;
        left.pop_back();
        if (next != nullptr && default_edges_->insert(next).second) base::append(left, next->all_inputs());
      }
    }
    return default_edges_->contains(&edge);
  }

  void add_node(const std::string& path, ninja::Node& node) {
    const ninja::Edge& edge = *node.producer;
    const std::optional<std::string_view> inner = base::below(project_.build, path);
    const ninja::Node* binary = binary_behind(node);
    if (!inner || binary == nullptr ||
        (makes_binary(edge) && &node != edge.outputs.front() && !path.ends_with(".a")))
      return goals.push_back(&node);
    if (binary != &node)
      return placeholders.push_back(
          {std::string(*inner), engine::Link{std::string(base::basename(binary->path))}});
    placeholders.push_back(
        {std::string(*inner), engine::Literal{std::string(placeholder_start) + node.path, true}});
    // A library's generators may make headers that no rule names.
    if (!base::basename(path).starts_with("lib")) return;
    for (const ninja::Node* object : edge.inputs) {
      if (object->producer != nullptr) base::append_new(goals, object->producer->order_only_inputs);
    }
  }

  Steps& steps_;
  const ForeignProject& project_;
  std::map<std::string, ninja::Node*> made_;
  std::optional<std::set<const ninja::Edge*>> default_edges_;
  bool needs_all_ = false;
};

bool is_shared_library(std::string_view path) {
  return base::contains(base::basename(path), ".so") || base::contains(path, ".dll") ||
         path.ends_with(".dylib");
}

}  // namespace

std::string plain_library_name(std::string_view name) {
  name = base::basename(name.substr(name.rfind(':') + 1));
  std::string plain = base::lower_case(name.substr(0, name.find('.')));
  if (plain.starts_with("lib") && plain.size() > 3) plain.erase(0, 3);
  if (plain.ends_with("_a")) plain.resize(plain.size() - 2);
  for (const char* part : {"static", "shared", "-", "_"}) plain = base::replace_all(plain, part, "");
  return plain.substr(0, plain.find_last_not_of("0123456789") + 1);
}

Installed install_without_binaries(Steps& steps) {
  const ForeignProject& project = steps.project();
  engine::Engine& engine = project.context.engine();
  const Needs needs(steps);
  Layers layers = steps.layers(steps.lower(needs.goals));
  base::append(layers, needs.placeholders);
  // A placeholder has no run path to change.
  for (const auto& [path, text] : steps.configured().install_scripts()) {
    const std::string whole = project.locate(path);
    if (const auto inner = base::below(project.build, whole); inner && base::contains(text, "file(RPATH_"))
      layers.push_back(
          {std::string(*inner), engine::Literal{base::replace_all(text, "file(RPATH_", "set(UNUSED_")}});
  }
  const engine::ActionId action = add_install_step(project, layers, "describe");

  const std::string inner = project.settings.prefix.substr(1);
  Installed installed{{{action, 0, inner}}};
  for (const cache::TreeEntry& entry : engine.tree({action})->entries()) {
    const std::optional<std::string_view> path = base::below(inner, entry.path);
    if (!path || entry.type != base::FileType::File) continue;
    if (path->ends_with(".cmake") || path->ends_with(".pc"))
      installed.descriptions.emplace(*path, engine.read({action, 0, entry.path}));
    const auto is_this_file = [&](const engine::Layer& placeholder) {
      const auto* literal = std::get_if<engine::Literal>(&placeholder.content);
      return literal != nullptr && !literal->text.empty() && literal->text.size() == entry.size &&
             base::Digest::of(literal->text) == entry.digest;
    };
    if (const auto found = std::ranges::find_if(needs.placeholders, is_this_file);
        found != needs.placeholders.end())
      installed.binaries.emplace(
          *path, steps.graph().find(
                     std::get<engine::Literal>(found->content).text.substr(placeholder_start.size())));
  }
  if (project.scripted || engine.tree({action})->find(inner) == nullptr) return installed;
  engine.publisher().list().declare(project.prefix, project.maker());
  engine.link(project.prefix, installed.tree.from);
  return installed;
}

engine::ActionId add_install(Steps& steps, const StepList& built) {
  return add_install_step(steps.project(), steps.layers(built), "install");
}

Provided provide_installed(const Installed& installed, Steps& steps) {
  // CMake's modules prefer a shared library, so one goes if it has a static twin and no package needs it.
  const auto is_spare = [&](const std::string& path) {
    const auto is_twin = [&](const auto& other) {
      return !is_shared_library(other.first) && other.first.ends_with(".a") &&
             plain_library_name(other.first) == plain_library_name(path);
    };
    const auto names_it = [&](const auto& file) {
      return file.first.ends_with(".cmake") && base::contains(file.second, base::basename(path));
    };
    return is_shared_library(path) && std::ranges::any_of(installed.binaries, is_twin) &&
           std::ranges::none_of(installed.descriptions, names_it);
  };
  engine::LayeredTree whole{installed.tree};
  ninja::Nodes goals;
  for (const auto& [path, node] : installed.binaries) {
    if (!is_spare(path)) goals.push_back(steps.graph().find(node->path));
  }
  steps.lower(goals);
  std::map<std::string, engine::Produced> shared;
  for (const auto& [path, node] : installed.binaries) {
    whole.layers.push_back({path, engine::Layer::Removal{}});
    if (is_spare(path)) continue;
    whole.layers.back().content = steps.content(*node);
    if (const std::string name = steps.shared_name_of(*node); !name.empty())
      shared[name] = steps.content(*node);
  }
  if (!shared.empty()) shared.insert(steps.loaded_libraries().begin(), steps.loaded_libraries().end());
  const std::string& prefix = steps.project().prefix;
  return {prefix, {{prefix, std::move(whole)}}, {{prefix, installed.tree}}, {}, std::move(shared)};
}

}  // namespace rules
