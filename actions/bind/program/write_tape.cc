// tape, for native targets. It has no aliases, so a typedef or an enum is spelled as what it stands for.
#include <fmt/core.h>

#include "actions/bind/program/literals.h"
#include "actions/bind/program/writer.h"

namespace actions {
namespace {

constexpr Naming naming{.reserved =
                            "and any as bool byte color component defer errdefer false fn from import in let "
                            "match not null or pub "
                            "self string true type var i8 i16 i32 i64 u8 u16 u32 u64 f32 f64"};

Abilities abilities(const System&) { return {.unsigned_values = true}; }

std::string spell(const Module& module, const Type& type) {
  switch (type.kind) {
    case TypeKind::Void:  // only behind a pointer
    case TypeKind::Char:
      return "u8";
    case TypeKind::Bool:
      return "bool";
    case TypeKind::Float:
      return fmt::format("f{}", type.size * 8);
    case TypeKind::Pointer:
      return "*" + spell(module, type.inner());
    case TypeKind::Array:
      return fmt::format("[{}]{}", type.length, spell(module, type.inner()));
    case TypeKind::Named:
      return module.name_of(type);
    default:
      return fmt::format("{}{}", type.is_signed ? 'i' : 'u', type.size * 8);
  }
}

std::string record(const Module& module, const Declaration& declaration) {
  std::string text = fmt::format("pub struct {} {{\n", declaration.name);
  for (const Field& field : declaration.record.fields) {
    text += fmt::format("    {}: {};\n", field.name, spell(module, field.type));
  }
  return text + "}\n";
}

std::string constant(const Module& module, const Declaration& declaration) {
  const bool is_string = std::holds_alternative<std::string>(declaration.value);
  return fmt::format("pub const {}: {} = {};\n", declaration.name,
                     is_string ? "string" : spell(module, declaration.type),
                     plain_literal(declaration.value, declaration.type));
}

std::string function(const Module& module, const Declaration& declaration) {
  const Type& type = declaration.type;
  const std::string parameters = parameter_list(type, ", ", false, [&](size_t i) {
    return declaration.parameters[i] + ": " + spell(module, type.parameter(i));
  });
  const std::string symbol =
      declaration.symbol == declaration.name ? "" : "(" + quoted_text(declaration.symbol) + ")";
  const std::string result = type.inner().kind == TypeKind::Void ? "" : " -> " + spell(module, type.inner());
  return fmt::format("pub extern{} fn {}({}){};\n", symbol, declaration.name, parameters, result);
}

std::string write(const Module& module) {
  std::string text =
      module.library.empty() ? "" : fmt::format("\n@link({});\n", quoted_text(module.library_file));
  text += section(module.types, [&](const Declaration& each) { return record(module, each); });
  text += section(module.constants, [&](const Declaration& each) { return constant(module, each); });
  return text + section(module.functions, [&](const Declaration& each) { return function(module, each); });
}

}  // namespace

Writer tape_writer() { return {"//", naming, abilities, write}; }

}  // namespace actions
