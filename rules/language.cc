#include "rules/language.h"

#include <algorithm>

#include "rules/c/language.h"
#include "rules/d/language.h"
#include "rules/nasm/language.h"
#include "rules/objects/language.h"
#include "rules/pascal/language.h"
#include "rules/resources/language.h"

namespace rules {

std::span<const Language* const> languages() {
  static const Language* const all[] = {&c_language(),    &d_language(),        &pascal_language(),
                                        &nasm_language(), &resource_language(), &object_language()};
  return all;
}

const Language* language_of(std::string_view path) {
  static const std::map<std::string_view, const Language*> by_ending = [] {
    std::map<std::string_view, const Language*> table;
    for (const Language* language : languages()) {
      for (const std::string_view ending : language->endings()) table.emplace(ending, language);
    }
    return table;
  }();
  const auto found = by_ending.find(base::extension(path));
  return found == by_ending.end() ? nullptr : found->second;
}

bool is_source(std::string_view path) { return language_of(path) != nullptr; }

bool asks_for_host(const Native& keys) {
  return !keys.pkg_config.empty() || std::ranges::any_of(keys.libs, [](const Text& name) {
    return !actions::is_toolchain_library(name.value);
  }) || std::ranges::any_of(languages(), [&](const Language* language) {
    return language->needs_host(keys);
  });
}

}  // namespace rules
