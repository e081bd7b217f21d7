// What a C header declares, for one target. It knows neither libclang nor any output language.
// Every size, offset and value is the compiler's; sizes and offsets count bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace actions {

// An index into a header's declarations.
using DeclarationId = size_t;

enum class TypeKind : uint8_t {
  Void,
  Bool,
  Char,     // plain `char`, which is signed or not by target
  Integer,  // of a fixed width
  Long,
  Size,
  Float,  // `long double` where it is wider than 8 bytes
  Pointer,
  Array,
  Callback,  // a pointer to a function, or the signature of a declared one
  Named,
  VaList,
  Foreign,  // one that no other language is trusted with
};

struct Type {
  TypeKind kind = TypeKind::Void;
  uint64_t size = 0;  // of a number
  bool is_signed = false;
  bool is_const = false;
  bool is_variadic = false;
  uint64_t length = 0;  // of an array; 0 when C gives none
  DeclarationId named = 0;
  // What a pointer points to; an array's element; a callback's result, then its parameters.
  std::vector<Type> parts;
  std::string obstacle;  // why it is foreign

  bool operator==(const Type&) const = default;
  const Type& inner() const { return parts.front(); }
  size_t parameter_count() const { return parts.size() - 1; }
  const Type& parameter(size_t index) const { return parts[index + 1]; }
};

inline Type pointer_to(Type target) { return {.kind = TypeKind::Pointer, .parts = {std::move(target)}}; }

struct Place {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

struct Field {
  std::string name;
  Type type;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;     // its type's, before any attribute or packing
  bool is_anonymous = false;  // C reaches its members directly, so its name is invented
};

struct Record {
  bool is_union = false;
  bool is_opaque = false;
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::vector<Field> fields;
};

// An enum is an alias of its integer type, and a constant for each member.
enum class DeclarationKind : uint8_t { Function, Variable, Constant, Alias, Record };

// C keeps tags apart from other names. Where another language does not, the later origin gives way.
enum class NameOrigin : uint8_t { Identifier, Tag, Invented };

using Value = std::variant<int64_t, uint64_t, double, std::string>;

struct Declaration {
  DeclarationKind kind = DeclarationKind::Constant;
  std::string name;
  NameOrigin name_origin = NameOrigin::Identifier;
  Place place;
  bool on_demand = false;  // a system header's, or a member's unnamed type: written only for its users
  std::string obstacle;    // why no language can have it
  Type type;               // of all but a record
  Record record;
  Value value;
  std::string symbol;                   // as C spells it, without the prefix of Mach-O
  std::vector<std::string> parameters;  // a function's names for them
};

using Declarations = std::vector<Declaration>;

enum class SystemKind : uint8_t { Linux, Windows, Macos, Other };

struct System {
  std::string triple;
  SystemKind kind = SystemKind::Other;
};

struct Header {
  System system;
  Declarations declarations;  // in the order of first mention, then the macros
};

// The type behind any aliases.
inline const Type& resolved(const Declarations& all, const Type& type) {
  const Type* at = &type;
  while (at->kind == TypeKind::Named && all[at->named].kind == DeclarationKind::Alias)
    at = &all[at->named].type;
  return *at;
}

// Whether it points to `char`, under whatever name.
inline bool is_text(const Declarations& all, const Type& type) {
  return type.kind == TypeKind::Pointer && resolved(all, type.inner()).kind == TypeKind::Char;
}

// Calls `visit` for each type that is written in the declaration.
template <class AnyDeclaration, class Visit>
void for_each_type(AnyDeclaration& declaration, const Visit& visit) {
  if (declaration.kind != DeclarationKind::Record) visit(declaration.type);
  for (auto& field : declaration.record.fields) visit(field.type);
}

}  // namespace actions
