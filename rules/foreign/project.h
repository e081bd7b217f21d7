// A CMake or Meson project in one configuration, before it is configured: where it lies in every sandbox, and
// what its steps are given.
//
// Its sources are at out/pkg/NAME, whoever uses it, and its build folder is out/PROFILE/TRIPLE/.build/NAME. A
// step sees both as layered trees: what the configure step and the steps before it have changed lies over
// them.
#pragma once

#include "actions/foreign/settings.h"
#include "actions/foreign/tools.h"
#include "rules/context.h"

namespace rules {

using Layers = std::vector<engine::Layer>;

// A dependency as a foreign project finds it: installed in a prefix.
struct Provided {
  std::string prefix;
  engine::ViewSpec whole;
  engine::ViewSpec headers;        // the same, for a compile, which need not wait for the libraries
  actions::Words include_folders;  // those outside the prefix, by their paths in the sandbox
  std::map<std::string, engine::Produced> shared_libraries;  // by the names that they are loaded by
};

// What a script says of a project that it builds as a part of its package.
struct ScriptedProject {
  std::string name;
  project::Foreign keys;
  PackageFiles files;
  actions::Words environment;
};

class ForeignProject {
 public:
  enum class Use : uint8_t { Compile, Link, Command };

  // For a dynamic node, since it waits for the toolchain and the dependencies.
  ForeignProject(const Target& target, const Context& context,
                 std::optional<ScriptedProject> by_script = std::nullopt);

  const Package& package() const { return target.package(); }
  bool is_cmake() const { return keys.system == project::BuildSystem::CMake; }
  bool is_member() const { return package().is_member && !target.owner->is_for_build && !scripted; }
  // See engine::OutputList.
  std::string maker() const;
  // Throws ENV0002 if this machine lacks it.
  const std::string& program(std::string_view tool) const;
  // The words that start Meson.
  actions::Words meson() const;

  // From the project's root, or absolute, of a path that a build file spells.
  std::string locate(std::string_view path) const;
  // Of a file in the folder of the top build file. Nullopt if there is none.
  std::optional<std::string> source_text(const std::string& inner) const;
  // Each root of its sources, by its path from the project's root, and where that lies on disk.
  std::map<std::string, std::string> source_places() const;
  // The text with the user's paths in place of the sandbox's, for an editor.
  std::string on_disk(const std::string& text) const;

  // `layers` lie over the build folder, and their changes over the sources too. `inputs` are more files for
  // the folder of inputs.
  std::shared_ptr<const engine::ViewSpec> view(Use use, const Layers& layers,
                                               const Layers& inputs = {}) const;
  // It starts in the build folder, and may write there and in the sources.
  engine::Action command(actions::Words arguments, std::shared_ptr<const engine::ViewSpec> view) const;
  // For a compile whose source is spelt from the build folder.
  actions::Words debug_flags_in_build() const;

  const Target& target;
  const std::optional<ScriptedProject> scripted;
  const project::Foreign& keys;
  const std::string name;
  const Context& context;
  std::string build;
  std::string prefix;  // where its users find it installed
  RootedPath top;      // the folder of its top build file
  bool is_used = false;
  actions::ConfigureSettings settings;
  actions::Tools tools;
  std::map<std::string, engine::Produced> shared_libraries;  // of its dependencies

 private:
  struct Sources {
    std::string path;
    const Root* root = nullptr;
    std::string shown;  // from the project's root, as a debugger finds it
    bool shows_repository = false;
    Layers layers;
  };

  std::string add_sources(const Root& root, const Package& owner);
  void add_dependencies(actions::ToolChoices& choices);
  void add_repository(const Root& root);
  void add_wraps();
  void add_meson();
  void choose_settings(actions::ToolChoices& choices);
  actions::Words debug_flags() const;

  std::vector<Sources> sources_;
  engine::ViewSpec whole_;
  engine::ViewSpec headers_;
  actions::Words meson_;
};

// In a configuration's folder.

std::string prefix_folder(const Target& library, const Context& context);

// A package's [native], and then those of the packages that its own build finds, and that theirs find.
Targets with_foreign_dependencies(const Target& project);

// For a dynamic node: what each of those provides, in the order in which it is to be mounted.
std::vector<std::pair<const Target*, const Provided*>> provided_for(const Target& project,
                                                                    const Context& context);

}  // namespace rules
