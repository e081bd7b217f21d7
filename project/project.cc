#include "project/project.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "project/outputs/output_base.h"
#include "project/own_names.h"
#include "project/script/generate_commands.h"
#include "project/script/manifest_checks.h"
#include "project/script/script.h"
#include "project/selection.h"
#include "project/toolchains.h"

namespace project {
namespace {

// The packages of each configuration, before their scripts run.
struct Unscripted {
  std::vector<ConfiguredPackage> packages;
  FilesByPackage files;  // of each package, for scripts to load from
};

// The members and all that they link or, `for_build`, the [build-dependencies] and all that those link.
std::set<const Package*> packages_of(const Packages& packages, bool for_build) {
  PackageList left;
  const auto add = [&](const std::vector<Edge>& edges) {
    for (const Edge& edge : edges) left.push_back(edge.package);
  };
  for (const Package& package : packages.all) {
    if (for_build) {
      add(package.build_dependencies);
    } else if (package.is_member || package.is_top()) {
      left.push_back(&package);
      add(package.dev_dependencies);
    }
  }
  std::set<const Package*> found;
  while (!left.empty()) {
    const Package* next = left.back();
    left.pop_back();
    if (found.insert(next).second) add(next->dependencies);
  }
  return found;
}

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

// A declared compiler puts its own `flags` on its links.
Profile with_toolchain_flags(Profile profile, const ToolchainTable* toolchain) {
  if (toolchain == nullptr) return profile;
  Texts flags = toolchain->cc ? Texts() : toolchain->flags;
  base::append(flags, toolchain->link_flags);
  profile.link_flags.insert(profile.link_flags.begin(), flags.begin(), flags.end());
  return profile;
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

Project::Project(actions::Registry& registry, Manifest top, Request request)
    : registry_(registry),
      engine_(registry.engine()),
      request_(std::move(request)),
      profile_(
          with_toolchain_flags(resolve_profile(top, request_.profile), declared_for(request_.platform, top))),
      build_profile_{.compile = {.optimisation = 1}, .precompiles = profile_.precompiles},
      folder_(project::output_folder(request_.profile, request_.platform)),
      sources_(registry, request_.fetch),
      packages_(resolve_packages(std::move(top), request_, sources_, engine_)),
      targets_(configure()) {}

// After its script.
void Project::finish_configuring(ConfiguredPackage& package) {
  add_generate_commands(package);
  // The defaults alone make no library.
  if (!package.has_native) package.native = {.form = package.native.form};
  if (package.is_for_build) return;
  if (package.package().is_top()) package.script.trees.merge(trees_named_by(profile_));
  if (!request_.only_binding || &package.package() != &only_chosen(packages_.get())) return;
  package.native.keys.bindings = {*request_.only_binding};
  Text& header = package.native.keys.bindings.front().header;
  if (!header.value.starts_with('/')) return;
  if (const std::optional<std::string_view> inner = base::below(package.package().folder, header.value)) {
    header.value = "./" + std::string(*inner);
    return;
  }
  package.reads_system_header = actions::is_system_folder(header.value);
  header.value = add_outside_tree(package.files, header, registry_);
}

engine::Future<TargetGraph> Project::configure() {
  const auto unscripted = engine_.defer({packages_.node()}, [this] {
    const Packages& packages = packages_.get();
    const std::set<const Package*> chosen(packages.chosen.begin(), packages.chosen.end());
    Unscripted all;
    for (const bool for_build : {false, true}) {
      const std::set<const Package*> needed = packages_of(packages, for_build);
      for (const Package& package : packages.all) {
        if (!needed.contains(&package)) continue;
        const PackageFiles files(package, engine_,
                                 fmt::format("{}/{}/{}", for_build ? actions::build_tools_folder : folder_,
                                             engine::generated_folder, package.name()));
        if (all.files.emplace(&package, files).second) check_own_names(files);
        all.packages.push_back(
            configure_package(files, for_build, !for_build && chosen.contains(&package), request_));
      }
    }
    return all;
  });

  using Scripts = std::map<size_t, engine::Future<ConfiguredPackage>>;  // by the package's place in that list
  const auto scripts = engine_.defer({unscripted.node()}, [this, unscripted] {
    const Package& top = packages_.get().top();
    const std::vector<ConfiguredPackage>& all = unscripted.get().packages;
    PackageList with_scripts;
    Scripts nodes;
    for (size_t i = 0; i < all.size(); ++i) {
      // A project that has no manifest did not write its build.star for Tenon.
      const std::optional<Foreign>& foreign = all[i].package().manifest.foreign;
      const bool is_scripted = !(foreign && foreign->is_implied) && has_script(all[i].files);
      if (!is_scripted && !has_checks(all[i])) continue;
      if (is_scripted) with_scripts.push_back(&all[i].package());
      const auto run = [this, unscripted, &package = all[i], &top,
                        output = std::make_shared<ScriptOutput>()] {
        return run_script(package, {registry_, sources_, package.is_for_build ? "host" : request_.profile,
                                    package.is_for_build ? build_profile_ : profile_, unscripted.get().files,
                                    top, output->start(request_)});
      };
      nodes.emplace(i, engine_.defer({}, run));
    }
    require_trust(top, with_scripts);
    return nodes;
  });

  return engine_.defer({scripts.node()}, [this, unscripted, scripts] {
    engine::NodeIds running;
    for (const auto& [index, script] : scripts.get()) running.push_back(script.node());
    engine_.require(running);
    std::deque<ConfiguredPackage> configured;
    for (const ConfiguredPackage& package : unscripted.get().packages) {
      const auto script = scripts.get().find(configured.size());
      finish_configuring(
          configured.emplace_back(script != scripts.get().end() ? script->second.get() : package));
    }
    return TargetGraph(packages_.get(), std::move(configured), request_);
  });
}

std::map<const Package*, TreeNames> Project::trees_to_fetch(const TreeNames& more_of_start) {
  const TargetGraph& graph = targets_.get();
  std::map<const Package*, TreeNames> trees;
  for (const Package& package : packages_.get().all) {
    trees[&package] = package.shown == request_.start ? more_of_start : TreeNames();
  }
  const Package& top = packages_.get().top();
  if (const ToolchainTable* toolchain = declared_for(request_.platform, top.manifest))
    trees[&top].merge(trees_named_by(*toolchain, top.manifest));
  Targets all = graph.libraries();
  std::ranges::copy_if(graph.programs(), std::back_inserter(all),
                       [](const Target* program) { return program->package().is_member; });
  for (const Target* test : graph.programs()) {
    for (const auto& [name, program] : test->started) all.push_back(program);
  }
  for (const Target* target : with_script_programs(all))
    trees[&target->package()].merge(trees_read_by(*target));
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
    for (const ConfiguredPackage& owner : targets_.get().configured())
      with_trees(owner.files, wanted.at(&owner.package()), sources_, registry_);
    return save_lock(packages_.get(), sources_.lock());
  });
}

const actions::DeclaredToolchain& Project::fetch_toolchain() {
  const Package& top = packages_.get().top();
  if (const ToolchainTable* toolchain = declared_for(request_.platform, top.manifest))
    toolchain_ = project::fetch_toolchain(*toolchain, top, sources_, registry_);
  return toolchain_;
}

engine::Future<std::vector<SourceArchive>> Project::fetch_archives() {
  return engine_.defer({packages_.node()}, [this] {
    std::vector<SourceRequest> requests;
    for (const Package& package : packages_.get().all) {
      if (package.named != nullptr) requests.push_back({{package.name()}, package.named, package.named_by});
      TreeNames names;
      for (const VendorTree& tree : package.manifest.trees) names.insert(tree.name.value);
      base::append(requests, tree_requests(package, names));
    }
    std::erase_if(requests,
                  [](const SourceRequest& request) { return request.source->kind == Source::Kind::Path; });
    engine::NodeIds fetches;
    fetches.reserve(requests.size());
    for (const SourceRequest& request : requests) fetches.push_back(sources_.fetch(request).node());
    engine_.require(fetches);
    std::vector<SourceArchive> archives;
    archives.reserve(requests.size());
    for (const SourceRequest& request : requests) archives.push_back(sources_.archive_of(request));
    save_lock(packages_.get(), sources_.lock());
    return archives;
  });
}

void Project::lock_trees_of(const Targets& targets) {
  engine::NodeIds unlocked;
  for (const Target* target : targets) {
    if (target->package().manifest.trees.empty()) continue;
    TreeNames names = trees_read_by(*target);
    names.merge(trees_read_by(target->siblings->native()));
    for (const SourceRequest& tree : tree_requests(target->package(), names)) {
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
