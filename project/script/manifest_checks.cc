#include "project/script/manifest_checks.h"

#include <fmt/core.h>

#include <algorithm>

namespace project {
namespace {

std::string folder_for(const std::string& file) { return "checks/" + file; }

}  // namespace

std::map<std::string, Check> open_checks(const Generation& keys) {
  std::map<std::string, Check> checks = keys.checks;
  std::erase_if(checks, [&](const auto& check) {
    return (keys.vars && keys.vars->contains(check.first)) ||
           (keys.defines && keys.defines->contains(check.first));
  });
  return checks;
}

bool has_checks(const ConfiguredPackage& package) {
  return std::ranges::any_of(package.package().manifest.generated, [&](const GenerateTable& table) {
    return !add_up(table.layers, package.layers).checks.empty();
  });
}

void declare_checks(ConfiguredPackage& package, starlark::Interpreter& star, const starlark::Value& rules,
                    const starlark::Value& ctx) {
  for (const GenerateTable& table : package.package().manifest.generated) {
    for (const auto& [macro, check] : open_checks(add_up(table.layers, package.layers))) {
      starlark::Fields named{{"headers", star.strings(values_of(check.headers))},
                             {"flags", star.strings(values_of(check.flags))},
                             {"define", star.string(macro)},
                             {"folder", star.string(folder_for(table.name.value))}};
      if (!check.libs.empty()) named.emplace_back("libs", star.strings(values_of(check.libs)));
      const std::string rule = check.kind == "sizeOf" ? "check_type_size" : "check_" + check.kind;
      star.call(rules.field(rule).value(), {ctx, star.string(check.subject.value)}, named);
      package.script.runs.back().span = check.subject.span;
    }
  }
}

std::string answer_name(const std::string& file, const std::string& macro) {
  return fmt::format("{}/{}.txt", folder_for(file), macro);
}

actions::Value read_answer(std::string_view text) {
  const std::vector<std::string> words = base::split(text, " \n");
  if (words.size() != 3 || words.front() != "#define") return false;
  return int64_t{std::stoll(words.back())};
}

}  // namespace project
