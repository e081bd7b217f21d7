// The keys of every table but the native ones, which are in keys.h. The parser finds keys only through these
// tables and the schema is written from them, so the two know the same keys.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "project/manifest/document.h"

namespace project {

struct Field {
  enum class Type : uint8_t {
    Text,
    Word,  // which is not empty
    Name,
    Flag,
    Texts,
    Words,
    WordOrWords,
    FlagOrWords,
    Defines,
    Optimisation,
    Hash,
    PackageUrl,
    Cpe,
    BindingLanguage,
    TemplateStyle,
    Values,
    Checks,
    BuildSystemName,
    Options,
    // Tables.
    ForeignProject,
    Package,
    Workspace,
    Sources,
    Dependencies,
    Features,
    Defaults,
    Library,
    Libraries,
    Trees,
    Generated,
    Programs,
    RunPrograms,
    Profiles,
    ToolchainChoice,
    Install,
    InstalledFiles,
    Remote,
    Trust,
  };

  std::string_view name;
  Type type;
  std::string_view help;
  bool is_required = false;
};

// The table's value for each field, in their order; null where it has none.
template <size_t Size>
std::array<const Value*, Size> find_fields(Table& table, const Field (&fields)[Size]) {
  std::array<const Value*, Size> values{};
  for (size_t i = 0; i < Size; ++i) values[i] = table.find(fields[i].name);
  return values;
}

namespace fields {

using enum Field::Type;

inline constexpr Field manifest[] = {
    {"package", Package, "The package's name, and which files belong to it"},
    {"workspace", Workspace, "The packages that are built together"},
    {"dependencies", Dependencies, "Other packages, by name"},
    {"dev-dependencies", Dependencies, "Packages for tests and benches only"},
    {"build-dependencies", Dependencies, "Packages for the script's tools, built for this machine"},
    {"override", Sources, "One source for a package's name, whatever other manifests say"},
    {"features", Features, "What each feature turns on"},
    {"defaults", Defaults, "The keys that every library and program starts from"},
    {"native", Library, "The package's main library"},
    {"lib", Libraries, "Further libraries, by name"},
    {"cmake", ForeignProject, "The CMake project that builds the package"},
    {"meson", ForeignProject, "The Meson project that builds the package"},
    {"generate", Generated, "Generated files, by their paths in @gen"},
    {"bin", Programs, "Programs, by name"},
    {"test", RunPrograms, "Tests, by name"},
    {"bench", RunPrograms, "Benches, by name"},
    {"plugin", Programs, "Modules that are loaded at run time, by name"},
    {"install", Install, "What `install` and `dist` give beside the programs and libraries"},
    {"profile", Profiles, "Compiler settings for the whole build, by name"},
    {"toolchain", ToolchainChoice, "The compiler and the linker"},
    {"remote", Remote, "A cache to read from"},
    {"trust", Trust, "What dependencies may do"},
};

inline constexpr Field package[] = {
    {"name", Name, "A build holds one package of each name", true},

    {"exclude", Words, "Patterns of files and folders to leave out of the package"},
    {"include", Words, "Patterns to take in although they would be left out"},
};

// Of a package, a dependency or a tree.
inline constexpr Field component[] = {
    {"version", Text, "Goes into bills of materials and installed package files, and selects nothing"},
    {"license", Text, "An SPDX expression, for the audit"},
    {"purl", PackageUrl, "Its package URL, for scanners"},
    {"cpe", Cpe, "Its name in the National Vulnerability Database, for scanners"},
    {"supplier", Text, "Who makes it"},
    {"licenseFiles", Words, "Patterns of the licence texts that `dist` ships"},
};

inline constexpr Field install[] = {{"files", InstalledFiles, "Further files to install, with their places"}};
inline constexpr Field installed_files[] = {
    {"from", Word, "A file, a folder or a pattern", true},
    {"to", Word, "Its place, from the prefix; with a slash at the end, the folder to put it in", true},
};

inline constexpr Field workspace[] = {
    {"members", Words, "The folders of its packages, or patterns of them"},
    {"exclude", Words, "Folders that the patterns should pass over"},
    {"dependencies", Sources, "Sources that members name with workspace = true"},
};

// A source has one of these, and at most one pin.
inline constexpr Field locations[] = {
    {"path", Word, "A folder or an archive on this machine"},
    {"git", Word, "The URL of a git repository"},
    {"url", WordOrWords, "The URL of an archive, or a list of its mirrors"},
};

inline constexpr Field pins[] = {
    {"tag", Word, "With git: the tag"},
    {"branch", Word, "With git: the branch"},
    {"rev", Word, "With git: the commit"},
};

inline constexpr Field source[] = {
    {"hash", Hash, "The archive's SHA-256"},
    {"submodules", FlagOrWords, "With git: false to fetch none, or the paths of those to fetch"},
    {"patches", Words, "Unified diffs to apply, in order"},
    {"subdir", Word, "The folder to take, within the repository or the archive"},
};

// What these have besides a source's, or a native table's.
inline constexpr Field dependency[] = {
    {"public", Flag, "Our dependents see its headers too"},
    {"optional", Flag, "It is a dependency only when a feature turns it on"},
    {"features", Words, "Its features to turn on"},
    {"defaultFeatures", Flag, "False leaves its default features off"},
    {"workspace", Flag, "Take its source from [workspace.dependencies]"},
};
inline constexpr Field foreign_dependency[] = {
    {"from", BuildSystemName, "What builds it, if it has several build files"},
    {"uses", Words, "The other dependencies that a CMake or Meson project may find"},
};
inline constexpr Field foreign[] = {
    {"source", Word, "The folder of its top build file; by default, the package's"}};
// Of either.
inline constexpr Field foreign_keys[] = {
    {"options", Options, "The project's options, by name"},
    {"system", Words, "The packages of this machine that it may find"},
    {"targets", Words, "The libraries that its users link; by default, its main one"},
};

inline constexpr Field library[] = {{"vendor", Trees, "Source trees, reached as @NAME/"}};

inline constexpr Field generation[] = {
    {"from", Word, "A template in the package or in a tree"},
    {"vars", Values, "The values to fill the template with"},
    {"style", TemplateStyle, "Whose rules fill the template; by default, its text tells"},
    {"defines", Values, "The macros of a header that has no template"},
    {"checks", Checks, "Questions to the compiler, by the macros that get their answers"},
    {"command", Texts, "A program that writes the file, as @bin/PACKAGE:NAME, and its arguments"},
    {"outputs", Words, "The other files that the command writes, by their paths in @gen"},
};

// A check has exactly one of these.
inline constexpr Field check_kinds[] = {
    {"header", Word, "A header that must compile"},
    {"function", Word, "A function that must link"},
    {"symbol", Word, "A macro, function, variable or enumerator that the headers must give"},
    {"sizeOf", Word, "A type, whose size in bytes is the answer"},
};
inline constexpr Field check[] = {
    {"headers", Words, "Headers to include first"},
    {"flags", Words, "Compiler arguments for the check"},
    {"libs", Words, "With function or symbol: libraries to link"},
};

inline constexpr Field profile[] = {
    {"inherits", Text, "The profile to start from"},
    {"opt", Optimisation, "The level of optimisation"},
    {"debugInfo", Flag, "Compile with -g"},
    {"denyWarnings", Flag, "Compile your own sources with -Werror"},
    {"fastMath", Flag, "Compile with -ffast-math"},
    {"lto", Flag, "Optimise at link time"},
    {"strip", Flag, "Leave symbols and debug data out of binaries"},
    {"splitDebug", Flag, "Move symbols and debug data into a file beside each binary"},
    {"precompile", Flag, "Precompile the headers that C++ units parse again and again; on by default"},
    {"flags", Words, "Compiler arguments for every package"},
    {"cFlags", Words, "More of them for C"},
    {"cxxFlags", Words, "More of them for C++"},
    {"defines", Defines, "NAME or NAME=value, for every package"},
    {"linkFlags", Words, "Arguments for every link"},
};

inline constexpr Field toolchain[] = {{"use", Name, "zig, host, or a toolchain that is declared here"}};

inline constexpr Field declared_toolchain[] = {
    {"target", Word, "The triple that it builds for; by default, the one in the compiler's name"},
    {"cc", Word, "A gcc or clang, on PATH or in a tree; by default, the bundled compiler"},
    {"cxx", Word, "Its C++ compiler; by default, the one beside cc"},
    {"ar", Word, "Its archiver; by default, the one beside cc"},
    {"sysroot", Word, "The folder of the target's headers and libraries, or Apple's SDK"},
    {"flags", Words, "Arguments for every compile and link"},
    {"linkFlags", Words, "Arguments for every link"},
    {"runner", Words, "The command that runs a program for the target"},
};

inline constexpr Field remote[] = {
    {"cache", Word, "Its URL: http, https, grpc or grpcs"},
    {"instance", Text, "The instance's name, for gRPC"},
};

inline constexpr Field trust[] = {{"build-scripts", Texts, "The dependencies whose build.star may run"}};

// The entries of lists in a native table.
inline constexpr Field file_rule[] = {
    {"match", WordOrWords, "Patterns of the sources that it is for", true},
    {"flags", Words, "Compiler arguments for them"},
    {"defines", Defines, "NAME or NAME=value, for them"},
};

inline constexpr Field dylib[] = {
    {"dll", Word, "The DLL", true},
    {"lib", Word, "Its import library", true},
};

inline constexpr Field renamed_export[] = {
    {"symbol", Word, "The name in the code", true},
    {"as", Word, "The name to export it by", true},
};

inline constexpr Field binding[] = {
    {"header", Word, "A C header", true},
    {"module", Word, "The module's name", true},
    {"lang", BindingLanguage, "The module's language"},
    {"library", Text, "What the module loads; by default, the package's library"},
};

}  // namespace fields
}  // namespace project
