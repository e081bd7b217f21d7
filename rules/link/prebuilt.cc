#include "rules/link/prebuilt.h"

#include <fmt/core.h>

#include <set>

#include "actions/link/binary.h"
#include "actions/pkg_config/pkg_config.h"

namespace rules {
namespace {

using actions::Format;

void check_names(const Component& component, const Context& context) {
  const Native& native = component.native;
  if (!native.frameworks.empty()) {
    throw base::Error("BLD0004",
                      fmt::format("the framework '{}' is part of Apple's SDK, which only a Mac has",
                                  native.frameworks.front().value),
                      "do without it; Tenon links for macOS with libSystem alone",
                      native.frameworks.front().span);
  }
  for (const Text& name : native.pkg_config) {
    if (!context.target.is_host()) {
      throw base::Error(
          "BLD0004",
          fmt::format("pkg-config knows only this machine, and the build is for {}", context.target.name()),
          fmt::format("move `pkgConfig` to [{}.{}], and build '{}' from source or name it in `archives` for "
                      "other targets",
                      component.table(), actions::host_target.triple, name.value),
          name.span);
    }
    // A .pc file of the package's own could show its steps any folder of this machine.
    if (name.value.starts_with('-') || base::contains(name.value, "/") || base::contains(name.value, ".pc")) {
      throw base::Error("PKG0002", fmt::format("'{}' is no name of a pkg-config package", name.value),
                        "write the name alone, and put its folder in PKG_CONFIG_PATH", name.span);
    }
  }
}

engine::ActionId add_question(const Component& component, const std::string& question, const Texts& names,
                              const Context& context) {
  std::optional<engine::Action> action =
      actions::pkg_config_action(context.engine().reads(), context.host, question, values_of(names));
  if (!action)
    throw base::Error("BLD0004",
                      fmt::format("`pkgConfig` needs the program '{}', which this machine lacks",
                                  context.engine().reads().variable("PKG_CONFIG").value_or("pkg-config")),
                      "install it, or name another in PKG_CONFIG", names.front().span);
  action->name = fmt::format("pkg-config {} {} {} {}", question, component.package().name(),
                             component.table(), action->label);
  const auto explain = [names](Explanation& explanation, std::string_view log,
                               const engine::Failure& /*failure*/) {
    const auto named = std::ranges::find_if(names, [&](const Text& name) {
      return base::contains(log, "'" + base::split(name.value, " ").at(0));
    });
    const Text& name = named == names.end() ? names.front() : *named;
    explanation.diagnostics = {
        {"BLD0004", fmt::format("pkg-config cannot supply '{}'", name.value),
         "install its development package, or put the folder of its .pc file in PKG_CONFIG_PATH", name.span}};
  };
  return context.steps.add(std::move(*action),
                           {.foreign = true, .explainer = std::make_shared<const Explainer>(explain)});
}

actions::PkgConfigAnswer read_answer(engine::ActionId question, actions::FlagsOf tool,
                                     const Context& context) {
  return actions::read_pkg_config_answer(context.engine().read({question}), tool, context.engine().reads());
}

actions::PkgConfigAnswer ask_for_link(const Component& component, const std::string& question,
                                      const Texts& names, const Context& context) {
  const engine::ActionId id = add_question(component, question, names, context);
  context.engine().require({id});
  return read_answer(id, actions::FlagsOf::Link, context);
}

void add_to(actions::PkgConfigAnswer& answer, const actions::PkgConfigAnswer& more) {
  base::append(answer.flags, more.flags);
  base::append(answer.folders, more.folders);
}

// Only the packages that link an archive are asked for what it needs. What a shared library needs may well
// not be installed for linking.
actions::PkgConfigAnswer with_private_libraries(const Component& component, const Context& context) {
  const Texts& names = component.native.pkg_config;
  if (names.size() == 1) return ask_for_link(component, "--static --libs", names, context);
  std::set<std::string> asked;
  Texts archived;
  actions::PkgConfigAnswer shared;
  for (const Text& name : names) {
    if (!asked.insert(name.value).second) continue;
    const actions::PkgConfigAnswer alone = ask_for_link(component, "--libs", {name}, context);
    if (actions::links_an_archive(alone.flags, context.engine().reads())) {
      archived.push_back(name);
    } else {
      add_to(shared, alone);
    }
  }
  actions::PkgConfigAnswer answer;
  if (!archived.empty()) answer = ask_for_link(component, "--static --libs", archived, context);
  add_to(answer, shared);
  return answer;
}

std::string own_name_of(const Place& file, const Text& declared, const Context& context) {
  const engine::Input::Content content = PackageFiles::content(file);
  const base::MappedFile bytes(context.engine().path_of(content));
  const std::optional<actions::Binary> binary = actions::read_binary(bytes.bytes());
  std::string name(base::basename(file.inner));
  if (!binary || !binary->is_shared) {
    throw base::Error("BLD0006",
                      fmt::format("'{}' is no shared library for {}", file.label(), context.target.name()),
                      "name the library itself; a static one goes in `archives`", declared.span);
  }
  if (binary->format == Format::Pe) return name;
  const bool apple = binary->format == Format::MachO;
  std::string_view own = binary->own_name;
  const bool on_run_path = own.starts_with("@rpath/");
  if (on_run_path) own.remove_prefix(7);
  if (!own.empty() && !own.starts_with('.') && !base::contains(own, "/") && apple == on_run_path)
    return std::string(own);
  throw base::Error(
      "BLD0006",
      own.empty()
          ? fmt::format("'{}' has no soname, so it would not be found beside the binary", file.label())
          : fmt::format("'{}' calls itself '{}', so it would not be found beside the binary", file.label(),
                        binary->own_name),
      apple ? fmt::format(
                  "link it with `-install_name @rpath/{0}`, or run `install_name_tool -id @rpath/{0}` on it",
                  name)
            : fmt::format("link it with `-Wl,-soname,{0}`, or run `patchelf --set-soname {0}` on it", name),
      declared.span);
}

}  // namespace

void ask_pkg_config(const std::vector<Component*>& components, const Context& context) {
  std::vector<Component*> asking;
  for (Component* component : components) {
    check_names(*component, context);
    if (!component->native.pkg_config.empty()) asking.push_back(component);
  }
  // In turn, so that a name which it lacks is reported once.
  engine::Engine& engine = context.engine();
  for (const bool links : {false, true}) {
    std::vector<engine::ActionId> goals;
    goals.reserve(asking.size());
    for (const Component* component : asking)
      goals.push_back(
          add_question(*component, links ? "--libs" : "--cflags", component->native.pkg_config, context));
    engine.require(goals);
    for (size_t i = 0; i < asking.size(); ++i) {
      actions::PkgConfigAnswer answer =
          read_answer(goals[i], links ? actions::FlagsOf::Link : actions::FlagsOf::Compile, context);
      if (links && actions::links_an_archive(answer.flags, engine.reads())) {
        const actions::Words public_flags =
            std::exchange(answer, with_private_libraries(*asking[i], context)).flags;
        actions::drop_absent_private_libraries(answer.flags, public_flags, engine.reads());
      }
      (links ? asking[i]->pkg_libs : asking[i]->pkg_cflags) = std::move(answer.flags);
      base::append_new(asking[i]->host_folders, answer.folders);
    }
  }
}

std::optional<base::Diagnostic> wrong_platform(const Place& file, const base::Span& declared,
                                               const Context& context, size_t most_members) {
  const actions::Target& target = context.target;
  const base::MappedFile bytes(context.engine().path_of(PackageFiles::content(file)));
  for (const actions::Binary& binary : actions::read_binaries(bytes.bytes(), most_members)) {
    if (binary.format != target.format || binary.arch != target.arch) {
      return base::Diagnostic{
          "LNK0004",
          fmt::format("'{}' was built for {}, and this build is for {}", file.label(), binary.platform(),
                      target.name()),
          fmt::format("name it in the layer of its own target, and one for this target under [native.{}]",
                      target.triple),
          declared};
    }
    if (binary.is_msvc) {
      return base::Diagnostic{
          "LNK0004",
          fmt::format("'{}' was built for MSVC's ABI, and this build has the GNU one", file.label()),
          "take the library's MinGW build, or build it from source", declared};
    }
  }
  return std::nullopt;
}

void find_prebuilt(Component& component, const Context& context) {
  const PackageFiles& files = *component.files;
  for (const Text& pattern : component.native.archives) {
    for (const Place& archive : files.glob(pattern)) {
      context.engine().bring(PackageFiles::content(archive));
      // GNU ld would link Windows' objects into a Linux program. A failed link looks at every member.
      if (const std::optional<base::Diagnostic> wrong = wrong_platform(archive, pattern.span, context, 1))
        throw base::Error(*wrong);
      component.archives.push_back(archive);
    }
  }
  for (const Text& folder : component.native.link_search)
    component.library_folders.push_back(files.folder(folder));
  for (const Text& text : component.native.beside_binary) {
    const Place file = files.file(text);
    const base::MappedFile bytes(context.engine().bring(PackageFiles::content(file)));
    const std::string_view own_name =
        base::basename(actions::read_binary(bytes.bytes()).value_or(actions::Binary()).own_name);
    component.dylibs.push_back(
        {file, file,
         std::string(own_name.empty() || own_name.starts_with('.') ? base::basename(file.inner) : own_name),
         text.span, false});
  }
  for (const Dylib& dylib : component.native.dylibs) {
    const base::Span& span = dylib.file.span;
    if (context.target.is_static()) {
      throw base::Error(
          "BLD0004",
          fmt::format("a build for {} is static, and takes no shared library", context.target.name()),
          "move `dylibs` to the layer of the target that the library is for", span);
    }
    const Place file = files.file(dylib.file);
    context.engine().bring(PackageFiles::content(file));
    if (const std::optional<base::Diagnostic> wrong = wrong_platform(file, span, context))
      throw base::Error(*wrong);
    component.dylibs.push_back({file, dylib.import_library ? files.file(*dylib.import_library) : file,
                                own_name_of(file, dylib.file, context), span});
  }
}

std::vector<SharedLibrary> dylibs_of(const Components& parts) {
  std::vector<SharedLibrary> all;
  for (const Component* part : parts) {
    for (const SharedLibrary& dylib : part->dylibs) {
      const auto other = std::ranges::find(all, dylib.name, &SharedLibrary::name);
      if (other == all.end()) {
        all.push_back(dylib);
      } else if (other->file.path() != dylib.file.path()) {
        throw base::Error("BLD0006",
                          fmt::format("'{}' and '{}' would both lie beside the binary as '{}'",
                                      other->file.label(), dylib.file.label(), dylib.name),
                          "keep one, in a package that the others depend on", dylib.declared);
      } else {
        other->is_linked |= dylib.is_linked;
      }
    }
  }
  return all;
}

}  // namespace rules
