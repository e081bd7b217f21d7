// Reads [features], and checks all that one manifest can tell of them.
#pragma once

#include "project/manifest/document.h"

namespace project {

inline constexpr std::string_view default_feature = "default";

// `table` is null if there is none. The manifest has its dependencies. Throws PKG0020 and PKG0010.
std::vector<Feature> read_features(const Value* table, const Manifest& manifest);

// "NAME", "dep:NAME", "NAME/FEATURE" or "NAME?/FEATURE".
FeatureItem parse_feature_item(const Text& text);

const Feature* find_feature(const std::vector<Feature>& features, std::string_view name);
// Throws PKG0020. `owner` says whose they are.
const Feature& require_feature(const std::vector<Feature>& features, const Text& name,
                               std::string_view owner);

// Of every kind, in the order: plain, build, dev.
std::vector<const Dependency*> dependencies_in(const Manifest& manifest);

}  // namespace project
