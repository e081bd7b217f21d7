// The languages that a C header can be bound for. The first is the default.
// A new one is a row here, and a writer in the same place of the table in writer.cc.
#pragma once

#include <string_view>

namespace actions {

struct BindingLanguage {
  std::string_view name;
  std::string_view ending;
  bool loads_library = false;  // at run time; otherwise a link supplies it
};

inline constexpr BindingLanguage binding_languages[] = {
    {"lyric", ".lyr"},       {"d", ".d"},
    {"pascal", ".pas"},      {"xtlang", ".xtm", true},
    {"tape", ".tape", true}, {"python", ".py", true},
};

constexpr const BindingLanguage* find_binding_language(std::string_view name) {
  for (const BindingLanguage& language : binding_languages) {
    if (language.name == name) return &language;
  }
  return nullptr;
}

}  // namespace actions
