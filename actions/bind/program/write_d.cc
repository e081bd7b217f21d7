// D, with or without its runtime. The build links the library, so the module does not name it.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "actions/bind/program/layout.h"
#include "actions/bind/program/literals.h"
#include "actions/bind/program/writer.h"

namespace actions {
namespace {

constexpr Naming naming{
    .reserved =
        "abstract alias align asm assert auto bool break byte case cast catch cdouble cent cfloat char class "
        "const continue creal dchar debug default delegate delete deprecated do double else enum export "
        "extern "
        "false final finally float for foreach foreach_reverse function goto idouble if ifloat immutable "
        "import "
        "in inout int interface invariant ireal is lazy long macro mixin module new nothrow null out "
        "override "
        "package pragma private protected public pure real ref return scope shared short static struct super "
        "switch synchronized template this throw true try typeid typeof ubyte ucent uint ulong union "
        "unittest "
        "ushort version void wchar while with __argTypes __ctfe __gshared __parameters __traits __vector "
        "__EOF__ __MODULE__ __VENDOR__ __FILE_FULL_PATH__ alignof mangleof sizeof c_long c_ulong size_t "
        "va_list",
    .reserved_globals = "object",
    .reserved_fields = "offsetof stringof tupleof __ctor __dtor __postblit __xdtor __xpostblit"};

Abilities abilities(const System& system) {
  return {.layouts = Layouts::Any,
          // LDC 1.30 does not pass them as C does on WASI.
          .record_values = system.kind == SystemKind::Other ? RecordValues::None : RecordValues::All,
          .callbacks = Callbacks::TypedOrUntyped,
          .aliases = true,
          .opaque_records = true,
          .unions = true,
          .flexible_arrays = true,
          .variables = true,
          .variadic_functions = true,
          .variadic_callbacks = true,
          .va_list_parameters = system.kind != SystemKind::Other,
          .long_double = system.kind == SystemKind::Linux || system.kind == SystemKind::Macos,
          .retyped_symbols = false,
          .unsigned_values = true,
          .byte_strings = true};
}

std::string integer(const Type& type) {
  constexpr std::string_view names[] = {"byte", "short", "int", "long"};
  return fmt::format("{}{}", type.is_signed ? "" : "u", names[std::countr_zero(type.size)]);
}

std::string number_literal(const Value& value, const Type& type) {
  if (const auto* real = std::get_if<double>(&value)) {
    // A subnormal number is refused unless it is written as a `real`.
    const bool is_tiny = type.size == sizeof(double) && std::fpclassify(*real) == FP_SUBNORMAL;
    return float_literal(*real, sizeof(double), true) + (is_tiny ? "L" : "");
  }
  if (value == Value(INT64_MIN)) return "long.min";
  const auto* natural = std::get_if<uint64_t>(&value);
  return plain_literal(value, type) + (natural != nullptr && *natural > INT64_MAX ? "UL" : "");
}

std::string mangling(const Declaration& declaration) {
  if (declaration.symbol == declaration.name) return {};
  return fmt::format("pragma(mangle, {}) ", quoted_bytes(declaration.symbol));
}

class DText {
 public:
  explicit DText(const Module& module) : module_(module) {}

  std::string write() {
    std::string body =
        section(module_.types, [&](const Declaration& each) { return type_declaration(each); });
    body += section(module_.constants, [&](const Declaration& each) { return constant(each); });
    body += section(module_.variables, [&](const Declaration& each) {
      return fmt::format("{}extern __gshared {} {};\n", mangling(each), qualified(each.type), each.name);
    });
    // Only from here on, or a callback would have to promise the same.
    if (!module_.functions.empty()) body += "\nnothrow @nogc:\n";
    body += section(module_.functions, [&](const Declaration& each) { return function(each); });

    std::string imports;
    if (uses_long_) imports += "import core.stdc.config : c_long, c_ulong;\n";
    if (uses_va_list_) imports += "import core.stdc.stdarg : va_list;\n";
    if (!imports.empty()) imports += '\n';
    return fmt::format("module {};\n\n{}extern (C):\n{}", module_.name, imports, body);
  }

