// xtlang, of Extempore. Its forms are evaluated one after another, its tuples have no field names, and its
// integers no sign.
#include <fmt/core.h>

#include <set>

#include "actions/bind/program/literals.h"
#include "actions/bind/program/writer.h"

namespace actions {
namespace {

constexpr Naming naming{.reserved =
                            "alloc and begin cast cat cond convert define dotimes free halloc lambda let "
                            "letz list memzone not now "
                            "null or println quote salloc zalloc i1 i8 i16 i32 i64 size_t",
                        .renames_symbols = false};

Abilities abilities(const System&) { return {.aliases = true}; }

class XtlangText {
 public:
  explicit XtlangText(const Module& module)
      : module_(module), library_(Scope(module.scope).claim(module.name)) {}

  std::string write() {
    std::string text = fmt::format("\n(bind-dylib {} {})\n", library_, quoted_text(module_.library_file));
    text += section(module_.types, [&](const Declaration& each) { return type_declaration(each); });
    text += section(module_.constants, [&](const Declaration& each) {
      return fmt::format("(bind-val {} {} {})\n", each.name, spell(each.type),
                         plain_literal(each.value, each.type));
    });
    return text + section(module_.functions, [&](const Declaration& each) { return function(each); });
  }

 private:
  std::string spell(const Type& type) const {
    switch (type.kind) {
      case TypeKind::Void:
        return "void";
      case TypeKind::Bool:
        return "i1";
      case TypeKind::Size:
        return "size_t";
      case TypeKind::Float:
        return type.size == 4 ? "float" : "double";
      case TypeKind::Pointer:
        return is_known(type.inner()) ? spell(type.inner()) + "*" : "i8*";
      case TypeKind::Array:
        return fmt::format("|{},{}|", type.length, spell(type.inner()));
      case TypeKind::Named:
        return module_.name_of(type);
      default:
        return fmt::format("i{}", type.size * 8);
    }
  }

  // A type may point to itself, but not to one that comes later.
  bool is_known(const Type& target) const {
    if (target.kind == TypeKind::Named) return bound_.contains(&module_.all[target.named]);
    return target.kind != TypeKind::Void;
  }

  std::string type_declaration(const Declaration& declaration) {
    bound_.insert(&declaration);
    if (declaration.kind == DeclarationKind::Alias) {
      return fmt::format("(bind-alias {} {})\n", declaration.name, spell(declaration.type));
    }
    std::string types;
    std::string names;
    for (const Field& field : declaration.record.fields) {
      types += (types.empty() ? "" : ",") + spell(field.type);
      names += " " + field.name;
    }
    return fmt::format("(bind-type {} <{}>) ;;{}\n", declaration.name, types, names);
  }

  std::string function(const Declaration& declaration) const {
    std::string types;
    for (const Type& part : declaration.type.parts) types += (types.empty() ? "" : ",") + spell(part);
    return fmt::format("(bind-lib {} {} [{}]*)\n", library_, declaration.name, types);
  }

  const Module& module_;
  std::string library_;
  std::set<const Declaration*> bound_;
};

}  // namespace

Writer xtlang_writer() {
  return {";;", naming, abilities, [](const Module& module) { return XtlangText(module).write(); }};
}

}  // namespace actions
