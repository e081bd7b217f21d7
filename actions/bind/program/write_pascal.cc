// A Free Pascal unit. A parameter's type must have a name there, so pointers and callbacks are given
// theirs on first use, in the one `type` block where a pointer may come before its record.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "actions/bind/program/layout.h"
#include "actions/bind/program/literals.h"
#include "actions/bind/program/writer.h"
#include "base/text.h"

namespace actions {
namespace {

// Reserved are the names that the unit itself uses. Keywords keep their names, behind a `&`.
constexpr Naming naming{.reserved_globals =
                            "boolean cchar cdouble cfloat cint8 cint16 cint32 cint64 clong clongdouble "
                            "csize_t ctypes cuchar cuint8 "
                            "cuint16 cuint32 cuint64 culong objpas pansichar pointer ptruint sizeof system",
                        .reserved_parameters = "result",
                        .ignores_case = true,
                        .owner_is_reserved = true};

// With the directives, which the parser takes for a part of the declaration before them.
constexpr std::string_view keywords =
    "and array as asm begin bitpacked case class const constref constructor cppclass destructor "
    "dispinterface "
    "div do downto else end except exports file finalization finally for function goto if implementation in "
    "inherited initialization interface is label library mod nil not object of operator or otherwise out "
    "packed "
    "procedure program property raise record repeat resourcestring set shl shr string then threadvar to try "
    "type unit until uses var while with xor "
    "absolute abstract alias asmname assembler cblock cdecl compilerproc cppdecl cvar deprecated dispid "
    "dynamic "
    "enumerator experimental export external far far16 final forward generic hardfloat inline internconst "
    "internproc interrupt iocheck local message ms_abi_cdecl ms_abi_default mwpascal near noinline noreturn "
    "nostackframe oldfpccall overload override pascal platform private protected public published register "
    "reintroduce rtlproc safecall section softfloat specialize static stdcall strict syscall sysv_abi_cdecl "
    "sysv_abi_default unimplemented varargs vectorcall virtual weakexternal winapi";

Abilities abilities(const System& system) {
  return {.layouts = Layouts::Packed,
          .record_values = RecordValues::All,
          .callbacks = Callbacks::TypedOrUntyped,
          .aliases = true,
          .opaque_records = true,
          .unions = true,
          .variables = true,
          .variadic_functions = true,
          .variadic_callbacks = true,
          .long_double = system.kind == SystemKind::Linux && system.triple.starts_with("x86_64"),
          .unsigned_values = true,
          .byte_strings = true};
}

std::string escaped(const std::string& name) {
  return is_among(keywords, base::lower_case(name)) ? "&" + name : name;
}

std::string string_literal(std::string_view bytes) {
  std::string literal;
  bool is_open = false;
  for (const unsigned char c : bytes) {
    const bool is_printable = c >= ' ' && c < 0x7f;
    if (is_printable != is_open) literal += '\'';
    is_open = is_printable;
    literal += !is_printable ? fmt::format("#{}", c) : std::string(c == '\'' ? 2 : 1, static_cast<char>(c));
  }
  return bytes.empty() ? "''" : is_open ? literal + '\'' : literal;
}

std::string literal(const Declaration& constant) {
  if (const auto* text = std::get_if<std::string>(&constant.value)) return string_literal(*text);
  const auto* real = std::get_if<double>(&constant.value);
  if (real == nullptr) return plain_literal(constant.value, constant.type);
  // The compiler keeps 64 bits of a constant's mantissa, and it takes 21 digits to fix them all.
  std::string digits = fmt::format("{:.21g}", *real);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return fmt::format("{}({})", constant.type.size == 4 ? "cfloat" : "cdouble", digits);
}

class PascalText {
 public:
  explicit PascalText(const Module& module) : module_(module), scope_(module.scope) {}

