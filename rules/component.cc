#include "rules/component.h"

#include <ranges>

#include "actions/paths.h"

#include <algorithm>

#include "rules/manifest/keys.h"

namespace rules {

std::string Component::table() const {
  return program == nullptr ? "native"
                            : std::string(traits_of(program->kind).table) + "." + program->name.value;
}

bool asks_for_host(const Native& native) {
  // D's runtime is such a library.
  const bool has_d =
      std::ranges::any_of(native.sources, [](const Text& pattern) { return pattern.value.ends_with(".d"); });
  return (has_d && !native.better_c.value_or(false)) || !native.pkg_config.empty() ||
         std::ranges::any_of(native.libs,
                             [](const Text& name) { return !actions::is_toolchain_library(name.value); });
}

bool Component::has_d() const {
  return std::ranges::any_of(units,
                             [](const Unit& unit) { return unit.language->family == actions::Family::D; });
}

bool Component::has_cxx() const {
  return std::ranges::any_of(units, [](const Unit& unit) { return unit.language->is_cxx; });
}

const Component& Context::root_library() const {
  return std::ranges::find_if(libraries, [](const auto& library) { return library.first->is_root(); })
      ->second;
}

void Context::keep_maps(engine::Action& link) const {
  const std::string maps = base::join(base::join(folder, actions::audit_folder), "maps");
  const std::string_view place = base::parent(base::below(folder, link.outputs.front().publish).value_or(""));
  for (engine::Output& output : link.outputs | std::views::drop(1)) {
    if (output.name.ends_with(".map")) output.publish = base::join(base::join(maps, place), output.name);
  }
}

}  // namespace rules
