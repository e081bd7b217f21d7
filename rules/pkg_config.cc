#include "rules/pkg_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actions/pkg_config/pkg_config.h"

namespace rules {
namespace {

void check_names(const Target& target, const Context& context) {
  const Native& native = target.keys;
  if (!native.frameworks.empty() && context.toolchain.apple_sdk().empty()) {
    throw base::Error(
        "BLD0004",
        fmt::format("the framework '{}' is part of Apple's SDK, which does not come with Tenon",
                    native.frameworks.front().value),
        "set $SDKROOT to a copy of MacOSX.sdk, or name one with `sysroot` under [toolchain.NAME]",
        native.frameworks.front().span);
  }
  for (const Text& name : native.pkg_config) {
    if (!context.platform.is_host()) {
      throw base::Error(
          "BLD0004",
          fmt::format("pkg-config knows only this machine, and the build is for {}", context.platform.name()),
          fmt::format("move `pkgConfig` to [{}.{}], and build '{}' from source or name it in `archives` for "
                      "other targets",
                      target.table(), actions::host_platform().triple, name.value),
          name.span);
    }
    // A .pc file of the package's own could show its steps any folder of this machine.
    if (name.value.starts_with('-') || base::contains(name.value, "/") || base::contains(name.value, ".pc")) {
      throw base::Error("PKG0002", fmt::format("'{}' is no name of a pkg-config package", name.value),
                        "write the name alone, and put its folder in PKG_CONFIG_PATH", name.span);
    }
  }
}

engine::ActionId add_question(const Target& target, const std::string& question, const Texts& names,
                              const Context& context) {
  std::optional<engine::Action> action =
      actions::pkg_config_action(context.engine().reads(), context.host, question, values_of(names));
  if (!action)
    throw base::Error("BLD0004",
                      fmt::format("`pkgConfig` needs the program '{}', which this machine lacks",
                                  context.engine().reads().variable("PKG_CONFIG").value_or("pkg-config")),
                      "install it, or name another in PKG_CONFIG", names.front().span);
  action->name = fmt::format("pkg-config {} {} {}", question, target.object_folder(), action->label);
  const auto explain = [names](actions::Explanation& explanation, std::string_view log,
                               const engine::Failure& /*failure*/) {
    const auto named = std::ranges::find_if(names, [&](const Text& name) {
      return base::contains(log, "'" + base::split(name.value, " ").at(0));
    });
    const Text& name = named == names.end() ? names.front() : *named;
    explanation.diagnostics = {
        {"BLD0004", fmt::format("pkg-config cannot supply '{}'", name.value),
         "install its development package, or put the folder of its .pc file in PKG_CONFIG_PATH", name.span}};
  };
  return context.registry.add(
      std::move(*action),
      {.is_third_party = true, .explainer = std::make_shared<const actions::Explainer>(explain)});
}

actions::PkgConfigAnswer ask(const Target& target, const std::string& question, const Texts& names,
                             const Context& context) {
  const std::string answer = context.engine().read({add_question(target, question, names, context)});
  return actions::read_pkg_config_answer(
      answer, question == "--cflags" ? actions::FlagsOf::Compile : actions::FlagsOf::Link,
      context.engine().reads());
}

void add_to(actions::PkgConfigAnswer& answer, const actions::PkgConfigAnswer& more) {
  base::append(answer.flags, more.flags);
  base::append(answer.folders, more.folders);
}

// Only the packages that link an archive are asked for what it needs. What a shared library needs may well
// not be installed for linking.
actions::PkgConfigAnswer with_private_libraries(const Target& target, const Context& context) {
  const Texts& names = target.keys.pkg_config;
  if (names.size() == 1) return ask(target, "--static --libs", names, context);
  std::set<std::string> asked;
  Texts archived;
  actions::PkgConfigAnswer shared;
  for (const Text& name : names) {
    if (!asked.insert(name.value).second) continue;
    const actions::PkgConfigAnswer alone = ask(target, "--libs", {name}, context);
    if (actions::links_an_archive(alone.flags, context.engine().reads())) {
      archived.push_back(name);
    } else {
      add_to(shared, alone);
    }
  }
  actions::PkgConfigAnswer answer;
  if (!archived.empty()) answer = ask(target, "--static --libs", archived, context);
  add_to(answer, shared);
  return answer;
}

}  // namespace

// The questions are asked one after another, so that a package that pkg-config lacks is reported only once.
SystemLibraries ask_pkg_config(const Target& target, const Context& context) {
  check_names(target, context);
  const Texts& names = target.keys.pkg_config;
  if (names.empty()) return {};
  engine::Reads& reads = context.engine().reads();
  const actions::PkgConfigAnswer compile = ask(target, "--cflags", names, context);
  actions::PkgConfigAnswer link = ask(target, "--libs", names, context);
  if (actions::links_an_archive(link.flags, reads)) {
    const actions::Words public_flags = std::exchange(link, with_private_libraries(target, context)).flags;
    actions::drop_absent_private_libraries(link.flags, public_flags, reads);
  }
  SystemLibraries libraries{compile.flags, link.flags};
  base::append_new(libraries.folders, compile.folders);
  base::append_new(libraries.folders, link.folders);
  return libraries;
}

}  // namespace rules
