// The `checks` of [generate] tables. Each is a call of a rule in @tenon//checks.star, as a script would make
// it, and so a run that writes its answer to a file in @gen.
#pragma once

#include "project/configured_package.h"
#include "starlark/interpreter.h"

namespace project {

// Those that count: a name that `vars` or `defines` gives a value is not checked.
std::map<std::string, Check> open_checks(const Generation& keys);
bool has_checks(const ConfiguredPackage& package);

// `rules` is checks.star, and `ctx` declares into `package`.
void declare_checks(ConfiguredPackage& package, starlark::Interpreter& star, const starlark::Value& rules,
                    const starlark::Value& ctx);

// The name in @gen of the answer to a check of the generated `file`.
std::string answer_name(const std::string& file, const std::string& macro);
// 1 or a size, and otherwise false.
actions::Value read_answer(std::string_view text);

}  // namespace project