  std::string write() {
    for (const Declaration* declaration : module_.types) add_type(*declaration);
    const std::string variables = section(module_.variables, [&](const Declaration& each) {
      return fmt::format("  {}: {}; {};\n", escaped(each.name), spell(each.type, each.name), external(each));
    });
    const std::string functions = section(module_.functions, [&](const Declaration& each) {
      return fmt::format("{}; {};\n", routine(each.type, each.name, &each), external(each));
    });
    const std::string constants = section(module_.constants, [](const Declaration& each) {
      return fmt::format("  {} = {};\n", escaped(each.name), literal(each));
    });

    std::string text =
        fmt::format("unit {};\n\n{{$mode objfpc}}{{$H+}}{{$packrecords c}}\n", escaped(module_.name));
    // Without it the program starts and ends behind the C library's back, and C's buffered output is lost.
    if (module_.system.kind == SystemKind::Linux) text += "{$linklib c}\n";
    text += "\ninterface\n\nuses ctypes;\n";
    if (!constants.empty()) text += "\nconst" + constants;
    if (!types_.empty()) text += "\ntype\n" + types_;
    if (!variables.empty()) text += "\nvar" + variables;
    return text + functions + "\nimplementation\n" + assertions() + "\nend.\n";
  }

 private:
  // As a field or an alias may have it. `hint` is what to call a part that needs a name.
  std::string spell(const Type& type, const std::string& hint) {
    if (type.kind != TypeKind::Array) return escaped(name_of(type, hint));
    // Only a variable comes without a length, and is then reached through its first element.
    return fmt::format("array[0..{}] of {}", std::max<uint64_t>(type.length, 1) - 1,
                       spell(type.inner(), hint));
  }

  std::string name_of(const Type& type, const std::string& hint) {
    switch (type.kind) {
      case TypeKind::Bool:
        return "Boolean";
      case TypeKind::Char:
        return type.is_signed ? "cchar" : "cuchar";
      case TypeKind::Long:
        return type.is_signed ? "clong" : "culong";
      case TypeKind::Size:
        return "csize_t";
      case TypeKind::Float:
        return type.size == 4 ? "cfloat" : type.size == 8 ? "cdouble" : "clongdouble";
      case TypeKind::Pointer: {
        if (type.inner().kind == TypeKind::Void) return "Pointer";
        if (is_text(module_.all, type)) return "PAnsiChar";
        const std::string target = name_of(type.inner(), hint);
        return invent("P" + target, "^" + escaped(target));
      }
      case TypeKind::Array:
        return invent(hint + "_array", spell(type, hint));
      case TypeKind::Callback:
        return invent(hint + "_callback", routine(type, hint, nullptr));
      case TypeKind::Named:
        return module_.name_of(type);
      default:
        return fmt::format("c{}int{}", type.is_signed ? "" : "u", type.size * 8);
    }
  }

  std::string invent(const std::string& wanted, const std::string& definition) {
    const auto [entry, is_new] = invented_.try_emplace(definition);
    if (is_new) {
      entry->second = scope_.claim(wanted);
      types_ += fmt::format("  {} = {};\n", escaped(entry->second), definition);
    }
    return entry->second;
  }

  // A function's heading or, without `function`, a procedural type.
  std::string routine(const Type& signature, const std::string& hint, const Declaration* function) {
    const std::string parameters = parameter_list(signature, "; ", false, [&](size_t i) {
      const std::string name = function != nullptr ? function->parameters[i] : fmt::format("p{}", i);
      return escaped(name) + ": " + escaped(name_of(signature.parameter(i), hint + "_" + name));
    });
    const bool has_result = signature.inner().kind != TypeKind::Void;
    const std::string result = has_result ? ": " + escaped(name_of(signature.inner(), hint + "_result")) : "";
    return fmt::format("{}{}({}){}; cdecl{}", has_result ? "function" : "procedure",
                       function != nullptr ? " " + escaped(function->name) : "", parameters, result,
                       signature.is_variadic ? "; varargs" : "");
  }

