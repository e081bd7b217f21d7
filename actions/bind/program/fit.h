// Fits a header to what one language can hold, so that its writer need only spell what it is given.
// What cannot be held is left out, with all that holds it by value. A pointer to it loses its type.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actions/bind/program/model.h"

namespace actions {

enum class Layouts : uint8_t { Natural, Packed, Any };

// Which records a function may take or return. Packed ones never: compilers differ on how they travel.
enum class RecordValues : uint8_t {
  None,
  Simple,  // without a union or, where it may travel in registers, an array of arrays
  All,
};

enum class Callbacks : uint8_t {
  Untyped,         // all are plain pointers
  TypedOrLeftOut,  // a signature that cannot be held takes its holder with it
  TypedOrUntyped,  // such a signature makes a plain pointer
};

struct Abilities {
  Layouts layouts = Layouts::Natural;
  RecordValues record_values = RecordValues::None;
  Callbacks callbacks = Callbacks::Untyped;
  bool aliases = false;
  bool opaque_records = false;
  bool unions = false;  // and anonymous members
  bool flexible_arrays = false;
  bool variables = false;
  bool variadic_functions = false;
  bool variadic_callbacks = false;
  bool va_list_parameters = false;
  bool long_double = false;
  bool retyped_symbols = true;  // one symbol under two types, which asm labels can bring about
  bool unsigned_values = false;
  bool byte_strings = false;  // any bytes, and not just printable UTF-8
};

struct LeftOut {
  DeclarationId id = 0;
  std::string reason;
};

struct Fitted {
  // All of the header's, under the same ids. Those that are kept mention only others that are kept.
  Declarations declarations;
  std::vector<DeclarationId> kept;
  std::vector<LeftOut> left_out;
};

Fitted fit(const Declarations& declarations, const Abilities& abilities);

// "union Any", "geo_twice".
std::string label_of(const Declaration& declaration);

}  // namespace actions
