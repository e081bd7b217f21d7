// What a package says of itself. Every value keeps its place, so that any later fault can point at it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/bind/program/languages.h"
#include "actions/generate/generate.h"
#include "actions/toolchain/toolchain.h"
#include "base/diagnostic.h"

namespace project {

inline constexpr std::string_view manifest_name = "tenon.toml";

struct Text {
  std::string value;
  base::Span span;
};

using Texts = std::vector<Text>;

inline std::vector<std::string> values_of(const Texts& texts) {
  std::vector<std::string> values;
  values.reserve(texts.size());
  for (const Text& text : texts) values.push_back(text.value);
  return values;
}

// A table and its layers, by name. The table itself has the empty name.
template <class Table>
using Layered = std::map<std::string, Table, std::less<>>;

struct FileRule {
  Texts match;
  Texts flags;
  Texts defines;
};

struct Dylib {
  Text file;
  std::optional<Text> import_library;
};

struct Export {
  Text symbol;
  std::string name;
};

struct Binding {
  Text header;
  Text module;
  std::string language;
  std::optional<std::string> library;

  std::string file() const {
    return module.value + std::string(actions::find_binding_language(language)->ending);
  }
  bool loads_own_library() const {
    return !library && actions::find_binding_language(language)->loads_library;
  }
};

// The keys of [native], and of [lib.X], [bin.X] and their kin.
struct Native {
  Texts uses;
  bool lists_all_uses = false;  // the table itself has `uses`, and not only a layer
  Texts sources;
  Texts exclude;
  Texts include;
  Texts private_include;
  Texts headers;
  Texts defines;
  Texts public_defines;
  std::optional<Text> c_standard;
  std::optional<Text> cxx_standard;
  Texts flags;
  Texts c_flags;
  Texts cxx_flags;
  std::optional<Text> pch;
  Texts d_flags;
  std::optional<bool> better_c;
  Texts pascal_flags;
  Texts nasm_flags;
  std::vector<FileRule> files;
  std::vector<Binding> bindings;
  Texts libs;
  Texts archives;
  std::vector<Dylib> dylibs;
  Texts frameworks;
  Texts pkg_config;
  Texts link_flags;
  std::vector<Export> exports;
  std::optional<Text> so_version;
  std::optional<Text> version_script;

  // Only of a library.
  std::optional<bool> shared;
  std::optional<Text> link;

  // Only of a program.
  Texts required_features;

  // Only from a script.
  Texts link_search;
  Texts beside_binary;

  // Only of a test or a bench.
  Texts command;
  Texts args;
  Texts data;
  std::map<std::string, std::string> env;
  std::optional<double> timeout;  // seconds
  std::optional<bool> sandbox;
  Texts tags;
  std::optional<unsigned> retries;
};

// A [lib.NAME].
struct LibraryTable {
  Text name;
  Layered<Native> layers;
};

enum class ProgramKind : uint8_t { Bin, Test, Bench, Plugin, Tool };

struct Program {
  ProgramKind kind = ProgramKind::Bin;
  Text name;
  Layered<Native> layers;
  size_t order = 0;  // of a tool, among its script's declarations

  bool is_run() const { return kind == ProgramKind::Test || kind == ProgramKind::Bench; }
};

// What a manifest says of a package, a dependency or a tree, for bills of materials. A text is empty if the
// key is absent.
struct ComponentKeys {
  std::string version;
  std::string license;
  std::string purl;
  std::string cpe;
  std::string supplier;
  std::optional<Texts> license_files;
};

// Where a package or a tree comes from.
struct Source {
  enum class Kind : uint8_t { Path, Git, Url };

  Kind kind = Kind::Path;
  Texts locations;  // one, but for a URL's mirrors
  std::optional<Text> hash;
  std::string pin = "head";  // or the key that names the revision: tag, branch or rev
  std::string revision;
  std::optional<std::vector<std::string>> submodules;  // the paths of those to fetch, sorted; absent for all
  Texts patches;
  std::optional<Text> subdir;  // within what the rest gives
  ComponentKeys component;