  // The compiler makes the file's name of a bare one, and the linker may then take an archive as well.
  std::string external(const Declaration& declaration) const {
    const std::string& library =
        module_.system.kind == SystemKind::Windows ? module_.library_file : module_.library;
    return fmt::format("external {}name {}", library.empty() ? "" : string_literal(library) + " ",
                       string_literal(declaration.symbol));
  }

  void add_type(const Declaration& declaration) {
    const std::string& name = declaration.name;
    std::string text;
    if (declaration.kind == DeclarationKind::Record) {
      text = record(declaration);
    } else {
      const Type& type = declaration.type;
      text = fmt::format("  {} = {};\n", escaped(name),
                         type.kind == TypeKind::Callback ? routine(type, name, nullptr) : spell(type, name));
    }
    types_ += text;
  }

  // The compiler aligns a packed record by a rule of its own, so one that holds it cannot be left to
  // `{$packrecords c}` either. Both are packed, and their gaps are spelled out.
  bool needs_padding(const Type& written) const {
    const Type& type = resolved(module_.all, written);
    if (type.kind == TypeKind::Array) return needs_padding(type.inner());
    return type.kind == TypeKind::Named && padded_.contains(&module_.all[type.named]);
  }

  std::string record(const Declaration& declaration) {
    const Record& record = declaration.record;
    if (record.is_opaque) return fmt::format("  {} = record end;\n", escaped(declaration.name));
    const bool is_padded = !is_natural(record) || std::ranges::any_of(record.fields, [&](const Field& field) {
      return needs_padding(field.type);
    });
    if (is_padded) padded_.insert(&declaration);

    Scope names(naming, {});
    for (const Field& field : record.fields) names.claim(field.name);
    std::vector<std::string> members;
    uint64_t end = 0;
    const auto pad_to = [&](uint64_t offset) {
      if (!is_padded || offset <= end) return;
      const uint64_t start = record.is_union ? 0 : end;
      members.push_back(fmt::format("{}: array[{}..{}] of cuint8", names.claim(fmt::format("padding{}", end)),
                                    start, offset - 1));
    };
    for (const Field& field : record.fields) {
      pad_to(field.offset);
      members.push_back(escaped(field.name) + ": " + spell(field.type, declaration.name + "_" + field.name));
      end = std::max(end, field.offset + field.size);
    }
    pad_to(record.size);

    std::string text = fmt::format("  {} = {}record{}\n", escaped(declaration.name),
                                   is_padded ? "packed " : "", record.is_union ? " case cint32 of" : "");
    for (size_t i = 0; i < members.size(); ++i) {
      text += record.is_union ? fmt::format("    {}: ({});\n", i, members[i])
                              : fmt::format("    {};\n", members[i]);
    }
    return text + "  end;\n";
  }

  // `{$if}` cannot take an address, but it can read a constant that does.
  std::string assertions() {
    std::string text;
    for (const Declaration* declaration : module_.types) {
      const Record& record = declaration->record;
      if (record.fields.empty()) continue;
      const std::string name = escaped(declaration->name);
      const std::string check = scope_.claim(declaration->name + "_is_as_in_c");
      text += fmt::format("\nconst {} = (SizeOf({}) = {})", check, name, record.size);
      for (const Field& field : record.fields) {
        text += fmt::format("\n  and (PtrUInt(@{}(nil^).{}) = {})", name, escaped(field.name), field.offset);
      }
      text += fmt::format(";\n{{$if not {}}}{{$error The layout of {} differs from C}}{{$endif}}\n", check,
                          declaration->name);
    }
    return text;
  }

  const Module& module_;
  Scope scope_;
  std::string types_;
  std::map<std::string, std::string> invented_;  // names by definition
  std::set<const Declaration*> padded_;
};

}  // namespace

Writer pascal_writer() {
  return {"//", naming, abilities, [](const Module& module) { return PascalText(module).write(); }, true};
}

}  // namespace actions
