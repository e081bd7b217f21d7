// Python, through ctypes. Types and constants are there on import; the library is loaded when a function
// or a variable is first asked for, so a symbol that it lacks troubles only those who use it.
#include <fmt/core.h>

#include "actions/bind/program/layout.h"
#include "actions/bind/program/literals.h"
#include "actions/bind/program/writer.h"

namespace actions {
namespace {

constexpr Naming naming{
    .reserved =
        "False None True and as assert async await break class continue def del elif else except finally for "
        "from global if import in is lambda nonlocal not or pass raise return try while with yield __*__",
    .reserved_globals =
        "_builtins _c _check _find _functions _functools _library _library_file _Nullable _os _variables",
    .reserved_fields =
        "_align_ _anonymous_ _as_parameter_ _b_base_ _b_needsfree_ _check_retval_ _fields_ _layout_ _objects "
        "_pack_ _swappedbytes_ from_param in_dll"};

// A header may declare any name that is not reserved above, so this reaches built-ins through their module.
constexpr std::string_view support = R"(

@_functools.lru_cache(maxsize=None)
def _library():
    if not _library_file:
        return _c.CDLL(None)
    here = _os.path.dirname(_os.path.abspath(__file__))
    for folder in (here, _os.path.dirname(here)):
        path = _os.path.join(folder, _library_file)
        if _os.path.isfile(path):
            return _c.CDLL(path)
    return _c.CDLL(_library_file, winmode=0)


class _Nullable:
    """A callback parameter that takes None, as other pointers do."""

    def __init__(self, callback):
        self.callback = callback

