#include "actions/bind/program/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <unordered_map>

#include "actions/bind/program/macros.h"
#include "base/diagnostic.h"
#include "base/text.h"

namespace actions {
namespace {

struct CursorHash {
  size_t operator()(CXCursor cursor) const { return libclang.hashCursor(cursor); }
};

struct SameCursor {
  bool operator()(CXCursor one, CXCursor other) const { return libclang.equalCursors(one, other) != 0; }
};

template <class Item>
using CursorMap = std::unordered_map<CXCursor, Item, CursorHash, SameCursor>;

// What to call a record that C gives no name.
struct Hint {
  std::string name;
  bool on_demand = true;
};

Type foreign(std::string obstacle) { return {.kind = TypeKind::Foreign, .obstacle = std::move(obstacle)}; }
Type named(DeclarationId id) { return {.kind = TypeKind::Named, .named = id}; }

bool is_function(CXType type) {
  const CXTypeKind kind = libclang.getCanonicalType(type).kind;
  return kind == CXType_FunctionProto || kind == CXType_FunctionNoProto;
}

bool is_array(CXType type) {
  return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
         type.kind == CXType_VariableArray;
}

bool is_const(CXType type) { return libclang.isConstQualifiedType(libclang.getCanonicalType(type)) != 0; }

// One typedef or `struct` keyword less, if there is any.
std::optional<CXType> unwrapped(CXType type) {
  if (type.kind == CXType_Elaborated) return libclang.Type_getNamedType(type);
  if (type.kind != CXType_Typedef) return std::nullopt;
  return libclang.getTypedefDeclUnderlyingType(libclang.getTypeDeclaration(type));
}

// What a va_list is made of differs by target, so only its name tells.
bool is_va_list(CXType type) {
  for (std::optional<CXType> at = type; at; at = unwrapped(*at)) {
    if (at->kind == CXType_Typedef && name_of(libclang.getTypeDeclaration(*at)) == "__builtin_va_list")
      return true;
  }
  return false;
}

CXCursor definition_or_first(CXCursor cursor) {
  const CXCursor definition = libclang.getCursorDefinition(cursor);
  return libclang.Cursor_isNull(definition) != 0 ? libclang.getCanonicalCursor(cursor) : definition;
}

System system_of(std::string triple) {
  SystemKind kind = SystemKind::Other;
  if (base::contains(triple, "-linux")) kind = SystemKind::Linux;
  if (base::contains(triple, "-windows")) kind = SystemKind::Windows;
  if (base::contains(triple, "-macos") || base::contains(triple, "-darwin")) kind = SystemKind::Macos;
  return {std::move(triple), kind};
}

class Reader {
 public:
  explicit Reader(SystemKind system) : system_(system) {}

  Declarations read(const Unit& unit) {
    for (const CXCursor cursor : unit.top_level()) {
      const bool is_macro =
          cursor.kind >= CXCursor_FirstPreprocessing && cursor.kind <= CXCursor_LastPreprocessing;
      if (is_macro || !is_own(cursor)) continue;
      declare(cursor);
      // Not by recursion, which a long chain of records that point to each other would exhaust.
      for (; !unread_records_.empty(); unread_records_.pop_front()) {
        read_fields(unread_records_.front().first, unread_records_.front().second);
      }
    }
    return {all_.begin(), all_.end()};
  }

 private:
  void declare(CXCursor cursor) {
    switch (cursor.kind) {
      case CXCursor_StructDecl:
      case CXCursor_UnionDecl:
        if (libclang.Cursor_isAnonymous(cursor) == 0) record_type(cursor, {});
        break;
      case CXCursor_EnumDecl:
        enum_type(cursor);
        break;
      case CXCursor_TypedefDecl:
        typedef_type(cursor);
        break;
      case CXCursor_FunctionDecl:
      case CXCursor_VarDecl:
        declare_symbol(cursor);
        break;
      default:
        break;
    }
  }

  DeclarationId add(DeclarationKind kind, CXCursor cursor) {
    all_.push_back({.kind = kind, .name = name_of(cursor), .place = place_of(cursor)});
    return all_.size() - 1;
  }

  Type type_of(CXType type, const Hint& hint) {
    Type result = is_va_list(type) ? Type{.kind = TypeKind::VaList} : unqualified(type, hint);
    result.is_const = is_const(type);
    return result;
  }

