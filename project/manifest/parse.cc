#include "project/manifest/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "actions/paths.h"
#include "base/url.h"
#include "project/manifest/fields.h"
#include "project/manifest/native_table.h"
#include "project/manifest/source.h"
#include "remote/trust.h"

namespace project {
namespace {

using Form = NativeKey::Form;

[[noreturn]] void refuse(const Text& text, std::string_view problem, const std::string& help) {
  throw base::Error("PKG0002", fmt::format("'{}' {}", text.value, problem), help, text.span);
}

Text checked_name(const Text& name, std::string_view what) {
  if (is_valid_name(name.value)) return name;
  refuse(name, fmt::format("cannot be the name of {}", what),
         "use up to 100 letters, digits and `_-+.`, and start with a letter, a digit or `_`");
}

const Value& required(const Value* value, const Value& table, std::string_view key,
                      std::string_view example) {
  if (value != nullptr) return *value;
  throw base::Error("PKG0002", fmt::format("`{}` has no `{}`", table.path(), key),
                    fmt::format("add {} = {}", key, example), table.key().span);
}

Texts read_package_patterns(const Value& value) {
  Texts patterns = read_texts(value, Form::Path);
  for (Text& pattern : patterns) {
    const std::optional<base::RelativePath> path = base::RelativePath::parse(pattern.value);
    if (!path)
      refuse(pattern, "leaves the package",
             "write it from the manifest's folder, without a leading `/` or `..`");
    pattern.value = path->str();
  }
  return patterns;
}

void read_package(const Value& value, Manifest& manifest) {
  Table table = value.table();
  const auto [name, version, license, exclude, include] = find_fields(table, fields::package);
  if (version != nullptr) manifest.version = version->text();
  if (license != nullptr) manifest.license = license->text();
  if (exclude != nullptr) manifest.exclude = read_package_patterns(*exclude);
  if (include != nullptr) manifest.include = read_package_patterns(*include);
  table.finish();
  manifest.name = checked_name(required(name, value, "name", "\"app\"").text(), "a package");
  for (const Text& pattern : manifest.include) {
    if (base::below(actions::out_folder, pattern.value))
      refuse(pattern, "lies in out/, which is Tenon's", "keep the files in another folder");
  }
}

std::vector<Dependency> read_dependencies(const Value& value) {
  std::vector<Dependency> dependencies;
  const Table all = value.table();
  for (const Value& entry : all.values()) {
    if (entry.is_text()) {
      throw base::Error(
          "PKG0003", fmt::format("`{}` has only a version, and there is no registry", entry.path()),
          fmt::format("say where it is: {0} = {{ path = \"../{0}\" }}", entry.key().value), entry.span());
    }
    Table table = entry.table();
    Dependency& dependency = dependencies.emplace_back(checked_name(entry.key(), "a package"));
    const auto [is_public] = find_fields(table, fields::dependency);
    if (is_public != nullptr) dependency.is_public = is_public->flag();
    dependency.source = read_source(entry, table);
  }
  return dependencies;
}

VendorTree read_tree(const Value& entry) {
  VendorTree tree{checked_name(entry.key(), "a tree")};
  if (tree.name.value == "gen")
    refuse(tree.name, "is the tree of generated files", "give this one another name");
  Table table = entry.table();
  const auto [license] = find_fields(table, fields::tree);
  if (license != nullptr) tree.license = license->text();
  tree.source = read_source(entry, table);
  return tree;
}

void read_library(const Value& value, Manifest& manifest) {
  Table table = value.table();
  const auto [vendor] = find_fields(table, fields::library);
  if (vendor != nullptr) {
    const Table trees = vendor->table();
    for (const Value& entry : trees.values()) manifest.trees.push_back(read_tree(entry));
  }
  manifest.library = read_native(table, false);
  if (const std::vector<Dylib>& dylibs = manifest.library.at("").dylibs; !dylibs.empty()) {
    throw base::Error("PKG0003", "a shared library serves one system, and [native] is for all",
                      "move `dylibs` to a layer such as [native.linux]", dylibs.front().file.span);
  }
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
      manifest.generated.push_back({name, read_generation(table)});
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
    if (traits.folder.empty() &&
        std::ranges::find(output_subfolders, name.value) != std::end(output_subfolders)) {
      refuse(name, "is the name of a folder beside the binaries", "give the program another name");
    }
    Table table = entry.table();
    Program& program = manifest.programs.emplace_back(traits.kind, name);
    program.layers = read_native(table, program.is_run());
  }
}

ProfileTable read_profile(const Value& entry) {
  ProfileTable profile{checked_name(entry.key(), "a profile")};
  const auto is_taken = [&](std::string_view folder) { return base::basename(folder) == profile.name.value; };
  if (std::ranges::any_of(actions::fixed_folders, is_taken)) {
    refuse(profile.name, "is the name of a folder of Tenon's in out/", "give the profile another name");
  }
  Table table = entry.table();
  const auto [inherits, opt, debug_info, deny_warnings, fast_math, lto, strip, flags, defines, link_flags] =
      find_fields(table, fields::profile);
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
  if (flags != nullptr) profile.flags = read_texts(*flags, Form::Word);
  if (defines != nullptr) profile.defines = read_texts(*defines, Form::Define);
  if (link_flags != nullptr) profile.link_flags = read_texts(*link_flags, Form::Word);
  table.finish();
  return profile;
}

void read_toolchain(const Value& value, Manifest& manifest) {
  Table table = value.table();
  const auto [use] = find_fields(table, fields::toolchain);
  if (use != nullptr) {
    manifest.toolchain = actions::toolchain_named(use->text().value);
    if (!manifest.toolchain) use->refuse("names no toolchain", "write \"zig\" or \"host\"");
  }
  table.finish();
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

}  // namespace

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
  const auto [package, dependencies, dev_dependencies, overrides, native, generate, bins, tests, benches,
              plugins, profiles, toolchain, remote, trust] = find_fields(top, fields::manifest);
  if (package != nullptr) read_package(*package, manifest);
  if (dependencies != nullptr) manifest.dependencies = read_dependencies(*dependencies);
  if (dev_dependencies != nullptr) manifest.dev_dependencies = read_dependencies(*dev_dependencies);
  if (overrides != nullptr) manifest.overrides = read_dependencies(*overrides);
  if (native != nullptr) read_library(*native, manifest);
  if (generate != nullptr) read_generated(*generate, manifest);
  if (bins != nullptr) read_programs(*bins, traits_of(ProgramKind::Bin), manifest);
  if (tests != nullptr) read_programs(*tests, traits_of(ProgramKind::Test), manifest);
  if (benches != nullptr) read_programs(*benches, traits_of(ProgramKind::Bench), manifest);
  if (plugins != nullptr) read_programs(*plugins, traits_of(ProgramKind::Plugin), manifest);
  if (profiles != nullptr) {
    const Table all = profiles->table();
    for (const Value& entry : all.values()) manifest.profiles.push_back(read_profile(entry));
  }
  if (toolchain != nullptr) read_toolchain(*toolchain, manifest);
  if (remote != nullptr) read_remote(*remote, manifest);
  if (trust != nullptr) read_trust(*trust, manifest);
  top.finish();
  if (package == nullptr) {
    throw base::Error("PKG0002", "the manifest has no [package]",
                      "start it with [package] and name = \"app\"", base::Span{file, 1, 1});
  }
  return manifest;
}

}  // namespace project
