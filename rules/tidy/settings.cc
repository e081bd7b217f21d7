#include "rules/tidy/settings.h"

#include "actions/paths.h"
#include "actions/tidy/tidy.h"

namespace rules {
namespace {

// Where clang-tidy looks, from a relative folder up to its root.
std::vector<std::string> settings_from(std::string_view folder) {
  std::vector<std::string> files{base::join(folder, actions::tidy_settings_name)};
  while (!folder.empty()) {
    folder = base::parent(folder);
    files.push_back(base::join(folder, actions::tidy_settings_name));
  }
  return files;
}

// Those above an absolute path, the nearest first.
std::vector<std::string> existing_settings_above(const std::string& path, engine::Engine& engine) {
  const std::string_view inner = base::below(engine.root(), path).value_or("");
  if (inner.empty()) return {};
  std::vector<std::string> files = settings_from(base::parent(inner));
  std::erase_if(files, [&](const std::string& file) {
    return engine.reads().type(base::join(engine.root(), file)) != base::FileType::File;
  });
  return files;
}

engine::ViewMount mount_at(const std::string& place, const std::string& file, engine::Engine& engine) {
  const std::string on_disk = base::join(engine.root(), file);
  return {place, engine::LocalTree{engine.reads().real_path(on_disk).value_or(on_disk)}};
}

}  // namespace

void show_tidy_settings(const Root& package, const std::set<std::string>& folders, engine::Engine& engine,
                        engine::ViewSpec& mounts) {
  for (engine::ViewMount& mount : mounts) {
    auto* tree = std::get_if<engine::LocalTree>(&mount.source);
    if (mount.path != package.path || tree == nullptr || !tree->filter) continue;
    sandbox::Filter filter = *tree->filter;
    for (const std::string& folder : folders) base::append_new(filter.include, settings_from(folder));
    tree->filter = std::make_shared<const sandbox::Filter>(std::move(filter));
  }
  for (const std::string& file : existing_settings_above(package.disk, engine))
    mounts.push_back(mount_at(file, file, engine));
}

// Its own dot files are not hidden. It lies in the folder of packages, wherever the user keeps it.
void show_tidy_settings(const ForeignProject& project, engine::ViewSpec& mounts) {
  engine::Engine& engine = project.context.engine();
  const std::string& folder = project.package().folder;
  const std::vector<std::string> places = settings_from(actions::packages_folder);
  const std::vector<std::string> above = existing_settings_above(folder, engine);
  for (size_t i = 0; i < std::min(places.size(), above.size()); ++i)
    mounts.push_back(mount_at(places[i], above[i], engine));
  // clang-tidy 19 takes `HeaderFilterRegex` from the file for its working folder, and not for the source.
  const std::vector<std::string> own =
      existing_settings_above(base::join(folder, actions::tidy_settings_name), engine);
  if (!own.empty())
    mounts.push_back(mount_at(settings_from(base::parent(project.build)).front(), own.front(), engine));
}

std::set<std::string> tidy_settings_for(const std::set<std::string>& sources, engine::Engine& engine) {
  std::set<std::string> files;
  for (const std::string& source : sources) {
    for (std::string& file : existing_settings_above(source, engine)) files.insert(std::move(file));
  }
  return files;
}

}  // namespace rules
