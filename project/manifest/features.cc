#include "project/manifest/features.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "project/cycles.h"
#include "project/manifest/parse.h"

namespace project {
namespace {

const Dependency* find_dependency(const Manifest& manifest, std::string_view name) {
  for (const Dependency* dependency : dependencies_in(manifest)) {
    if (dependency->name.value == name) return dependency;
  }
  return nullptr;
}

void check_dependency(const FeatureItem& item, const Manifest& manifest) {
  const Dependency* dependency = find_dependency(manifest, item.dependency);
  if (dependency == nullptr) {
    throw base::Error(
        "PKG0020",
        fmt::format("a feature names '{}', which is no dependency of the package", item.dependency),
        "take it out of the feature, or name it under [dependencies] or [build-dependencies]",
        item.feature.span);
  }
  if (item.feature.value.empty() && !dependency->is_optional) {
    throw base::Error("PKG0020", fmt::format("the dependency '{}' is not optional", item.dependency),
                      "add optional = true to it, or take it out of the feature", item.feature.span);
  }
}

void add_features_of_dependencies(const Manifest& manifest, std::vector<Feature>& features) {
  std::set<std::string> named;
  for (const Feature& feature : features) {
    for (const FeatureItem& item : feature.items) {
      if (item.feature.value.empty()) named.insert(item.dependency);
    }
  }
  for (const Dependency* dependency : dependencies_in(manifest)) {
    const Text& name = dependency->name;
    if (!dependency->is_optional || named.contains(name.value) ||
        find_feature(features, name.value) != nullptr)
      continue;
    features.push_back({name, {{name.value, {"", name.span}}}});
  }
}

// A plain name is a dependency's if no other feature has it.
void resolve_plain_name(FeatureItem& item, const Feature& owner, const std::vector<Feature>& features,
                        const Manifest& manifest) {
  const Feature* named = find_feature(features, item.feature.value);
  if ((named == nullptr || named == &owner) && find_dependency(manifest, item.feature.value) != nullptr) {
    item.dependency = std::exchange(item.feature.value, {});
  } else {
    require_feature(features, item.feature, "the package");
  }
}

void refuse_feature_cycles(const std::vector<Feature>& features) {
  CycleCheck<Feature> check("features", "take one of them out of the other's list",
                            [](const Feature& feature) { return feature.name.value; });
  const auto edges_of = [&](const Feature& feature) {
    CycleCheck<Feature>::Edges edges;
    for (const FeatureItem& item : feature.items) {
      if (item.dependency.empty())
        edges.emplace_back(find_feature(features, item.feature.value), item.feature.span);
    }
    return edges;
  };
  for (const Feature& feature : features) check.visit(feature, edges_of);
}

}  // namespace

std::vector<const Dependency*> dependencies_in(const Manifest& manifest) {
  std::vector<const Dependency*> all;
  for (const auto* kind :
       {&manifest.dependencies, &manifest.build_dependencies, &manifest.dev_dependencies}) {
    for (const Dependency& dependency : *kind) all.push_back(&dependency);
  }
  return all;
}

FeatureItem parse_feature_item(const Text& text) {
  constexpr std::string_view prefix = "dep:";
  FeatureItem item{.feature = text};
  if (text.value.starts_with(prefix)) {
    item = {text.value.substr(prefix.size()), {"", text.span}};
  } else if (const size_t slash = text.value.find('/'); slash != std::string::npos) {
    item = {text.value.substr(0, slash), {text.value.substr(slash + 1), text.span}};
    item.is_weak = item.dependency.ends_with('?');
    if (item.is_weak) item.dependency.pop_back();
  }
  const bool is_plain = item.feature.value == text.value;
  if ((is_plain || is_valid_name(item.dependency)) &&
      (text.value.starts_with(prefix) || is_valid_name(item.feature.value)))
    return item;
  throw base::Error("PKG0020", fmt::format("'{}' names no feature", text.value),
                    R"(write "FEATURE", "DEPENDENCY" or "DEPENDENCY/FEATURE")", text.span);
}

const Feature* find_feature(const std::vector<Feature>& features, std::string_view name) {
  const auto found =
      std::ranges::find_if(features, [&](const Feature& each) { return each.name.value == name; });
  return found == features.end() ? nullptr : &*found;
}

const Feature& require_feature(const std::vector<Feature>& features, const Text& name,
                               std::string_view owner) {
  if (const Feature* found = find_feature(features, name.value)) return *found;
  std::vector<std::string> known;
  known.reserve(features.size());
  for (const Feature& feature : features) known.push_back(feature.name.value);
  throw base::Error("PKG0020", fmt::format("{} has no feature '{}'", owner, name.value),
                    choices_for(name.value, known, "declare it under [features]"), name.span);
}

std::vector<Feature> read_features(const Value* table, const Manifest& manifest) {
  constexpr size_t most_features = 1000;
  std::vector<Feature> features;
  if (table != nullptr) {
    const Table all = table->table();
    if (all.values().size() > most_features)
      table->refuse(fmt::format("has more than {} features", most_features), "split the package");
    for (const Value& entry : all.values()) {
      Feature& feature = features.emplace_back(checked_name(entry.key(), "a feature"));
      for (const Text& text : entry.texts()) feature.items.push_back(parse_feature_item(text));
    }
  }
  add_features_of_dependencies(manifest, features);
  for (Feature& feature : features) {
    for (FeatureItem& item : feature.items) {
      if (item.dependency.empty()) resolve_plain_name(item, feature, features, manifest);
      if (!item.dependency.empty()) check_dependency(item, manifest);
    }
  }
  refuse_feature_cycles(features);
  return features;
}

}  // namespace project