    def from_param(self, value):
        return None if value is None else self.callback.from_param(value)


def _check(record, size, alignment, offsets):
    found = [_builtins.getattr(record, field[0]).offset for field in record._fields_]
    if (_c.sizeof(record), _c.alignment(record), found) != (size, alignment, offsets):
        raise _builtins.ImportError(f"the layout of {record.__name__} differs from C's on the target")


def _find(name):
    """The function or variable, or None if the library lacks it."""
    library = _library()
    try:
        if name in _variables:
            symbol, kind = _variables[name]
            return kind.in_dll(library, symbol)
        symbol, result, parameters = _functions[name]
        function = library[symbol]
    except (_builtins.AttributeError, _builtins.ValueError):
        return None
    function.restype, function.argtypes = result, parameters
    return function


def __dir__():
    return [*{*_builtins.globals(), *_functions, *_variables}]


def __getattr__(name):
    names = _builtins.globals()
    if name == "__all__":
        return [n for n in __dir__() if not n.startswith("_") and (n in names or _find(n) is not None)]
    if name not in _functions and name not in _variables:
        raise _builtins.AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found = _find(name)
    if found is None:
        raise _builtins.AttributeError(f"{_library_file or 'the program'} does not define {name}")
    names[name] = found
    return found

)";

Abilities abilities(const System& system) {
  return {.layouts = Layouts::Packed,
          .record_values = RecordValues::Simple,
          .callbacks = Callbacks::TypedOrUntyped,
          .aliases = true,
          .opaque_records = true,
          .unions = true,
          .flexible_arrays = true,
          .variables = true,
          .variadic_functions = true,
          // On Windows, Python's is a double and MinGW's is not.
          .long_double = system.kind == SystemKind::Linux || system.kind == SystemKind::Macos,
          .unsigned_values = true,
          .byte_strings = true};
}

std::string spell(const Module& module, const Type& type);

std::string callback(const Module& module, const Type& type) {
  // ctypes lets a function written in Python return no pointer but a plain one or a string.
  const Type& result = resolved(module.all, type.inner());
  const bool is_string = is_text(module.all, result) && result.inner().is_const;
  const bool is_pointer =
      result.kind == TypeKind::Callback || (result.kind == TypeKind::Pointer && !is_string);
  std::string text = "_c.CFUNCTYPE(" + (is_pointer ? "_c.c_void_p" : spell(module, type.inner()));
  for (size_t i = 0; i < type.parameter_count(); ++i) text += ", " + spell(module, type.parameter(i));
  return text + ")";
}

std::string spell(const Module& module, const Type& type) {
  switch (type.kind) {
    case TypeKind::Void:
      return "None";
    case TypeKind::Bool:
      return "_c.c_bool";
    case TypeKind::Char:
      return "_c.c_char";
    case TypeKind::Size:
      return "_c.c_size_t";
    case TypeKind::Float:
      return type.size == 4 ? "_c.c_float" : type.size == 8 ? "_c.c_double" : "_c.c_longdouble";
    case TypeKind::Pointer:
      if (type.inner().kind == TypeKind::Void) return "_c.c_void_p";
      if (is_text(module.all, type) && type.inner().is_const) return "_c.c_char_p";
      return "_c.POINTER(" + spell(module, type.inner()) + ")";
    case TypeKind::Array:
      return fmt::format("{} * {}", spell(module, type.inner()), type.length);
    case TypeKind::Callback:
      return callback(module, type);
    case TypeKind::Named:
      return module.name_of(type);
    default:
      return fmt::format("_c.c_{}int{}", type.is_signed ? "" : "u", type.size * 8);
  }
}

// Every class comes before any fields, so that records can point to each other.
std::string record_class(const Declaration& declaration) {
  if (declaration.kind != DeclarationKind::Record) return {};
  return fmt::format("class {}(_c.{}): pass\n", declaration.name,
                     declaration.record.is_union ? "Union" : "Structure");
}

std::string record_fields(const Module& module, const Declaration& declaration) {
  const Record& record = declaration.record;
  if (record.is_opaque) return {};
  std::string fields;
  std::string offsets;
  std::string anonymous;
  for (const Field& field : record.fields) {
    fields += fmt::format("    (\"{}\", {}),\n", field.name, spell(module, field.type));
    offsets += fmt::format("{}{}", offsets.empty() ? "" : ", ", field.offset);
    if (field.is_anonymous) anonymous += fmt::format("{}\"{}\"", anonymous.empty() ? "" : ", ", field.name);
  }
  const std::string& name = declaration.name;
  std::string text;
  // Newer Pythons want the layout named for `_pack_`. Without bit fields the two are the same.
  if (!is_natural(record))
    text += fmt::format("{0}._pack_, {0}._layout_ = {1}, \"ms\"\n", name, *packing_of(record));
  if (!anonymous.empty()) text += fmt::format("{}._anonymous_ = [{}]\n", name, anonymous);
  return text + fmt::format("{0}._fields_ = [\n{1}]\n_check({0}, {2}, {3}, [{4}])\n", name, fields,
                            record.size, record.alignment, offsets);
}

std::string literal(const Declaration& constant) {
  if (const auto* text = std::get_if<std::string>(&constant.value)) return "b" + quoted_bytes(*text);
  if (const auto* real = std::get_if<double>(&constant.value))
    return float_literal(*real, sizeof(double), true);
  return plain_literal(constant.value, constant.type);
}

std::string function(const Module& module, const Declaration& declaration) {
  const Type& type = declaration.type;
  const std::string parameters = parameter_list(type, ", ", false, [&](size_t i) {
    const std::string text = spell(module, type.parameter(i));
    return resolved(module.all, type.parameter(i)).kind == TypeKind::Callback ? "_Nullable(" + text + ")"
                                                                              : text;
  });
  return fmt::format("    \"{}\": ({}, {}, [{}]),{}\n", declaration.name, quoted_text(declaration.symbol),
                     spell(module, type.inner()), parameters, type.is_variadic ? "  # and more" : "");
}

std::string write(const Module& module) {
  std::string text =
      "import builtins as _builtins\nimport ctypes as _c\nimport functools as _functools\nimport os as _os\n";
  text += fmt::format("\n_library_file = {}\n{}", quoted_text(module.library_file), support);
  text += section(module.types, record_class);
  text += section(module.types, [&](const Declaration& each) {
    if (each.kind == DeclarationKind::Record) return record_fields(module, each);
    return fmt::format("{} = {}\n", each.name, spell(module, each.type));
  });
  text += section(module.constants,
                  [](const Declaration& each) { return each.name + " = " + literal(each) + "\n"; });
  text += "\n_variables = {" +
          section(module.variables,
                  [&](const Declaration& each) {
                    return fmt::format("    \"{}\": ({}, {}),\n", each.name, quoted_text(each.symbol),
                                       spell(module, each.type));
                  }) +
          "}\n";
  text += "\n_functions = {" +
          section(module.functions, [&](const Declaration& each) { return function(module, each); }) + "}\n";
  return text;
}

}  // namespace

Writer python_writer() { return {"#", naming, abilities, write}; }

}  // namespace actions
