#include "rules/c/chosen_dialect.h"

#include <algorithm>

namespace rules {

const actions::Dialect& chosen_dialect(const RootedPath& source, const Native& keys,
                                       const std::vector<size_t>& rules, const Context& context) {
  const actions::Dialect& own = *actions::dialect_of(source.inner);
  const actions::Dialect* chosen = &own;
  const auto read = [&](const Texts& flags) {
    for (size_t i = 0; i < flags.size(); ++i) {
      const std::string_view word = flags[i].value;
      if (!word.starts_with("-x") || (i > 0 && flags[i - 1].value.starts_with("-X"))) continue;
      const std::string_view language =
          word == "-x" && i + 1 < flags.size() ? flags[++i].value : word.substr(2);
      const auto* named = std::ranges::find(actions::dialects, language, &actions::Dialect::option);
      chosen = named == std::end(actions::dialects) || named->option == own.option ? &own : named;
    }
  };
  const project::Profile& profile = context.profile;
  read(profile.flags);
  if (!own.is_assembly()) read(own.is_cxx ? profile.cxx_flags : profile.c_flags);
  read(keys.flags);
  if (!own.is_assembly()) read(own.is_cxx ? keys.cxx_flags : keys.c_flags);
  for (const size_t rule : rules) read(keys.files[rule].flags);
  return *chosen;
}

}  // namespace rules
