#include "rules/precompiled.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/compile/precompile.h"

namespace rules {

void check_header(const PackageFiles& files, const Text& header) {
  if (header.value.find_first_of("\"\\\r\n") != std::string::npos) {
    throw base::Error("PKG0002", fmt::format("no #include can name '{}'", header.value),
                      "give the header a path without quotes, backslashes or line breaks", header.span);
  }
  if (files.parse(header).root->tree) files.file(header);
}

const Text* header_before(const Component& component, const Unit& unit) {
  if (unit.language->family != actions::Family::C || unit.language->is_assembly()) return nullptr;
  const Native* native = &component.native;
  for (const SourceGroup& group : component.script.groups) {
    if (group.name.value == unit.group) native = &group.native;
  }
  return native->pch ? &*native->pch : nullptr;
}

bool precompiles(const Component& component) {
  return std::ranges::any_of(component.units,
                             [&](const Unit& unit) { return header_before(component, unit) != nullptr; });
}

void PrecompiledHeaders::give_to(engine::Action& compile, const Unit& unit) {
  const Text* text = header_before(component_, unit);
  if (text == nullptr) return;
  const Place header = component_.files->parse(*text);
  const auto [place, added] =
      made_.try_emplace({header.path(), unit.language->option, component_.flag_sets[unit.flags]});
  if (added) place->second = add(header, compile, unit);
  actions::start_from(compile, context_.toolchain.compiler(unit.language->is_cxx), header.path(),
                      {place->second});
}

engine::ActionId PrecompiledHeaders::add(const Place& header, const engine::Action& compile,
                                         const Unit& unit) {
  engine::Action action =
      actions::precompile_action(context_.toolchain, context_.engine().reads(), header.path(), *unit.language,
                                 component_.flag_sets[unit.flags], compile.view);
  action.name = fmt::format("precompile {} {} {} {}", context_.folder, component_.package().name(),
                            component_.table(), made_.size());
  action.label = header.label();
  action.inputs = compile.inputs;  // forwarding headers
  action.policy.searches = true;
  action.policy.weight = before_compiles;
  context_.steps.show_as(std::string(actions::precompiled_root), ".");
  return context_.steps.add(
      std::move(action), {.verb = "Precompiling", .foreign = header.root->foreign, .explainer = explainer_});
}

}  // namespace rules