  // A function type reads as a pointer to it: the model has no other.
  Type unqualified(CXType type, const Hint& hint) {
    switch (type.kind) {
      case CXType_Void:
        return {};
      case CXType_Elaborated:
        return type_of(libclang.Type_getNamedType(type), hint);
      case CXType_Typedef:
        return typedef_type(libclang.getTypeDeclaration(type));
      case CXType_Record:
        return record_type(libclang.getTypeDeclaration(type), hint);
      case CXType_Enum:
        return enum_type(libclang.getTypeDeclaration(type));
      case CXType_Pointer: {
        const CXType target = libclang.getPointeeType(type);
        return is_function(target) ? type_of(target, hint) : pointer_to(type_of(target, hint));
      }
      case CXType_ConstantArray:
      case CXType_IncompleteArray:
        return {.kind = TypeKind::Array,
                .length = static_cast<uint64_t>(std::max(0LL, libclang.getArraySize(type))),
                .parts = {type_of(libclang.getArrayElementType(type), hint)}};
      case CXType_FunctionProto:
      case CXType_FunctionNoProto:
        return signature(type, hint);
      default:
        break;
    }
    const CXType canonical = libclang.getCanonicalType(type);
    if (canonical.kind != type.kind) return unqualified(canonical, hint);
    return number_type(type).value_or(foreign("a vector, complex, atomic or extended number does not cross"));
  }

  Type signature(CXType function, const Hint& hint) {
    if (libclang.getFunctionTypeCallingConv(function) != CXCallingConv_C) {
      return foreign("a calling convention other than C's does not cross");
    }
    Type result{.kind = TypeKind::Callback, .parts = {type_of(libclang.getResultType(function), hint)}};
    const int count = libclang.getNumArgTypes(function);
    for (int i = 0; i < count; ++i) result.parts.push_back(parameter(libclang.getArgType(function, i), hint));
    // libclang calls `f()` variadic, but a header means a function without parameters by it.
    result.is_variadic = libclang.getCanonicalType(function).kind == CXType_FunctionProto &&
                         libclang.isFunctionTypeVariadic(function) != 0;
    if (result.is_variadic && count == 0) return foreign("a variadic function needs a parameter to cross");
    return result;
  }

  Type parameter(CXType type, const Hint& hint) {
    if (is_va_list(type) || !is_array(libclang.getCanonicalType(type))) return type_of(type, hint);
    CXType array = type;
    while (!is_array(array)) array = unwrapped(array).value_or(libclang.getCanonicalType(array));
    Type element = type_of(libclang.getArrayElementType(array), hint);
    element.is_const = element.is_const || is_const(type);
    return pointer_to(std::move(element));
  }

  Type typedef_type(CXCursor cursor) {
    const CXCursor key = libclang.getCanonicalCursor(cursor);
    if (const auto known = types_.find(key); known != types_.end()) return known->second;
    Type type = read_typedef(cursor);
    types_.emplace(key, type);
    return type;
  }

  Type read_typedef(CXCursor cursor) {
    const std::string name = name_of(cursor);
    const CXType own = libclang.getCursorType(cursor);
    Type target = type_of(libclang.getTypedefDeclUnderlyingType(cursor), {name + "_target", !is_own(cursor)});
    if (!is_own(cursor)) {
      // Whether `int64_t` is made of a `long` is the C library's business.
      if (target.kind == TypeKind::Long) target.kind = TypeKind::Integer;
      if (target.kind == TypeKind::Integer && name == "size_t") target.kind = TypeKind::Size;
      return target;
    }
    const bool realigns =
        libclang.Type_getAlignOf(own) != libclang.Type_getAlignOf(libclang.getCanonicalType(own));
    const std::string obstacle = realigns ? "a typedef with an alignment of its own does not cross" : "";
    if (target.kind == TypeKind::Named && all_[target.named].name == name) {
      all_[target.named].name_origin = NameOrigin::Identifier;
      if (realigns) all_[target.named].obstacle = obstacle;
      return target;
    }
    const DeclarationId id = add(DeclarationKind::Alias, cursor);
    all_[id].type = target;
    all_[id].obstacle = target.kind == TypeKind::Void ? "another name for void does not cross" : obstacle;
    // Its users can do without the name: a record's layout is checked as a whole.
    return all_[id].obstacle.empty() ? named(id) : target;
  }

