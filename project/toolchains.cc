#include "project/toolchains.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "actions/paths.h"
#include "base/filesystem.h"
#include "project/manifest/parse.h"
#include "project/size_limits.h"

namespace project {
namespace {

using actions::Platform;

const ToolchainTable* find_toolchain(const Manifest& top, std::string_view name) {
  const auto found = std::ranges::find_if(
      top.toolchains, [&](const ToolchainTable& each) { return each.name.value == name; });
  return found == top.toolchains.end() ? nullptr : &*found;
}

// Where "@NAME" stands in a word as the start of a path, after any option such as -B or --sysroot=.
size_t find_tree(std::string_view word, const std::string& name) {
  const size_t at = word.find("@" + name);
  const size_t end = at + name.size() + 1;
  const bool is_whole = at != std::string_view::npos && (end == word.size() || word[end] == '/');
  return is_whole && (at == 0 || word.starts_with('-')) ? at : std::string_view::npos;
}

// As commands name it.
std::string with_trees(std::string word, const Manifest& top) {
  for (const VendorTree& tree : top.trees) {
    if (const size_t at = find_tree(word, tree.name.value); at != std::string::npos)
      return word.replace(at, 1, std::string(actions::toolchain_trees_folder) + "/");
  }
  return word;
}

// A relative path starts at the manifest's folder.
std::string place_of(const std::string& path, const Manifest& top, const std::string& root) {
  if (path.starts_with('@')) return base::normal_path(with_trees(path, top));
  if (path.starts_with("~/")) return base::environment_variable("HOME").value_or("") + path.substr(1);
  return path.starts_with('/') ? path : base::normal_path(base::join(root, path));
}

bool builds_for(const ToolchainTable& toolchain, const std::string& target) {
  return target == toolchain.platform.name() || target == toolchain.platform.usual_triple;
}

// A cross compiler in $CC says its target in its name.
Platform platform_of_host_compiler() {
  for (const std::string& word : base::split(base::environment_variable("CC").value_or(""), " \t")) {
    std::optional<Platform> platform =
        word.starts_with('-') ? std::nullopt : actions::platform_of_program(word);
    if (!platform || platform->runs_here() || platform->format == actions::Format::MachO) continue;
    platform->has_own_compiler = true;
    return *platform;
  }
  return actions::host_platform();
}

class Chooser {
 public:
  Chooser(const Manifest& top, const std::string& root, const std::string& asked)
      : top_(top),
        root_(root),
        asked_(asked),
        name_(asked.empty() ? top.toolchain : asked),
        named_(find_toolchain(top, name_)) {
    if (named_ != nullptr || is_built_in_toolchain(name_)) return;
    std::vector<std::string> known{"zig", "host"};
    for (const ToolchainTable& toolchain : top.toolchains) known.push_back(toolchain.name.value);
    throw base::Error("CLI0001", fmt::format("--toolchain cannot be '{}'", name_),
                      "use one of: " + base::join_words(known, ", "));
  }

  // `target` is empty if the user names none.
  Platform choose(const std::string& target) const {
    if (named_ != nullptr && (target.empty() || builds_for(*named_, target))) return platform_of(*named_);
    if (named_ != nullptr && !asked_.empty()) {
      throw base::Error("CLI0001",
                        fmt::format("the toolchain '{}' builds for {}, and not for {}", name_,
                                    named_->platform.name(), target),
                        "leave out --target or --toolchain");
    }
    if (const ToolchainTable* only = asked_.empty() ? only_toolchain_for(target) : nullptr)
      return platform_of(*only);
    Platform platform = name_ == "host" ? platform_of_host_compiler() : actions::host_platform();
    if (!target.empty() && target != platform.triple) platform = actions::parse_target(target);
    if (name_ == "host") platform.toolchain = name_;
    return platform;
  }

 private:
  Platform platform_of(const ToolchainTable& toolchain) const {
    Platform platform = toolchain.platform;
    if (toolchain.sysroot) platform.sysroot = place_of(toolchain.sysroot->value, top_, root_);
    return platform;
  }

