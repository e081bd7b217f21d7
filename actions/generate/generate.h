// Writes one file of a package's @gen tree: a template with its variables filled in, or a list of defines.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>

#include "engine/action.h"

namespace actions {

// A floating-point number, as C spells it.
struct Real {
  std::string text;
};

using Value = std::variant<bool, int64_t, Real, std::string>;
using Values = std::map<std::string, Value>;

// Messages call the template `name`. `style` is one of style.h, or empty to tell it from the text.
engine::Action template_action(engine::Input::Content source, const std::string& name,
                               const Values& variables, std::string_view style, const std::string& publish);
engine::Action write_action(std::string text, const std::string& publish);
engine::Action defines_action(const Values& defines, const std::string& publish);

}  // namespace actions
