#include "project/manifest/dependencies.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/manifest/fields.h"
#include "project/manifest/foreign.h"
#include "project/manifest/native_table.h"
#include "project/manifest/parse.h"
#include "project/manifest/source.h"

namespace project {
namespace {

void refuse_if_given(const Value* key, const Value& table) {
  if (key == nullptr) return;
  throw base::Error("PKG0003", fmt::format("`{}` has no meaning under [{}]", key->key().value, table.path()),
                    "write it where a package names its dependency, under [dependencies]", key->key().span);
}

void refuse_own_source(const Table& table) {
  for (const Value& value : table.values()) {
    if (std::ranges::count(fields::dependency, value.key().value, &Field::name) > 0) continue;
    throw base::Error(
        "PKG0003", fmt::format("`{}` cannot stand beside `workspace = true`", value.key().value),
        "the source is written once, under [workspace.dependencies] in the top manifest", value.key().span);
  }
}

Dependency read_dependency(const Value& entry, const Value& all, DependencyTable kind) {
  if (entry.is_text()) {
    throw base::Error(
        "PKG0003", fmt::format("`{}` has only a version, and there is no registry", entry.path()),
        fmt::format("say where it is: {0} = {{ path = \"../{0}\" }}", entry.key().value), entry.span());
  }
  Table table = entry.table();
  Dependency dependency{checked_name(entry.key(), "a package")};
  const auto [is_public, optional, features, default_features, workspace] =
      find_fields(table, fields::dependency);
  if (kind != DependencyTable::Plain) refuse_if_given(optional, all);
  if (kind == DependencyTable::Override || kind == DependencyTable::Workspace)
    refuse_if_given(workspace, all);
  if (kind == DependencyTable::Override) {
    refuse_if_given(features, all);
    refuse_if_given(default_features, all);
  }
  if (is_public != nullptr) dependency.is_public = is_public->flag();
  if (optional != nullptr) dependency.is_optional = optional->flag();
  if (features != nullptr) dependency.features = read_texts(*features, NativeKey::Form::Word);
  if (default_features != nullptr) dependency.default_features = default_features->flag();
  dependency.is_from_workspace = workspace != nullptr && workspace->flag();
  if (dependency.is_from_workspace) {
    refuse_own_source(table);
  } else {
    dependency.foreign = read_foreign_keys(table);
    dependency.source = read_source(entry, table);
  }
  return dependency;
}

}  // namespace

std::vector<Dependency> read_dependencies(const Value& value, DependencyTable kind) {
  std::vector<Dependency> dependencies;
  const Table all = value.table();
  for (const Value& entry : all.values()) dependencies.push_back(read_dependency(entry, value, kind));
  return dependencies;
}

}  // namespace project