  Type enum_type(CXCursor mention) {
    const CXCursor cursor = definition_or_first(mention);
    if (const auto known = types_.find(cursor); known != types_.end()) return known->second;
    const Type integer =
        number_type(libclang.getCursorType(cursor))
            .value_or(foreign("an enum without members, or of over 64 bits, does not cross"));
    Type type = integer;
    if (!is_own(cursor)) return type;
    if (libclang.Cursor_isAnonymous(cursor) == 0) {
      type = named(add(DeclarationKind::Alias, cursor));
      all_.back().name_origin = NameOrigin::Tag;
      all_.back().type = integer;
    }
    for (const CXCursor member : children_of(cursor)) {
      if (member.kind != CXCursor_EnumConstantDecl) continue;
      Declaration& constant = all_[add(DeclarationKind::Constant, member)];
      // Without a name to go by, a member has the type that C gives it: `int`, where that is wide enough.
      constant.type =
          type.kind == TypeKind::Named ? type : number_type(libclang.getCursorType(member)).value_or(type);
      constant.value = integer.is_signed
                           ? Value(static_cast<int64_t>(libclang.getEnumConstantDeclValue(member)))
                           : Value(static_cast<uint64_t>(libclang.getEnumConstantDeclUnsignedValue(member)));
    }
    types_.emplace(cursor, type);
    return type;
  }

  Type record_type(CXCursor mention, const Hint& hint) {
    const CXCursor cursor = definition_or_first(mention);
    if (const auto known = types_.find(cursor); known != types_.end()) return known->second;
    const DeclarationId id = add(DeclarationKind::Record, cursor);
    Declaration& declaration = all_[id];
    declaration.name_origin = NameOrigin::Tag;
    declaration.on_demand = !is_own(cursor);
    if (libclang.Cursor_isAnonymous(cursor) != 0) {
      declaration.name = hint.name;
      declaration.name_origin = NameOrigin::Invented;
      declaration.on_demand = declaration.on_demand || hint.on_demand;
    }
    declaration.record.is_union = cursor.kind == CXCursor_UnionDecl;
    declaration.record.is_opaque = libclang.Cursor_isNull(libclang.getCursorDefinition(cursor)) != 0;
    if (!declaration.record.is_opaque) unread_records_.emplace_back(id, cursor);
    return types_[cursor] = named(id);
  }

  void read_fields(DeclarationId id, CXCursor cursor) {
    Declaration& declaration = all_[id];
    Record& record = declaration.record;
    const CXType type = libclang.getCursorType(cursor);
    record.size = libclang.Type_getSizeOf(type);
    record.alignment = libclang.Type_getAlignOf(type);
    if (record.size == 0) declaration.obstacle = "a record without bytes does not cross";
    if (record.size > INT32_MAX) declaration.obstacle = "a record of 2 GiB or more does not cross";

    // What is declared inside a record belongs to the file, whether a field uses it or not.
    if (is_own(cursor)) std::ranges::for_each(children_of(cursor), [&](CXCursor child) { declare(child); });

    size_t anonymous_count = 0;
    for (const CXCursor member : fields_of(type)) {
      if (libclang.Cursor_isBitField(member) != 0) {
        declaration.obstacle = "a bit field does not cross";
        continue;
      }
      const CXType written = libclang.getCursorType(member);
      const CXType canonical = libclang.getCanonicalType(written);
      Field field{.name = name_of(member),
                  .offset = static_cast<uint64_t>(libclang.Cursor_getOffsetOfField(member)) / 8,
                  .size = static_cast<uint64_t>(std::max(0LL, libclang.Type_getSizeOf(canonical))),
                  .alignment = static_cast<uint64_t>(std::max(1LL, libclang.Type_getAlignOf(canonical)))};
      field.is_anonymous = field.name.empty() ||
                           libclang.Cursor_isAnonymousRecordDecl(libclang.getTypeDeclaration(canonical)) != 0;
      if (field.is_anonymous) field.name = fmt::format("anonymous{}", anonymous_count++);
      field.type = type_of(written, {declaration.name + "_" + field.name});
      record.fields.push_back(std::move(field));
    }
  }