  const Text& location() const { return locations.front(); }
};

enum class BuildSystem : uint8_t { CMake, Meson };

inline std::optional<BuildSystem> build_system_named(std::string_view name) {
  return name == "cmake"   ? BuildSystem::CMake
         : name == "meson" ? std::optional(BuildSystem::Meson)
                           : std::nullopt;
}

inline std::string_view build_file(BuildSystem system) {
  return system == BuildSystem::CMake ? "CMakeLists.txt" : "meson.build";
}

struct ForeignOption {
  Text name;
  std::string for_cmake;  // its value, as each spells it
  std::string for_meson;
};

// What a manifest says of a CMake or Meson project.
struct ForeignKeys {
  std::optional<Text> first;  // one of the keys, if there is any
  std::optional<BuildSystem> from;
  std::vector<ForeignOption> options;  // the last of a name counts
  Texts uses;
  Texts system;
  Texts targets;
};

// A [cmake] or a [meson]. Once the packages are resolved, it has the keys of all who depend on it too.
struct Foreign {
  BuildSystem system = BuildSystem::CMake;
  Text source;
  ForeignKeys keys;
  bool is_implied = false;  // by a build file, in a folder that has no manifest
};

struct Dependency {
  Text name;
  Source source;
  bool is_public = false;
  bool is_optional = false;
  bool is_from_workspace = false;  // its source is that of [workspace.dependencies]
  std::optional<bool> default_features;
  Texts features;
  ForeignKeys foreign;
};

// One entry of a feature's list.
struct FeatureItem {
  std::string dependency;  // empty for a feature of the same package
  Text feature;            // empty to turn only the dependency on
  bool is_weak = false;    // it does not turn an optional dependency on
};

// An optional dependency that no feature names as "dep:NAME" has one of its own name.
struct Feature {
  Text name;
  std::vector<FeatureItem> items;
};

struct WorkspaceTable {
  Texts members;
  Texts exclude;
  std::vector<Dependency> dependencies;
};

struct VendorTree {
  Text name;
  Source source;
};

// "sha256:" and 64 hex digits.
inline std::optional<base::Digest> parse_hash(std::string_view text) {
  constexpr std::string_view prefix = "sha256:";
  return text.starts_with(prefix) ? base::Digest::from_hex(text.substr(prefix.size())) : std::nullopt;
}

// A question to the target's compiler.
struct Check {
  std::string kind;  // the key that has the subject, such as "header"
  Text subject;
  Texts headers;
  Texts flags;
  Texts libs;
};

struct Generation {
  std::optional<Text> from;
  std::optional<actions::Values> vars;
  std::optional<std::string> style;
  std::optional<actions::Values> defines;
  std::map<std::string, Check> checks;  // by the macros that get their answers
  Texts command;
  Texts outputs;
};

struct GenerateTable {
  Text name;
  Layered<Generation> layers;
};

struct ProfileTable {
  Text name;
  std::optional<Text> inherits;
  std::optional<int> opt;
  std::optional<bool> debug_info;
  std::optional<bool> deny_warnings;
  std::optional<bool> fast_math;
  std::optional<bool> lto;
  std::optional<bool> strip;
  std::optional<bool> split_debug;
  std::optional<bool> precompile;
  Texts flags;
  Texts c_flags;
  Texts cxx_flags;
  Texts defines;
  Texts link_flags;
};

inline bool is_built_in_toolchain(std::string_view name) { return name == "zig" || name == "host"; }

// A [toolchain.NAME]. Without `cc` it is the bundled compiler, with these settings.
struct ToolchainTable {
  Text name;
  actions::Platform platform;
  std::optional<Text> target;
  std::optional<Text> cc;
  std::optional<Text> cxx;
  std::optional<Text> ar;
  std::optional<Text> sysroot;
  Texts flags;
  Texts link_flags;
};

// An entry of `files` under [install].
struct InstalledFiles {
  Text from;
  std::string to;  // from the prefix
  bool is_folder = false;
};

// Lists are in the order of the file.
struct Manifest {
  std::string folder_in_workspace;  // from its top, if it is a member of one
  bool has_package = true;          // only the top of a workspace may lack one
  Text name;
  ComponentKeys component;
  std::vector<InstalledFiles> installed;
  Texts exclude;
  Texts include;
  std::vector<Dependency> dependencies;
  std::vector<Dependency> dev_dependencies;
  std::vector<Dependency> build_dependencies;
  std::vector<Feature> features;
  std::vector<Layered<Native>> defaults;  // its workspace's, and then its own
  std::vector<VendorTree> trees;
  std::vector<GenerateTable> generated;
  Layered<Native> native;
  bool has_native = false;  // with more in it than trees
  std::vector<LibraryTable> libraries;
  std::vector<Program> programs;
  std::optional<Foreign> foreign;  // in the place of [native]

  // The rest counts only in the top manifest.
  Texts top_keys;  // the names of those tables, as far as it has them
  std::optional<WorkspaceTable> workspace;
  std::vector<Dependency> overrides;
  std::vector<ProfileTable> profiles;
  std::string remote_cache;
  std::string remote_instance;
  Texts trusted;  // the packages whose build scripts may run
  std::string toolchain = "zig";
  std::vector<ToolchainTable> toolchains;

  // A .pc file must have one.
  std::string installed_version() const { return component.version.empty() ? "0" : component.version; }
};

}  // namespace project
