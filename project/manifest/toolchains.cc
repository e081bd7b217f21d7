#include "project/manifest/toolchains.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/manifest/fields.h"
#include "project/manifest/native_table.h"
#include "project/manifest/parse.h"

namespace project {
namespace {

using Form = NativeKey::Form;

std::optional<Text> read_word(const Value* value) {
  if (value == nullptr) return std::nullopt;
  check_form(value->text(), Form::Word);
  return value->text();
}

actions::Platform platform_of(const ToolchainTable& toolchain, const Value* target) {
  if (target == nullptr) {
    if (toolchain.cc)
      return actions::platform_of_program(toolchain.cc->value).value_or(actions::host_platform());
    throw base::Error(
        "PKG0002", fmt::format("[toolchain.{}] has neither `cc` nor `target`", toolchain.name.value),
        "add cc = \"aarch64-linux-gnu-gcc\", or a `target` for the bundled compiler", toolchain.name.span);
  }
  const std::string triple = target->text().value;
  if (std::optional<actions::Platform> platform = actions::parse_triple(triple);
      platform && (toolchain.cc || actions::bundled_platform_for(*platform)) &&
      !base::contains(triple, ".2."))
    return *platform;
  if (toolchain.cc) {
    target->refuse(
        "is no triple",
        R"(write the processor, the system and the ABI, as in "aarch64-linux-gnu" or "arm-none-eabi")");
  }
  try {
    return actions::parse_target(triple);
  } catch (const base::Error& error) {
    target->refuse("is no target of the bundled compiler",
                   "name a compiler with `cc`, or " + error.diagnostic().help);
  }
}

ToolchainTable read_toolchain(const Value& entry) {
  ToolchainTable toolchain{checked_name(entry.key(), "a toolchain")};
  if (is_built_in_toolchain(toolchain.name.value))
    entry.refuse("has the name of a toolchain of Tenon's", "give it another name");
  Table table = entry.table();
  const auto [target, cc, cxx, ar, sysroot, flags, link_flags, runner] =
      find_fields(table, fields::declared_toolchain);
  table.finish();
  toolchain.target = read_word(target);
  toolchain.cc = read_word(cc);
  toolchain.cxx = read_word(cxx);
  toolchain.ar = read_word(ar);
  toolchain.sysroot = read_word(sysroot);
  if (flags != nullptr) toolchain.flags = read_texts(*flags, Form::Word);
  if (link_flags != nullptr) toolchain.link_flags = read_texts(*link_flags, Form::Word);

  actions::Platform& platform = toolchain.platform = platform_of(toolchain, target);
  platform.toolchain = toolchain.name.value;
  platform.has_own_compiler = cc != nullptr;
  if (runner != nullptr) platform.runner = values_of(read_texts(*runner, Form::Word));
  if (!platform.runner.empty() && platform.runner.front().starts_with('@'))
    runner->refuse("starts with a program of a tree", "name a program of this machine");
  const bool is_apple = platform.format == actions::Format::MachO;
  if (cc != nullptr && is_apple)
    cc->refuse("is for macOS, which only the bundled compiler builds for",
               "remove it, and name Apple's SDK in `sysroot`");
  for (const Value* key : {cxx, ar, is_apple ? nullptr : sysroot}) {
    if (key != nullptr && cc == nullptr)
      key->refuse("needs a `cc`, since the bundled compiler brings its own", "name the C compiler in `cc`");
  }
  return toolchain;
}

}  // namespace

void read_toolchains(const Value& value, Manifest& manifest) {
  Table table = value.table();
  const auto [use] = find_fields(table, fields::toolchain);
  std::vector<std::string> names{"zig", "host"};
  for (const Value& entry : table.values()) {
    if (&entry == use) continue;
    if (entry.is_table()) {
      manifest.toolchains.push_back(read_toolchain(*table.find(names.emplace_back(entry.key().value))));
    } else if (std::ranges::count(fields::declared_toolchain, entry.key().value, &Field::name) > 0) {
      entry.refuse("belongs to a toolchain that has a name", "write [toolchain.NAME] above it");
    }
  }
  table.finish();
  if (use == nullptr) return;
  manifest.toolchain = use->text().value;
  if (std::ranges::count(names, manifest.toolchain) == 0)
    use->refuse("names no toolchain", choices_for("", names, "") + "; or declare it under [toolchain.NAME]");
}

void check_toolchain_trees(const Manifest& manifest) {
  for (const ToolchainTable& toolchain : manifest.toolchains) {
    for (const std::optional<Text>& path : {toolchain.cc, toolchain.cxx, toolchain.ar, toolchain.sysroot}) {
      if (!path || !path->value.starts_with('@')) continue;
      const std::string name = path->value.substr(1, path->value.find('/') - 1);
      if (std::ranges::any_of(manifest.trees,
                              [&](const VendorTree& tree) { return tree.name.value == name; }))
        continue;
      throw base::Error("PKG0002", fmt::format("there is no tree '{}'", name),
                        fmt::format("add it with `tenon add {} --vendor --url URL`", name), path->span);
    }
  }
}

}  // namespace project
