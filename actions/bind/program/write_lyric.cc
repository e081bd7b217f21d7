// Lyric. The build links the library, so the module does not name it.
#include <fmt/core.h>

#include "actions/bind/program/literals.h"
#include "actions/bind/program/writer.h"

namespace actions {
namespace {

constexpr Naming naming{.reserved =
                            "as bool catch class comptime defer extend false fn import in interface internal "
                            "is let macro match mut "
                            "null private pub quote string this throw true try var yield int8 int16 int32 "
                            "int64 uint uint8 uint16 "
                            "uint32 uint64 float32 float64",
                        .reserved_globals = "CStr Layout Ptr"};

Abilities abilities(const System&) {
  return {.record_values = RecordValues::All,
          .callbacks = Callbacks::TypedOrLeftOut,
          .aliases = true,
          .variadic_functions = true,
          .unsigned_values = true};
}

class LyricText {
 public:
  explicit LyricText(const Module& module) : module_(module) {}

  std::string write() {
    std::string body =
        section(module_.types, [&](const Declaration& each) { return type_declaration(each); });
    body += section(module_.constants, [&](const Declaration& each) { return constant(each); });
    body += section(module_.functions, [&](const Declaration& each) { return function(each); });
    if (!uses_text_ && !uses_pointers_) return body;
    return fmt::format("\nimport std.ffi {{ {} }};\n{}",
                       !uses_text_      ? "Ptr"
                       : uses_pointers_ ? "CStr, Ptr"
                                        : "CStr",
                       body);
  }

 private:
  std::string spell(const Type& type) {
    switch (type.kind) {
      case TypeKind::Void:
        return "void";
      case TypeKind::Bool:
        return "bool";
      case TypeKind::Float:
        return type.size == 4 ? "float32" : "float";
      case TypeKind::Pointer:
        return pointer(type);
      case TypeKind::Array: {
        const auto [element, length] = flattened(type);
        return fmt::format("{}[{}]", spell(*element), length);
      }
      case TypeKind::Callback: {
        const std::string parameters =
            parameter_list(type, ", ", false, [&](size_t i) { return passed(type.parameter(i)); });
        return fmt::format("extern \"C\" fn({}) -> {}", parameters, passed(type.inner()));
      }
      case TypeKind::Named:
        return module_.name_of(type);
      default:
        const bool is_word = type.size == 8 && (type.kind == TypeKind::Long || type.kind == TypeKind::Size);
        return (type.is_signed ? "int" : "uint") + (is_word ? "" : std::to_string(type.size * 8));
    }
  }

  // Outside a field, a pointer to a function may be null like any other.
  std::string passed(const Type& type) {
    return (resolved(module_.all, type).kind == TypeKind::Callback ? "?" : "") + spell(type);
  }

  std::string pointer(const Type& type) {
    if (is_text(module_.all, type) && type.inner().is_const) {
      uses_text_ = true;
      return "?CStr";
    }
    uses_pointers_ = true;
    return fmt::format("?Ptr<{}>", spell(*flattened(type.inner()).first));
  }

  // Lyric's arrays of a fixed length have one dimension.
  std::pair<const Type*, uint64_t> flattened(const Type& type) const {
    const Type* element = &type;
    uint64_t length = 1;
    while (resolved(module_.all, *element).kind == TypeKind::Array) {
      const Type& array = resolved(module_.all, *element);
      length *= array.length;
      element = &array.inner();
    }
    return {element, length};
  }

  std::string type_declaration(const Declaration& declaration) {
    if (declaration.kind == DeclarationKind::Alias) {
      return fmt::format("pub type {} = {};\n", declaration.name, spell(declaration.type));
    }
    std::string text = fmt::format("@Layout(C)\npub struct {} {{\n", declaration.name);
    for (const Field& field : declaration.record.fields) {
      text += fmt::format("    pub var {}: {},\n", field.name, spell(field.type));
    }
    return text + "}\n";
  }

  std::string constant(const Declaration& declaration) {
    const bool is_string = std::holds_alternative<std::string>(declaration.value);
    return fmt::format("pub let {}: {} = {};\n", declaration.name,
                       is_string ? "string" : spell(declaration.type),
                       plain_literal(declaration.value, declaration.type));
  }

  std::string function(const Declaration& declaration) {
    const Type& type = declaration.type;
    const std::string parameters = parameter_list(type, ", ", true, [&](size_t i) {
      return declaration.parameters[i] + ": " + passed(type.parameter(i));
    });
    const std::string symbol =
        declaration.symbol == declaration.name ? "" : " = " + quoted_text(declaration.symbol);
    return fmt::format("pub extern \"C\" fn {}({}): {}{};\n", declaration.name, parameters,
                       passed(type.inner()), symbol);
  }

  const Module& module_;
  bool uses_text_ = false;
  bool uses_pointers_ = false;
};

}  // namespace

Writer lyric_writer() {
  return {"//", naming, abilities, [](const Module& module) { return LyricText(module).write(); }};
}

}  // namespace actions
