#include "project/project.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/manifest/keys.h"
#include "project/out/output_base.h"
#include "project/own_names.h"
#include "project/script/script.h"

namespace project {
namespace {

using FilesByPackage = std::map<const Package*, PackageFiles>;
using Scripts = std::map<const Package*, engine::Future<ConfiguredPackage>>;

// A script that had to wait starts again and prints the same lines, which are not shown twice.
class ScriptOutput {
 public:
  std::function<void(std::string_view)> start(const Request& request) {
    if (!request.print) return {};
    return [this, &request, count = size_t{0}](std::string_view line) mutable {
      if (++count <= shown_) return;
      shown_ = count;
      request.print(line);
    };
  }

 private:
  size_t shown_ = 0;
};

// For `tenon update`: adds the git trees that are locked or asked for, even if only other platforms read
// them. Drops the trees that are not from git, since an update cannot move those.
void keep_git_trees(const Package& package, const std::vector<std::string>& asked, const LockState& lock,
                    TreeNames& names) {
  for (const VendorTree& tree : package.manifest.trees) {
    const std::string& name = tree.name.value;
    if (lock.has({name, package.name()}) || std::ranges::count(asked, name) > 0) names.insert(name);
    if (tree.source.kind != Source::Kind::Git) names.erase(name);
  }
}

std::vector<std::string> git_source_names(const Packages& packages, const LockState& lock) {
  std::vector<std::string> names;
  for (const Package& package : packages.all) {
    if (lock.has({package.name()}) || package.is_fetched()) names.push_back(package.name());
    for (const VendorTree& tree : package.manifest.trees) {
      if (tree.source.kind == Source::Kind::Git) names.push_back(tree.name.value);
    }
  }
  return names;
}

}  // namespace

Project::Project(actions::Registry& registry, Manifest root, Request request)
    : registry_(registry),
      engine_(registry.engine()),
      request_(with_implied_library(std::move(request), root)),
      profile_(resolve_profile(root, request_.profile)),
      folder_(project::output_folder(request_.profile, request_.platform)),
      sources_(registry, request_.fetch),
      packages_(resolve_packages(std::move(root), sources_, engine_)),
      targets_(configure()) {}

ConfiguredPackage Project::with_layers(const PackageFiles& files) const {
  const bool is_shared = files.package().is_root() && request_.library == Library::Shared;
  return {files, for_target(files.package().manifest.library, request_.platform, is_shared)};
}

void Project::apply_request(ConfiguredPackage& root) {
  root.script.trees.merge(trees_named_by(profile_));
  if (request_.library == Library::Static)
    std::erase_if(root.keys.bindings, std::mem_fn(&Binding::loads_own_library));
  if (!request_.only_binding) return;
  root.keys.bindings = {*request_.only_binding};
  Text& header = root.keys.bindings.front().header;
  if (!header.value.starts_with('/')) return;
  root.reads_system_header = actions::is_system_folder(header.value);
  header.value = add_outside_tree(root.files, header, registry_);
}

engine::Future<TargetGraph> Project::configure() {
  const auto files = engine_.defer({packages_.node()}, [this] {
    FilesByPackage all;
    for (const Package& package : packages_.get().all) {
      const std::string gen = fmt::format("{}/{}/{}", folder_, engine::generated_folder, package.name());
      check_own_names(all.try_emplace(&package, package, engine_, gen).first->second);
    }
    return all;
  });

  const auto scripts = engine_.defer({files.node()}, [this, files] {
    const Package& root = packages_.get().root();
    PackageList with_scripts;
    for (const Package& package : packages_.get().all) {
      if (has_script(files.get().at(&package))) with_scripts.push_back(&package);
    }
    require_trust(root, with_scripts);
    Scripts nodes;
    for (const Package* package : with_scripts) {
      const auto run = [this, files, package, &root, output = std::make_shared<ScriptOutput>()] {
        return run_script(with_layers(files.get().at(package)), {registry_, sources_, request_, profile_,
                                                                 files.get(), root, output->start(request_)});
      };
      nodes.emplace(package, engine_.defer({}, run));
    }
    return nodes;
  });

  return engine_.defer({scripts.node()}, [this, files, scripts] {
    const Packages& packages = packages_.get();
    engine::NodeIds running;
    for (const Package& package : packages.all) {
      if (const auto script = scripts.get().find(&package); script != scripts.get().end())
        running.push_back(script->second.node());
    }
    engine_.require(running);
    std::deque<ConfiguredPackage> configured;
    for (const Package& package : packages.all) {
      const auto script = scripts.get().find(&package);
      configured.push_back(script != scripts.get().end() ? script->second.get()
                                                         : with_layers(files.get().at(&package)));
    }
    apply_request(configured.front());
    return TargetGraph(packages, std::move(configured), request_.platform);
  });
}

std::map<const Package*, TreeNames> Project::trees_to_fetch(const TreeNames& more_of_root) {
  const TargetGraph& graph = targets_.get();
  std::map<const Package*, TreeNames> trees{{&packages_.get().root(), more_of_root}};
  for (const Targets* targets : {&graph.libraries(), &graph.programs()}) {
    for (const Target* target : *targets)
      trees[&target->package()].merge(trees_read_by(*target, request_.platform));
  }
  if (const std::optional<std::vector<std::string>>& asked = request_.fetch.update) {
    check_update(*asked, git_source_names(packages_.get(), sources_.lock()));
    for (auto& [package, names] : trees) keep_git_trees(*package, *asked, sources_.lock(), names);
  }
  return trees;
}

engine::Future<std::vector<LockChange>> Project::fetch_all(const TreeNames& trees) {
  return engine_.defer({targets_.node()}, [this, trees] {
    const std::map<const Package*, TreeNames> wanted = trees_to_fetch(trees);
    engine::NodeIds fetches;
    for (const Package& package : packages_.get().all) {
      for (const SourceRequest& tree : tree_requests(package, wanted.at(&package)))
        fetches.push_back(sources_.fetch(tree).node());
    }
    engine_.require(fetches);
    for (const Target* library : targets_.get().libraries())
      with_trees(library->owner->files, wanted.at(&library->package()), sources_, registry_);
    return save_lock(packages_.get(), sources_.lock());
  });
}

void Project::lock_trees_of(const Targets& targets) {
  engine::NodeIds unlocked;
  for (const Target* target : targets) {
    if (target->package().manifest.trees.empty()) continue;
    for (const SourceRequest& tree :
         tree_requests(target->package(), trees_read_by(*target, request_.platform))) {
      const engine::NodeId fetch = sources_.fetch(tree).node();
      engine_.request(fetch);
      if (tree.source->kind == Source::Kind::Git && !sources_.lock().hash_of(tree.key, *tree.source))
        unlocked.push_back(fetch);
    }
  }
  engine_.require(unlocked);
  save_lock(packages_.get(), sources_.lock());
}

}  // namespace project