 private:
  std::string spell(const Type& type) {
    switch (type.kind) {
      case TypeKind::Void:
        return "void";
      case TypeKind::Bool:
        return "bool";
      case TypeKind::Char:
        return "char";
      case TypeKind::Long:
        // D's library has no `c_long` for WASI.
        if (module_.system.kind == SystemKind::Other) return integer(type);
        uses_long_ = true;
        return type.is_signed ? "c_long" : "c_ulong";
      case TypeKind::Size:
        return "size_t";
      case TypeKind::Float:
        return type.size == 4 ? "float" : type.size == 8 ? "double" : "real";
      case TypeKind::VaList:
        uses_va_list_ = true;
        return "va_list";
      case TypeKind::Pointer:
        return qualified(type.inner()) + "*";
      case TypeKind::Array:
        return fmt::format("{}[{}]", spell(type.inner()), type.length);
      case TypeKind::Callback:
        return fmt::format(
            "{} function({})", spell(type.inner()),
            parameter_list(type, ", ", true, [&](size_t i) { return spell(type.parameter(i)); }));
      case TypeKind::Named:
        // A member hides a type of its name, and a leading dot looks past it.
        return (std::ranges::count(members_, module_.name_of(type)) != 0 ? "." : "") + module_.name_of(type);
      default:
        return integer(type);
    }
  }

  std::string qualified(const Type& type) {
    return type.is_const ? "const(" + spell(type) + ")" : spell(type);
  }

  std::string type_declaration(const Declaration& declaration) {
    if (declaration.kind == DeclarationKind::Alias) {
      return fmt::format("alias {} = {};\n", declaration.name, spell(declaration.type));
    }
    const Record& record = declaration.record;
    const std::string head = (record.is_union ? "union " : "struct ") + declaration.name;
    if (record.is_opaque) return head + ";\n";

    for (const Field& field : record.fields) members_.push_back(field.name);
    std::string shortcuts;
    for (const Field& field : record.fields) shortcuts += shortcuts_into(field, field.name);
    const bool natural = is_natural(record);
    const std::vector<uint64_t> alignments = *field_alignments(record);
    const auto aligned = [&](uint64_t alignment) {
      return natural ? "" : fmt::format("align({}) ", alignment);
    };
    std::string text = aligned(record.alignment) + head + " {\n";
    for (size_t i = 0; i < record.fields.size(); ++i) {
      text += fmt::format("    {}{} {};\n", aligned(alignments[i]), spell(record.fields[i].type),
                          record.fields[i].name);
    }
    members_.clear();
    return text + shortcuts + "}\n" + assertions(declaration);
  }

  // D pads its own anonymous members otherwise than C, so each is a named field, and these reach into it.
  // As templates they need no object code.
  std::string shortcuts_into(const Field& field, const std::string& path) {
    if (!field.is_anonymous) return {};
    std::string text;
    for (const Field& member : module_.all[resolved(module_.all, field.type).named].record.fields) {
      text += shortcuts_into(member, path + "." + member.name);
      if (member.is_anonymous || std::ranges::count(members_, member.name) != 0) continue;
      members_.push_back(member.name);
      text += fmt::format("    extern (D) @property ref {0}()() inout return {{ return {1}.{0}; }}\n",
                          member.name, path);
    }
    return text;
  }

  static std::string assertions(const Declaration& declaration) {
    const Record& record = declaration.record;
    std::string text = fmt::format("static assert({0}.sizeof == {1} && {0}.alignof == {2});\n",
                                   declaration.name, record.size, record.alignment);
    for (const Field& field : record.fields) {
      text +=
          fmt::format("static assert({}.{}.offsetof == {});\n", declaration.name, field.name, field.offset);
    }
    return text;
  }

  std::string constant(const Declaration& declaration) {
    if (const auto* text = std::get_if<std::string>(&declaration.value)) {
      return fmt::format("enum {} = {};\n", declaration.name, quoted_bytes(*text));
    }
    return fmt::format("enum {} {} = {};\n", spell(declaration.type), declaration.name,
                       number_literal(declaration.value, declaration.type));
  }

  std::string function(const Declaration& declaration) {
    const Type& type = declaration.type;
    const std::string parameters = parameter_list(type, ", ", true, [&](size_t i) {
      return spell(type.parameter(i)) + " " + declaration.parameters[i];
    });
    return fmt::format("{}{} {}({});\n", mangling(declaration), spell(type.inner()), declaration.name,
                       parameters);
  }

  const Module& module_;
  std::vector<std::string> members_;  // of the record that is being written
  bool uses_long_ = false;
  bool uses_va_list_ = false;
};

}  // namespace

Writer d_writer() {
  return {"//", naming, abilities, [](const Module& module) { return DText(module).write(); }, true};
}

}  // namespace actions