  // A later declaration may add an asm label or an array's length, so the last one counts.
  void declare_symbol(CXCursor cursor) {
    const bool function = cursor.kind == CXCursor_FunctionDecl;
    const Type type = type_of(libclang.getCursorType(cursor), {name_of(cursor) + "_type"});
    const auto [entry, is_first] = symbols_.try_emplace(libclang.getCanonicalCursor(cursor));
    if (is_first)
      entry->second = add(function ? DeclarationKind::Function : DeclarationKind::Variable, cursor);
    Declaration& declaration = all_[entry->second];
    declaration.type = function ? behind_aliases(type) : type;
    if (declaration.type.kind == TypeKind::Callback && function) name_parameters(cursor, declaration);

    const bool is_static = libclang.getCursorLinkage(cursor) != CXLinkage_External;
    // One declaration without `inline` promises a symbol.
    if (is_static || (is_first && libclang.Cursor_isFunctionInlined(cursor) != 0)) {
      declaration.obstacle = function ? "a static or inline function has no symbol to link"
                                      : "a static variable has no symbol to link";
    } else if (libclang.getCursorTLSKind(cursor) != CXTLS_None) {
      declaration.obstacle = "a thread-local variable does not cross";
    } else if (libclang.Cursor_isFunctionInlined(cursor) == 0) {
      read_symbol(cursor, declaration);
    }
  }

  Type behind_aliases(Type type) const {
    while (type.kind == TypeKind::Named) type = all_[type.named].type;
    return type;
  }

  static void name_parameters(CXCursor cursor, Declaration& function) {
    function.parameters.resize(function.type.parameter_count());
    for (size_t i = 0; i < function.parameters.size(); ++i) {
      if (function.parameters[i].empty())
        function.parameters[i] = name_of(libclang.Cursor_getArgument(cursor, i));
    }
  }

  void read_symbol(CXCursor cursor, Declaration& declaration) const {
    std::string symbol = take(libclang.Cursor_getMangling(cursor));
    if (system_ == SystemKind::Macos) symbol = symbol.starts_with('_') ? symbol.substr(1) : "";
    const auto is_odd = [](unsigned char c) { return c <= ' ' || c == '"' || c == '\\' || c == 0x7f; };
    if (symbol.empty() || std::ranges::any_of(symbol, is_odd)) {
      declaration.obstacle = "its asm label is no symbol that another language can name";
    }
    declaration.symbol = std::move(symbol);
  }

  SystemKind system_;
  std::deque<Declaration> all_;  // grows while references into it are held
  CursorMap<Type> types_;
  CursorMap<DeclarationId> symbols_;
  std::deque<std::pair<DeclarationId, CXCursor>> unread_records_;
};

void add_macros(Declarations macros, Declarations& all) {
  base::TextMap<DeclarationId> by_name;
  for (DeclarationId id = 0; id < all.size(); ++id) {
    if (all[id].name_origin == NameOrigin::Identifier) by_name.emplace(all[id].name, id);
  }
  for (Declaration& macro : macros) {
    if (const auto twin = by_name.find(macro.name); twin != by_name.end()) {
      // A macro that is a faster way to a function would be listed as missing, though the function is there.
      if (!macro.obstacle.empty()) continue;
      if (all[twin->second].kind == DeclarationKind::Constant) {
        all[twin->second].value = macro.value;
        all[twin->second].type = macro.type;
        continue;
      }
    }
    all.push_back(std::move(macro));
  }
}

}  // namespace

Header read_header(const Source& source) {
  Source quiet = source;
  quiet.flags.emplace_back("-w");
  const Unit unit(quiet);
  if (const std::vector<CompilerError> errors = unit.errors(); !errors.empty()) {
    for (const CompilerError& error : errors) std::fputs(error.words.c_str(), stderr);
    throw base::Error("BLD0005", fmt::format("the header '{}' does not compile", source.path),
                      "it is read alone, as C, with the package's `include` and `defines`");
  }
  Header header{system_of(unit.triple())};
  header.declarations = Reader(header.system.kind).read(unit);
  add_macros(read_macros(source, unit), header.declarations);
  return header;
}

}  // namespace actions
