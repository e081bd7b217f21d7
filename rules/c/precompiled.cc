#include "rules/c/precompiled.h"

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

const Text* header_before(const Target& target, const Unit& unit) {
  return target.keys.pch && !unit.dialect.is_assembly() ? &*target.keys.pch : nullptr;
}

void PrecompiledHeaders::give_to(engine::Action& compile, const Unit& unit, const actions::Words& flags) {
  const Text* text = header_before(info_.target, unit);
  if (text == nullptr) return;
  const RootedPath header = info_.files.parse(*text);
  const auto [place, added] = made_.try_emplace({header.path(), unit.dialect.option, flags});
  if (added) place->second = add(header, compile, unit, flags);
  actions::start_from(compile, context_.toolchain.compiler(unit.dialect.is_cxx), header.path(),
                      {place->second});
}

engine::ActionId PrecompiledHeaders::add(const RootedPath& header, const engine::Action& compile,
                                         const Unit& unit, const actions::Words& flags) {
  engine::Action action = actions::precompile_action(context_.toolchain, context_.engine().reads(),
                                                     header.path(), unit.dialect, flags, compile.view);
  action.name =
      fmt::format("precompile {} {} {}", context_.folder, info_.target.object_folder(), made_.size());
  action.label = header.label();
  action.inputs = compile.inputs;  // forwarding headers
  action.policy.searches = true;
  action.policy.priority = actions::before_compiles;
  context_.registry.show_as(std::string(actions::precompiled_root), ".");
  return context_.registry.add(std::move(action),
                               {.is_third_party = header.root->is_third_party, .explainer = explainer_});
}

}  // namespace rules
