// libclang, loaded at run time so that the header is read by the same clang that compiles the package.
// `libclang.getCursorType` is that library's `clang_getCursorType`, once `load_libclang` has returned.
#pragma once

#include <clang-c/Index.h>

#include <optional>
#include <string>
#include <vector>

#include "actions/bind/program/model.h"

// clang-format off
#define TENON_LIBCLANG_FUNCTIONS(X)                                                                          \
  X(createIndex) X(disposeIndex) X(parseTranslationUnit2) X(disposeTranslationUnit) X(getCString)            \
  X(disposeString) X(getTranslationUnitCursor) X(getTranslationUnitTargetInfo) X(TargetInfo_getTriple)       \
  X(TargetInfo_dispose) X(getDiagnosticSetFromTU) X(getNumDiagnosticsInSet) X(getDiagnosticInSet)            \
  X(getChildDiagnostics) X(getDiagnosticSeverity) X(getDiagnosticLocation) X(formatDiagnostic)               \
  X(visitChildren) X(Type_visitFields) X(getCursorSpelling) X(getCursorLocation) X(getCursorExtent)          \
  X(getFileLocation) X(getExpansionLocation) X(getFileName) X(Location_isInSystemHeader) X(hashCursor)       \
  X(equalCursors) X(getCanonicalCursor) X(getCursorDefinition) X(Cursor_isNull) X(Cursor_isAnonymous)        \
  X(Cursor_isAnonymousRecordDecl) X(Cursor_isBitField) X(Cursor_getOffsetOfField) X(Cursor_getMangling)      \
  X(Cursor_getArgument) X(Cursor_isFunctionInlined) X(getCursorLinkage) X(getCursorTLSKind)                  \
  X(getCursorType) X(getCanonicalType) X(getTypeDeclaration) X(getTypedefDeclUnderlyingType)                 \
  X(Type_getNamedType) X(Type_getSizeOf) X(Type_getAlignOf) X(isConstQualifiedType) X(getPointeeType)        \
  X(getArrayElementType) X(getArraySize) X(getResultType) X(getNumArgTypes) X(getArgType)                    \
  X(isFunctionTypeVariadic) X(getFunctionTypeCallingConv) X(getEnumDeclIntegerType)                          \
  X(getEnumConstantDeclValue) X(getEnumConstantDeclUnsignedValue) X(Cursor_isMacroFunctionLike) X(tokenize)  \
  X(disposeTokens) X(getTokenKind) X(getTokenSpelling) X(Cursor_getVarDeclInitializer) X(Cursor_Evaluate)    \
  X(EvalResult_getKind) X(EvalResult_getAsLongLong) X(EvalResult_getAsUnsigned) X(EvalResult_getAsDouble)    \
  X(EvalResult_dispose)
// clang-format on

namespace actions {

struct Libclang {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name
#define TENON_LIBCLANG_MEMBER(name) decltype(&clang_##name) name = nullptr;
  // NOLINTNEXTLINE(readability-identifier-naming): the names are libclang's
  TENON_LIBCLANG_FUNCTIONS(TENON_LIBCLANG_MEMBER)
#undef TENON_LIBCLANG_MEMBER
};

extern const Libclang& libclang;
void load_libclang(const std::string& path);

// A C header with the flags that it is compiled under.
struct Source {
  std::string path;
  std::string text;
  std::vector<std::string> flags;
};

struct CompilerError {
  unsigned line = 0;  // where it lies or, in a macro, where that is used
  std::string words;  // whole lines, with the notes
};

// One parse. Its cursors and types live as long as it does.
class Unit {
 public:
  explicit Unit(const Source& source);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;
  ~Unit();

  std::string triple() const;
  std::vector<CompilerError> errors() const;
  // Declarations and macro definitions, those of included files too.
  std::vector<CXCursor> top_level() const;
  std::vector<std::string> tokens_of(CXCursor cursor) const;

 private:
  CXIndex index_;
  CXTranslationUnit unit_ = nullptr;
};

std::string take(CXString text);
std::string name_of(CXCursor cursor);
std::vector<CXCursor> children_of(CXCursor cursor);
// With those of anonymous members, which are not among a record's children.
std::vector<CXCursor> fields_of(CXType record);
Place place_of(CXCursor cursor);
// False for what a system header, the command line or the compiler itself declares.
bool is_own(CXCursor cursor);
// Nullopt unless it is a built-in arithmetic type that the model has, or an enum of one.
std::optional<Type> number_type(CXType type);

}  // namespace actions