  // This machine's own target keeps the toolchain that it has without --target.
  const ToolchainTable* only_toolchain_for(const std::string& target) const {
    if (target.empty() || target == actions::host_platform().triple) return nullptr;
    std::vector<std::string> names;
    for (const ToolchainTable& toolchain : top_.toolchains) {
      if (builds_for(toolchain, target)) names.push_back(toolchain.name.value);
    }
    if (names.size() <= 1) return names.empty() ? nullptr : find_toolchain(top_, names.front());
    throw base::Error("CLI0001", fmt::format("several toolchains build for {}", target),
                      "choose with --toolchain, from: " + base::join_words(names, ", "));
  }

  const Manifest& top_;
  const std::string& root_;
  const std::string& asked_;
  std::string name_;
  const ToolchainTable* named_;
};

}  // namespace

std::vector<Platform> choose_platforms(const std::string& root, const std::string& toolchain,
                                       const std::vector<std::string>& targets) {
  const auto choose = [&](const Manifest& top) {
    const Chooser chooser(top, root, toolchain);
    std::vector<Platform> platforms;
    platforms.reserve(targets.size());
    for (const std::string& target : targets)
      platforms.push_back(target.empty() ? actions::parse_target(target) : chooser.choose(target));
    if (targets.empty()) platforms.push_back(chooser.choose(""));
    return platforms;
  };
  Manifest top;
  try {
    const std::string text =
        root.empty() ? "" : base::read_file(base::join(root, manifest_name), toml_limit).value_or("");
    if (base::contains(text, "toolchain")) top = parse_manifest(text, std::string(manifest_name));
  } catch (const base::Error& fault) {
    // A build reports the fault itself, and other commands may not need the manifest.
    try {
      return choose(top);
    } catch (const base::Error&) {
      throw fault;
    }
  }
  return choose(top);
}

const ToolchainTable* declared_for(const Platform& platform, const Manifest& top) {
  if (is_built_in_toolchain(platform.toolchain)) return nullptr;
  const ToolchainTable* toolchain = find_toolchain(top, platform.toolchain);
  if (toolchain != nullptr && toolchain->platform.name() == platform.name()) return toolchain;
  throw base::Error("CLI0001",
                    fmt::format("the toolchain '{}' changed as the command started", platform.toolchain),
                    "run the command again");
}

TreeNames trees_named_by(const ToolchainTable& toolchain, const Manifest& top) {
  Texts words = toolchain.flags;
  for (const std::optional<Text>& key : {toolchain.cc, toolchain.cxx, toolchain.ar, toolchain.sysroot}) {
    if (key) words.push_back(*key);
  }
  TreeNames names;
  for (const VendorTree& tree : top.trees) {
    const auto names_it = [&](const Text& word) {
      return find_tree(word.value, tree.name.value) != std::string::npos;
    };
    if (std::ranges::any_of(words, names_it)) names.insert(tree.name.value);
  }
  return names;
}

actions::DeclaredToolchain fetch_toolchain(const ToolchainTable& toolchain, const Package& top,
                                           Sources& sources, actions::Registry& registry) {
  using Key = actions::DeclaredToolchain::Key;
  const auto plain = [](const std::optional<Text>& text) {
    return text ? Key{text->value, text->span} : Key();
  };
  const auto path = [&](const std::optional<Text>& text) {
    return text ? Key{place_of(text->value, top.manifest, top.folder), text->span} : Key();
  };
  const auto program = [&](const std::optional<Text>& text) {
    return text && base::contains(text->value, "/") ? path(text) : plain(text);
  };
  actions::DeclaredToolchain declared{plain(toolchain.name), plain(toolchain.target),
                                      program(toolchain.cc), program(toolchain.cxx),
                                      program(toolchain.ar), path(toolchain.sysroot)};
  for (const Text& flag : toolchain.flags) declared.flags.push_back(with_trees(flag.value, top.manifest));

  const std::vector<SourceRequest> trees = tree_requests(top, trees_named_by(toolchain, top.manifest));
  engine::NodeIds fetches;
  fetches.reserve(trees.size());
  for (const SourceRequest& tree : trees) fetches.push_back(sources.fetch(tree).node());
  registry.engine().require(fetches);
  for (const SourceRequest& tree : trees) {
    const engine::ViewMount& mount = declared.trees.emplace_back(
        base::join(actions::toolchain_trees_folder, tree.key.name), sources.fetch(tree).get());
    const auto* local = std::get_if<engine::LocalTree>(&mount.source);
    link_into_out({.path = mount.path, .disk = local != nullptr ? local->source : "", .source = mount.source},
                  registry);
  }
  return declared;
}

}  // namespace project
