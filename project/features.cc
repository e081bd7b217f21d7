#include "project/features.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/manifest/features.h"
#include "project/manifest/parse.h"

namespace project {

std::vector<const Dependency*> dependencies_of(const Package& package) {
  std::vector<const Dependency*> all = dependencies_in(package.manifest);
  if (!package.is_member) all.resize(all.size() - package.manifest.dev_dependencies.size());
  return all;
}

void FeatureResolver::start(const PackageList& members, const PackageList& chosen,
                            const FeatureOptions& options) {
  for (const Package* member : options.with_defaults ? members : chosen) {
    ask(*member, "");
    if (options.with_defaults) ask(*member, default_feature);
  }
  if (options.all || options.of_all_members) {
    for (const Package* member : options.of_all_members ? members : chosen) {
      for (const Feature& feature : member->manifest.features) ask(*member, feature.name.value);
    }
  }
  for (const std::string& listed : options.names) {
    for (const std::string& name : base::split(listed, ", ")) ask_named(name, members, chosen);
  }
}

void FeatureResolver::ask_named(const std::string& name, const PackageList& members,
                                const PackageList& chosen) {
  const FeatureItem item = parse_feature_item({name});
  bool is_known = false;
  std::vector<std::string> known;
  for (const Package* member : members) {
    const bool is_chosen = std::ranges::count(chosen, member) > 0;
    for (const Feature& feature : member->manifest.features)
      known.push_back(is_chosen ? feature.name.value : member->name() + "/" + feature.name.value);
    const auto is_named = [&](const Dependency* each) { return each->name.value == item.dependency; };
    if (is_chosen && std::ranges::any_of(dependencies_of(*member), is_named)) {
      apply(item, *member);
    } else if (item.dependency.empty() ? is_chosen && find_feature(member->manifest.features, name) != nullptr
                                       : member->name() == item.dependency) {
      ask(*member, item.feature.value);
    } else {
      continue;
    }
    is_known = true;
  }
  if (is_known || name == default_feature) return;
  throw base::Error("PKG0020",
                    chosen.size() == 1
                        ? fmt::format("the package '{}' has no feature '{}'", chosen.front()->name(), name)
                        : fmt::format("no member has the feature '{}'", name),
                    choices_for(name, known, "declare it under [features]"));
}

void FeatureResolver::use(const Dependency& dependency) {
  const std::string& name = dependency.name.value;
  asked_.emplace_back(name, Text());
  if (dependency.default_features.value_or(true))
    asked_.emplace_back(name, Text{std::string(default_feature)});
  for (const Text& feature : dependency.features) asked_.emplace_back(name, feature);
}

void FeatureResolver::apply(const FeatureItem& item, const Package& package) {
  if (item.dependency.empty()) asked_.emplace_back(package.name(), item.feature);
  for (const Dependency* dependency : dependencies_of(package)) {
    if (dependency->name.value != item.dependency) continue;
    if (!item.feature.value.empty()) if_turned_on_[dependency].push_back(item.feature);
    if (dependency->is_optional && !item.is_weak) {
      // So that a layer of the dependency's name holds too.
      if (!item.feature.value.empty() && find_feature(package.manifest.features, item.dependency) != nullptr)
        ask(package, item.dependency);
      if (turned_on_.insert(dependency).second) use(*newly_on_.emplace_back(&package, dependency).second);
    }
    if (!is_on(*dependency)) continue;
    for (const Text& feature : std::exchange(if_turned_on_[dependency], {}))
      asked_.emplace_back(item.dependency, feature);
  }
}

void FeatureResolver::step(const Package& package) {
  const Text name = std::move(asked_.front().second);
  asked_.pop_front();
  if (!features_[&package].insert(name.value).second) return;
  const std::vector<Feature>& features = package.manifest.features;
  if (name.value.empty()) {
    for (const Dependency* dependency : dependencies_of(package)) {
      if (!dependency->is_optional) use(*dependency);
    }
  } else if (name.value != default_feature || find_feature(features, name.value) != nullptr) {
    for (const FeatureItem& item :
         require_feature(features, name, fmt::format("the package '{}'", package.name())).items)
      apply(item, package);
  }
}

std::vector<std::string> FeatureResolver::features_of(const Package& package) const {
  std::vector<std::string> names;
  const auto on = features_.find(&package);
  for (const Feature& feature : package.manifest.features) {
    if (on != features_.end() && on->second.contains(feature.name.value)) names.push_back(feature.name.value);
  }
  return names;
}

}  // namespace project
