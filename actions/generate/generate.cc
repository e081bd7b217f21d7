#include "actions/generate/generate.h"

#include <fmt/core.h>

#include "actions/generate/style.h"
#include "actions/helper.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "actions/verify/verify.h"
#include "base/bytes.h"

namespace actions {
namespace {

std::string raw_text(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "1" : "0";
  if (const auto* number = std::get_if<int64_t>(&value)) return std::to_string(*number);
  if (const auto* real = std::get_if<Real>(&value)) return real->text;
  return std::get<std::string>(value);
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      literal += fmt::format("\\{:03o}", byte);
      continue;
    }
    if (c == '"' || c == '\\' || (c == '?' && literal.ends_with('?')))
      literal += '\\';  // ?? starts a trigraph
    literal += c;
  }
  return literal + '"';
}

// Empty for what is undefined.
std::string c_text(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return c_string(*text);
  if (const auto* flag = std::get_if<bool>(&value); flag != nullptr && !*flag) return {};
  return raw_text(value);
}

}  // namespace

engine::Action template_action(engine::Input::Content source, const std::string& name,
                               const Values& variables, std::string_view style, const std::string& publish) {
  base::Writer table;
  table.number(variables.size());
  for (const auto& [key, value] : variables) table.text(key).text(raw_text(value)).text(c_text(value));
  const std::string input = base::join(inputs_folder, "template");
  const std::string values = base::join(inputs_folder, "variables");
  engine::Action action = helper_action({"tenon-generate", 3}, {input, values, output_path("file"), name});
  if (!style.empty()) action.arguments.emplace_back(style);
  action.kind = kind("generate");
  action.inputs = {{input, std::move(source)}, {values, engine::Literal{table.bytes()}}};
  action.outputs = {{.name = "file", .publish = publish}};
  return action;
}

engine::Action write_action(std::string text, const std::string& publish) {
  const base::Digest digest = base::Digest::of(text);
  engine::Action action = verify_action(engine::Literal{std::move(text)}, digest);
  action.kind = kind("generate");
  action.outputs.front().publish = publish;
  return action;
}

engine::Action defines_action(const Values& defines, const std::string& publish) {
  std::string lines = "/* Written by Tenon from the manifest. */\n";
  for (const auto& [name, value] : defines) lines += "#undef " + name + "\n";
  return template_action(engine::Literal{std::move(lines)}, "defines", defines, template_style::autoheader,
                         publish);
}

}  // namespace actions
