#include "project/profile.h"

#include <fmt/core.h>

#include <algorithm>

namespace project {
namespace {

const std::map<std::string, Profile>& built_in() {
  static const std::map<std::string, Profile> profiles{
      {"debug", {{.optimisation = 0, .debug_info = true}}},
      {"release", {{.optimisation = 2, .debug_info = true, .defines = {"NDEBUG"}}}},
      {"asan",
       {{.optimisation = 1, .debug_info = true, .instrumentation = actions::Instrumentation::Address}}},
      {"tsan",
       {{.optimisation = 1, .debug_info = true, .instrumentation = actions::Instrumentation::Thread}}},
      {"coverage",
       {{.optimisation = 0, .debug_info = true, .instrumentation = actions::Instrumentation::Coverage}}},
  };
  return profiles;
}

const ProfileTable* table_of(const Manifest& root, const std::string& name) {
  const auto found = std::ranges::find_if(
      root.profiles, [&](const ProfileTable& table) { return table.name.value == name; });
  return found == root.profiles.end() ? nullptr : &*found;
}

std::string choices(const Manifest& root) {
  std::vector<std::string> names;
  for (const auto& [name, profile] : built_in()) names.push_back(name);
  for (const ProfileTable& table : root.profiles) {
    if (!built_in().contains(table.name.value)) names.push_back(table.name.value);
  }
  return "use one of: " + base::join_words(names, ", ");
}

bool exists(const Manifest& root, const std::string& name) {
  return built_in().contains(name) || table_of(root, name) != nullptr;
}

Profile resolve(const Manifest& root, const std::string& name, size_t depth) {
  constexpr size_t deepest = 100;
  const ProfileTable* table = table_of(root, name);
  if (table == nullptr) return built_in().at(name);
  Profile profile;
  if (const std::optional<Text>& parent = table->inherits) {
    if (!exists(root, parent->value)) {
      throw base::Error("PKG0002", fmt::format("there is no profile '{}'", parent->value), choices(root),
                        parent->span);
    }
    if (depth > std::min(root.profiles.size(), deepest)) {
      throw base::Error("PKG0002", fmt::format("the profile '{}' inherits from itself", name),
                        "let one of the circle inherit from \"debug\" or \"release\"", parent->span);
    }
    profile = resolve(root, parent->value, depth + 1);
  } else if (built_in().contains(name)) {
    profile = built_in().at(name);
  } else {
    throw base::Error("PKG0002", fmt::format("the profile '{}' has no `inherits`", name),
                      "add inherits = \"debug\" or inherits = \"release\"", table->name.span);
  }
  actions::CompileOptions& compile = profile.compile;
  compile.optimisation = table->opt.value_or(compile.optimisation);
  compile.debug_info = table->debug_info.value_or(compile.debug_info);
  compile.deny_warnings = table->deny_warnings.value_or(compile.deny_warnings);
  compile.fast_math = table->fast_math.value_or(compile.fast_math);
  compile.lto = table->lto.value_or(compile.lto);
  profile.strip = table->strip.value_or(profile.strip);
  profile.splits_debug = table->split_debug.value_or(profile.splits_debug);
  profile.precompiles = table->precompile.value_or(profile.precompiles);
  base::append(compile.flags, values_of(table->flags));
  base::append(compile.defines, values_of(table->defines));
  base::append(profile.flags, table->flags);
  base::append(profile.c_flags, table->c_flags);
  base::append(profile.cxx_flags, table->cxx_flags);
  base::append(profile.link_flags, table->link_flags);
  return profile;
}

}  // namespace

Profile resolve_profile(const Manifest& root, const std::string& name) {
  for (const ProfileTable& table : root.profiles) resolve(root, table.name.value, 0);
  if (!exists(root, name))
    throw base::Error("CLI0001", fmt::format("there is no profile '{}'", name), choices(root));
  return resolve(root, name, 0);
}

}  // namespace project
