// Reads the tables that have layers: the native ones and [generate].
#pragma once

#include "project/manifest/document.h"
#include "project/manifest/keys.h"

namespace project {

// In seconds: a month.
inline constexpr int longest_timeout = 30 * 24 * 3600;

inline constexpr int most_retries = 100;

// The layers that [generate] may have. A native table may also have `shared`.
const std::vector<std::string>& platform_layer_names();
std::vector<std::string> native_layer_names();

// The caller has taken any keys of its own from `table`. Layers may name the `features`, or any if that is
// null.
Layered<Native> read_native(Table& table, NativeKey::Scope kind, const std::vector<Feature>* features);
std::vector<std::string> template_style_names();
Layered<Generation> read_generation(Table& table, const std::vector<Feature>& features);

// Throws PKG0002 for a module that no language could name, or an unknown language.
Binding make_binding(Text header, Text module, const std::optional<Text>& language,
                     const std::optional<Text>& library);

Texts read_texts(const Value& value, NativeKey::Form form);
void check_form(const Text& text, NativeKey::Form form);

}  // namespace project
