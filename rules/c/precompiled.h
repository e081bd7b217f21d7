// A table's `pch`: one action for each language and set of flags among its units.
#pragma once

#include <map>
#include <tuple>

#include "rules/c/units.h"

namespace rules {

// Throws PKG0002 unless it is one file, which an #include can name.
void check_header(const PackageFiles& files, const Text& header);

// Null if the unit's table has none, or its language takes none.
const Text* header_before(const Target& target, const Unit& unit);

class PrecompiledHeaders {
 public:
  PrecompiledHeaders(const SourceInfo& info, const Context& context,
                     std::shared_ptr<const actions::Explainer> explainer)
      : info_(info), context_(context), explainer_(std::move(explainer)) {}

  // The first unit that needs a precompiled header adds its action.
  void give_to(engine::Action& compile, const Unit& unit, const actions::Words& flags);

 private:
  engine::ActionId add(const RootedPath& header, const engine::Action& compile, const Unit& unit,
                       const actions::Words& flags);

  const SourceInfo& info_;
  const Context& context_;
  std::shared_ptr<const actions::Explainer> explainer_;
  // By header, language and flags.
  std::map<std::tuple<std::string, std::string_view, const actions::Words&>, engine::ActionId> made_;
};

}  // namespace rules
