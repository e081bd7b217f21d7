#include "actions/bind/program/libclang.h"

#include <dlfcn.h>

#include "base/diagnostic.h"

namespace actions {
namespace {

Libclang loaded;

[[noreturn]] void cannot_load() {
  throw base::Error("ENV0002", std::string("cannot load the toolchain's libclang: ") + dlerror(),
                    "bindings need the zig toolchain; install it with scripts/quickstart");
}

template <class Function>
void find_function(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) cannot_load();
}

std::string words_of(CXDiagnostic diagnostic) {
  std::string words = take(
      libclang.formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn));
  words += '\n';
  CXDiagnosticSet notes = libclang.getChildDiagnostics(diagnostic);
  for (unsigned i = 0; i < libclang.getNumDiagnosticsInSet(notes); ++i) {
    words += words_of(libclang.getDiagnosticInSet(notes, i));
  }
  return words;
}

}  // namespace

const Libclang& libclang = loaded;

void load_libclang(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) cannot_load();
#define TENON_LIBCLANG_FIND(name) find_function(library, "clang_" #name, loaded.name);
  TENON_LIBCLANG_FUNCTIONS(TENON_LIBCLANG_FIND)
#undef TENON_LIBCLANG_FIND
}

Unit::Unit(const Source& source) : index_(libclang.createIndex(0, 0)) {
  std::vector<const char*> arguments;
  arguments.reserve(source.flags.size() + 1);
  for (const std::string& flag : source.flags) arguments.push_back(flag.c_str());
  arguments.push_back("-xc-header");
  const std::string path = source.path.starts_with('-') ? "./" + source.path : source.path;
  CXUnsavedFile file{path.c_str(), source.text.data(), source.text.size()};
  const CXErrorCode status = libclang.parseTranslationUnit2(
      index_, path.c_str(), arguments.data(), static_cast<int>(arguments.size()), &file, 1,
      CXTranslationUnit_DetailedPreprocessingRecord, &unit_);
  if (status != CXError_Success) {
    libclang.disposeIndex(index_);
    throw base::Error("BLD0005", "the C compiler could not start on the header '" + source.path + "'",
                      "check the package's `cStd` and `flags`");
  }
}

Unit::~Unit() {
  libclang.disposeTranslationUnit(unit_);
  libclang.disposeIndex(index_);
}

std::string Unit::triple() const {
  CXTargetInfo target = libclang.getTranslationUnitTargetInfo(unit_);
  std::string triple = take(libclang.TargetInfo_getTriple(target));
  libclang.TargetInfo_dispose(target);
  return triple;
}

std::vector<CompilerError> Unit::errors() const {
  std::vector<CompilerError> errors;
  CXDiagnosticSet all = libclang.getDiagnosticSetFromTU(unit_);
  for (unsigned i = 0; i < libclang.getNumDiagnosticsInSet(all); ++i) {
    CXDiagnostic diagnostic = libclang.getDiagnosticInSet(all, i);
    if (libclang.getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error) continue;
    CompilerError& error = errors.emplace_back(CompilerError{.words = words_of(diagnostic)});
    libclang.getExpansionLocation(libclang.getDiagnosticLocation(diagnostic), nullptr, &error.line, nullptr,
                                  nullptr);
  }
  return errors;
}

std::vector<CXCursor> Unit::top_level() const {
  return children_of(libclang.getTranslationUnitCursor(unit_));
}

std::vector<std::string> Unit::tokens_of(CXCursor cursor) const {
  CXToken* tokens = nullptr;
  unsigned count = 0;
  libclang.tokenize(unit_, libclang.getCursorExtent(cursor), &tokens, &count);
  std::vector<std::string> words;
  for (unsigned i = 0; i < count; ++i) {
    if (libclang.getTokenKind(tokens[i]) == CXToken_Comment) continue;
    std::string word = take(libclang.getTokenSpelling(unit_, tokens[i]));
    // Punctuation that opens a continued line comes with the line break.
    if (word.starts_with('\\')) word.erase(0, word.find_first_not_of("\\\r\n"));
    words.push_back(std::move(word));
  }
  libclang.disposeTokens(unit_, tokens, count);
  return words;
}

std::string take(CXString text) {
  const char* bytes = libclang.getCString(text);
  std::string copy = bytes == nullptr ? "" : bytes;
  libclang.disposeString(text);
  return copy;
}

std::string name_of(CXCursor cursor) { return take(libclang.getCursorSpelling(cursor)); }

std::vector<CXCursor> children_of(CXCursor cursor) {
  std::vector<CXCursor> children;
  const auto add = [](CXCursor child, CXCursor, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  libclang.visitChildren(cursor, add, &children);
  return children;
}

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  const auto add = [](CXCursor field, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(field);
    return CXVisit_Continue;
  };
  libclang.Type_visitFields(record, add, &fields);
  return fields;
}

Place place_of(CXCursor cursor) {
  Place place;
  CXFile file = nullptr;
  libclang.getFileLocation(libclang.getCursorLocation(cursor), &file, &place.line, &place.column, nullptr);
  if (file != nullptr) place.file = take(libclang.getFileName(file));
  while (place.file.starts_with("./")) place.file.erase(0, 2);
  return place;
}

bool is_own(CXCursor cursor) {
  return libclang.Location_isInSystemHeader(libclang.getCursorLocation(cursor)) == 0 &&
         !place_of(cursor).file.empty();
}

std::optional<Type> number_type(CXType type) {
  type = libclang.getCanonicalType(type);
  const auto number = [&](TypeKind kind, bool is_signed) {
    return Type{
        .kind = kind, .size = static_cast<uint64_t>(libclang.Type_getSizeOf(type)), .is_signed = is_signed};
  };
  switch (type.kind) {
    case CXType_Bool:
      return number(TypeKind::Bool, false);
    case CXType_Char_S:
    case CXType_Char_U:
      return number(TypeKind::Char, type.kind == CXType_Char_S);
    case CXType_SChar:
    case CXType_Short:
    case CXType_Int:
    case CXType_LongLong:
      return number(TypeKind::Integer, true);
    case CXType_UChar:
    case CXType_UShort:
    case CXType_UInt:
    case CXType_ULongLong:
      return number(TypeKind::Integer, false);
    case CXType_Long:
    case CXType_ULong:
      return number(TypeKind::Long, type.kind == CXType_Long);
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
      return number(TypeKind::Float, true);
    case CXType_Enum: {
      std::optional<Type> integer =
          number_type(libclang.getEnumDeclIntegerType(libclang.getTypeDeclaration(type)));
      if (integer) integer->kind = TypeKind::Integer;
      return integer;
    }
    default:
      return std::nullopt;
  }
}

}  // namespace actions
