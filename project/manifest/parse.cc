#include "project/manifest/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "actions/paths.h"
#include "base/url.h"
#include "project/manifest/dependencies.h"
#include "project/manifest/features.h"
#include "project/manifest/fields.h"
#include "project/manifest/foreign.h"
#include "project/manifest/native_table.h"
#include "project/manifest/source.h"
#include "project/manifest/toolchains.h"
#include "remote/trust.h"

namespace project {
namespace {

using Form = NativeKey::Form;
using Scope = NativeKey::Scope;

[[noreturn]] void refuse(const Text& text, std::string_view problem, const std::string& help) {
  throw base::Error("PKG0002", fmt::format("'{}' {}", text.value, problem), help, text.span);
}

const Value& required(const Value* value, const Value& table, std::string_view key,
                      std::string_view example) {
  if (value != nullptr) return *value;
  throw base::Error("PKG0002", fmt::format("`{}` has no `{}`", table.path(), key),
                    fmt::format("add {} = {}", key, example), table.key().span);
}

Texts read_patterns(const Value& value, std::string_view whole) {
  Texts patterns = read_texts(value, Form::Path);
  for (Text& pattern : patterns) {
    const std::optional<base::RelativePath> path = base::RelativePath::parse(pattern.value);
    if (!path)
      refuse(pattern, fmt::format("leaves the {}", whole),
             "write it from the manifest's folder, without a leading `/` or `..`");
    pattern.value = path->str();
  }
  return patterns;
}

void read_package(const Value& value, Manifest& manifest) {
  Table table = value.table();
  const auto [name, exclude, include] = find_fields(table, fields::package);
  manifest.component = read_component(table);
  if (exclude != nullptr) manifest.exclude = read_patterns(*exclude, "package");
  if (include != nullptr) manifest.include = read_patterns(*include, "package");
  table.finish();
  manifest.name = checked_name(required(name, value, "name", "\"app\"").text(), "a package");
  for (const Text& pattern : manifest.include) {
    if (base::below(actions::out_folder, pattern.value))
      refuse(pattern, "lies in out/, which is Tenon's", "keep the files in another folder");
  }
}

WorkspaceTable read_workspace(const Value& value) {
  Table table = value.table();
  const auto [members, exclude, dependencies] = find_fields(table, fields::workspace);
  table.finish();
  WorkspaceTable workspace;
  if (members != nullptr) workspace.members = read_patterns(*members, "workspace");
  if (exclude != nullptr) workspace.exclude = read_patterns(*exclude, "workspace");
  if (dependencies != nullptr)
    workspace.dependencies = read_dependencies(*dependencies, DependencyTable::Workspace);
  return workspace;
}

VendorTree read_tree(const Value& entry) {
  VendorTree tree{checked_name(entry.key(), "a tree")};
  if (tree.name.value == "gen")
    refuse(tree.name, "is the tree of generated files", "give this one another name");
  Table table = entry.table();

  tree.source = read_source(entry, table);
  return tree;
}

Layered<Native> read_library(Table& table, const std::string& name, const std::vector<Feature>* features) {
  Layered<Native> layers = read_native(table, Scope::Library, features);
  if (const std::vector<Dylib>& dylibs = layers.at("").dylibs; !dylibs.empty()) {
    throw base::Error("PKG0003", fmt::format("a shared library serves one system, and [{}] is for all", name),
                      fmt::format("move `dylibs` to a layer such as [{}.linux]", name),
                      dylibs.front().file.span);
  }
  return layers;
}

void read_native_table(const Value& value, Manifest& manifest) {
  Table table = value.table();
  const auto [vendor] = find_fields(table, fields::library);
  if (vendor != nullptr) {
    const Table trees = vendor->table();
    for (const Value& entry : trees.values()) manifest.trees.push_back(read_tree(entry));
  }
  manifest.has_native = table.values().size() > (vendor != nullptr ? 1 : 0);
  manifest.native = read_library(table, value.path(), &manifest.features);
}

void read_libraries(const Value& value, Manifest& manifest) {
  constexpr std::string_view example =
      "write [lib.NAME] with its keys on the lines below, or [native] for the main library";
  if (!value.is_table()) value.refuse("must be a table of libraries", example);
  const Table all = value.table();
  for (const Value& entry : all.values()) {
    if (!entry.is_table()) entry.refuse("is a key, where the name of a library belongs", example);
    const Text name = checked_name(entry.key(), "a library");
    if (name.value == "native")
      refuse(name, "is what `uses` calls [native]", "give the library another name");
    Table table = entry.table();
    manifest.libraries.push_back({name, read_library(table, entry.path(), &manifest.features)});
  }
}

void read_foreign_table(const Value& value, BuildSystem system, Manifest& manifest) {
  if (manifest.foreign) value.refuse("cannot stand beside [cmake]", "keep one of them");
  if (manifest.has_native || !manifest.libraries.empty()) {
    value.refuse(
        "makes the package's libraries, and so cannot stand beside the keys of [native] or [lib.NAME]",
        "move one of them to a package of its own, in the same workspace");
  }
  manifest.foreign = read_foreign(value, system);
  manifest.has_native = true;
}

void read_generated(const Value& value, Manifest& manifest) {
  const Table all = value.table();
  for (const Value& entry : all.values()) {
    Text name = entry.key();
    const std::optional<base::RelativePath> path = base::RelativePath::parse(name.value);
    if (!path || path->str().empty())
      refuse(name, "is no path inside @gen", "name the file as in [generate.\"config.h\"]");
    name.value = path->str();
    for (const GenerateTable& other : manifest.generated) {
      if (base::below(other.name.value, name.value) || base::below(name.value, other.name.value)) {
        refuse(name, fmt::format("collides with the generated '{}'", other.name.value), "rename one of them");
      }
    }
    Table table = entry.table();
    try {
      manifest.generated.push_back({name, read_generation(table, manifest.features)});
    } catch (const base::Error& error) {
      base::Diagnostic diagnostic = error.diagnostic();
      if (diagnostic.code == "PKG0003" && !base::contains(name.value, ".")) {
        diagnostic.notes.emplace_back("a file name with a dot needs quotes, as in [generate.\"config.h\"]");
      }
      throw base::Error(diagnostic);
    }
  }
}

void read_programs(const Value& value, const ProgramTraits& traits, Manifest& manifest) {
  const std::string example = fmt::format("write [{}.NAME], with its keys on the lines below", traits.table);
  if (!value.is_table()) value.refuse("must be a table of programs", example);
  const Table all = value.table();
  for (const Value& entry : all.values()) {
    if (!entry.is_table()) entry.refuse("is a key, where the name of a program belongs", example);
    const Text name = checked_name(entry.key(), "a program");
    Table table = entry.table();
    Program& program = manifest.programs.emplace_back(traits.kind, name);
    program.layers = read_native(table, program.is_run() ? Scope::Run : Scope::Program, &manifest.features);
  }
}

ProfileTable read_profile(const Value& entry) {
  ProfileTable profile{checked_name(entry.key(), "a profile")};
  const auto is_taken = [&](std::string_view folder) { return base::basename(folder) == profile.name.value; };
  if (std::ranges::any_of(actions::fixed_folders, is_taken)) {
    refuse(profile.name, "is the name of a folder of Tenon's in out/", "give the profile another name");
  }
  Table table = entry.table();
  const auto [inherits, opt, debug_info, deny_warnings, fast_math, lto, strip, split_debug, precompile, flags,
              c_flags, cxx_flags, defines, link_flags] = find_fields(table, fields::profile);
  if (inherits != nullptr) profile.inherits = inherits->text();
  if (opt != nullptr) {
    if (opt->integer() < 0 || opt->integer() > 3)
      opt->refuse("must be 0, 1, 2 or 3", "for size, add flags = [\"-Os\"]");
    profile.opt = opt->integer();
  }
  if (debug_info != nullptr) profile.debug_info = debug_info->flag();
  if (deny_warnings != nullptr) profile.deny_warnings = deny_warnings->flag();
  if (fast_math != nullptr) profile.fast_math = fast_math->flag();
  if (lto != nullptr) profile.lto = lto->flag();
  if (strip != nullptr) profile.strip = strip->flag();
  if (split_debug != nullptr) profile.split_debug = split_debug->flag();
  if (precompile != nullptr) profile.precompile = precompile->flag();
  if (flags != nullptr) profile.flags = read_texts(*flags, Form::Word);
  if (c_flags != nullptr) profile.c_flags = read_texts(*c_flags, Form::Word);
  if (cxx_flags != nullptr) profile.cxx_flags = read_texts(*cxx_flags, Form::Word);
  if (defines != nullptr) profile.defines = read_texts(*defines, Form::Define);
  if (link_flags != nullptr) profile.link_flags = read_texts(*link_flags, Form::Word);
  table.finish();
  return profile;
}

void read_install(const Value& value, Manifest& manifest) {
  constexpr std::string_view example = R"(write files = [{ from = "README.md", to = "share/doc/app/" }])";
  Table table = value.table();
  const auto [files] = find_fields(table, fields::install);
  table.finish();
  if (files == nullptr) return;
  if (!files->is_list()) files->refuse("must be a list", example);
  for (const Value& item : files->list()) {
    if (!item.is_table()) item.refuse("holds tables", example);
    Table entry = item.table();
    const auto [from, to] = find_fields(entry, fields::installed_files);
    entry.finish();
    if (from == nullptr || to == nullptr) item.refuse("has an entry that lacks `from` or `to`", example);
    check_form(from->text(), Form::Path);
    check_form(to->text(), Form::Path);
    const std::optional<base::RelativePath> place = base::RelativePath::parse(to->text().value);
    if (!place)
      refuse(to->text(), "leaves the prefix", "write it from the prefix, without a leading `/` or `..`");
    manifest.installed.push_back(
        {from->text(), place->str(), place->str().empty() || to->text().value.ends_with('/')});
  }
}

void read_remote(const Value& value, Manifest& manifest) {
  Table table = value.table();
  const auto [cache, instance] = find_fields(table, fields::remote);
  if (cache != nullptr) {
    manifest.remote_cache = cache->text().value;
    if (!remote::is_server_url(manifest.remote_cache, false))
      cache->refuse("is no URL of a cache", "start it with http://, https://, grpc:// or grpcs://");
    if (base::without_credentials(manifest.remote_cache) != manifest.remote_cache) {
      cache->refuse("holds a credential, and a manifest is for all to read",
                    "name the cache in your own config.toml, or in TENON_REMOTE_CACHE");
    }
  }
  if (instance != nullptr) manifest.remote_instance = instance->text().value;
  for (const Value& other : table.values()) {
    const Text& key = other.key();
    if (key.value != "upload" && key.value != "exec" && key.value != "headers") continue;
    throw base::Error("PKG0003",
                      fmt::format("`{}` is for each user to choose, and not for a manifest", key.value),
                      "move it to [remote] in ~/.config/tenon/config.toml", key.span);
  }
  table.finish();
}

void read_trust(const Value& value, Manifest& manifest) {
  Table table = value.table();
  const auto [scripts] = find_fields(table, fields::trust);
  if (scripts != nullptr) manifest.trusted = scripts->texts();
  table.finish();
}

// The top of a workspace needs no package, and then has nothing of one.
void check_without_package(const Table& top, const std::string& file, Manifest& manifest) {
  if (!manifest.workspace) {
    throw base::Error("PKG0002", "the manifest has no [package]",
                      "start it with [package] and name = \"app\"", base::Span{file, 1, 1});
  }
  for (const Value& table : top.values()) {
    const Text& key = table.key();
    // Its trees may hold a toolchain.
    if (key.value == "defaults" ||
        (key.value == "native" && !manifest.has_native && !manifest.trees.empty()) ||
        std::ranges::count(manifest.top_keys, key.value, &Text::value) > 0)
      continue;
    throw base::Error(
        "PKG0002", fmt::format("[{}] belongs to a package, and the manifest has no [package]", key.value),
        key.value == "dependencies" ? "for the members to share them, write [workspace.dependencies]"
                                    : "move it to a member, or add a [package] here",
        key.span);
  }
  manifest.has_package = false;
  manifest.name = {"(workspace)", {file, 1, 1}};
}

}  // namespace

Text checked_name(const Text& name, std::string_view what) {
  if (is_valid_name(name.value)) return name;
  refuse(name, fmt::format("cannot be the name of {}", what),
         "use up to 100 letters, digits and `_-+.`, and start with a letter, a digit or `_`");
}

std::string choices_for(std::string_view name, const std::vector<std::string>& known,
                        const std::string& if_none) {
  constexpr size_t most_shown = 20;
  if (known.empty()) return if_none;
  if (const std::optional<std::string> meant = name.empty() ? std::nullopt : base::nearest(name, known))
    return fmt::format("did you mean `{}`?", *meant);
  const size_t shown = std::min(known.size(), most_shown);
  return "name one of: " + base::join_words({known.begin(), known.begin() + std::ptrdiff_t(shown)}, ", ") +
         (shown < known.size() ? fmt::format(", and {} more", known.size() - shown) : "");
}

std::optional<WorkspaceTable> parse_workspace(std::string_view text, const std::string& file) {
  if (!base::contains(text, "workspace")) return std::nullopt;
  Table top = parse_document(text, file);
  const Value* workspace = top.find("workspace");
  return workspace == nullptr ? std::nullopt : std::optional(read_workspace(*workspace));
}

bool is_valid_name(std::string_view name) {
  constexpr size_t longest = 100;
  const auto starts = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const auto follows = [&](char c) { return starts(c) || c == '-' || c == '+' || c == '.'; };
  return !name.empty() && name.size() <= longest && starts(name.front()) &&
         std::ranges::all_of(name, follows);
}

Manifest parse_manifest(std::string_view text, const std::string& file) {
  Table top = parse_document(text, file);
  Manifest manifest;
  const auto [package, workspace, dependencies, dev_dependencies, build_dependencies, overrides, features,
              defaults, native, libraries, cmake, meson, generate, bins, tests, benches, plugins, install,
              profiles, toolchain, remote, trust] = find_fields(top, fields::manifest);
  for (const Value* table : {workspace, overrides, profiles, toolchain, remote, trust}) {
    if (table != nullptr) manifest.top_keys.push_back(table->key());
  }
  if (package != nullptr) read_package(*package, manifest);
  if (workspace != nullptr) manifest.workspace = read_workspace(*workspace);
  if (dependencies != nullptr)
    manifest.dependencies = read_dependencies(*dependencies, DependencyTable::Plain);
  if (dev_dependencies != nullptr)
    manifest.dev_dependencies = read_dependencies(*dev_dependencies, DependencyTable::Dev);
  if (build_dependencies != nullptr)
    manifest.build_dependencies = read_dependencies(*build_dependencies, DependencyTable::Plain);
  if (overrides != nullptr) manifest.overrides = read_dependencies(*overrides, DependencyTable::Override);
  manifest.features = read_features(features, manifest);
  if (defaults != nullptr) {
    Table table = defaults->table();
    manifest.defaults = {
        read_library(table, defaults->path(), workspace != nullptr ? nullptr : &manifest.features)};
  }
  if (native != nullptr) read_native_table(*native, manifest);
  if (libraries != nullptr) read_libraries(*libraries, manifest);
  if (cmake != nullptr) read_foreign_table(*cmake, BuildSystem::CMake, manifest);
  if (meson != nullptr) read_foreign_table(*meson, BuildSystem::Meson, manifest);
  if (generate != nullptr) read_generated(*generate, manifest);
  if (bins != nullptr) read_programs(*bins, traits_of(ProgramKind::Bin), manifest);
  if (tests != nullptr) read_programs(*tests, traits_of(ProgramKind::Test), manifest);
  if (benches != nullptr) read_programs(*benches, traits_of(ProgramKind::Bench), manifest);
  if (plugins != nullptr) read_programs(*plugins, traits_of(ProgramKind::Plugin), manifest);
  if (profiles != nullptr) {
    const Table all = profiles->table();
    for (const Value& entry : all.values()) manifest.profiles.push_back(read_profile(entry));
  }
  if (install != nullptr) read_install(*install, manifest);
  if (toolchain != nullptr) read_toolchains(*toolchain, manifest);
  check_toolchain_trees(manifest);
  if (remote != nullptr) read_remote(*remote, manifest);
  if (trust != nullptr) read_trust(*trust, manifest);
  top.finish();
  if (package == nullptr) check_without_package(top, file, manifest);
  return manifest;
}

}  // namespace project
