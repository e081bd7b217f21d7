#include "rules/link/missing_symbol.h"

#include <fmt/core.h>

#include "actions/link/binary.h"
#include "actions/link/faults.h"
#include "actions/paths.h"
#include "rules/analysis.h"
#include "rules/foreign/analysis.h"
#include "rules/how_to_use.h"
#include "rules/language.h"
#include "rules/link/identifier.h"

namespace rules {
namespace {

// The package's objects have not been built, so its sources are searched as text.
std::optional<std::string> mention_in(const Target& library, const PackageFiles& files,
                                      const std::string& name) {
  const Root& own = files.own();
  // A package may have many libraries, and only a dependency's one library is worth a search of its headers.
  const bool is_all =
      library.is_foreign() || (!library.package().is_member && library.siblings->libraries.size() == 1);
  for (const std::string& pattern :
       is_all ? std::vector<std::string>{"**"} : values_of(library.keys.sources)) {
    for (const base::FolderEntry& file :
         own.tree->glob(base::RelativePath::parse(pattern).value_or(base::RelativePath()).str())) {
      const RootedPath place{&own, file.name};
      const bool is_code = is_source(file.name) || base::extension(file.name).starts_with(".h");
      if (is_code && find_identifier(base::read_file(place.disk()).value_or(""), name, ""))
        return place.label();
    }
  }
  return std::nullopt;
}

// Those of its own package and of its direct dependencies, but for the linked ones.
Targets libraries_at_hand(const Target& user, const LinkParts& linked, const Context& context) {
  Targets libraries = user.siblings->libraries;
  for (const auto* edges : {&user.package().dependencies, &user.package().dev_dependencies}) {
    if (user.owner->is_for_build && edges == &user.package().dev_dependencies) continue;
    for (const project::Edge& edge : *edges)
      base::append(libraries, context.targets.targets_of(*edge.package, user.owner->is_for_build).libraries);
  }
  for (const LinkPart& part : linked) std::erase(libraries, &part->target);
  return libraries;
}

// A guess, since the project's other libraries are not built. A surer help replaces this one.
void suggest_targets(const std::string& symbol, const LinkParts& linked, const Context& context,
                     base::Diagnostic& diagnostic) {
  for (const LinkPart& part : linked) {
    const Target& project = part->target;
    if (!project.is_foreign()) continue;
    const Usage& usage = context.analysis.foreign().usage(project).get();
    if (usage.other_targets.empty() ||
        !mention_in(project, context.analysis.known_files(*project.owner), actions::identifier_of(symbol)))
      continue;
    diagnostic.notes.push_back(fmt::format("a library of '{}' that is not among its `targets` may define it",
                                           project.package().name()));
    diagnostic.help = fmt::format("list the libraries that you need in the `targets` of '{}'; it also has {}",
                                  project.package().name(), base::join_words(usage.other_targets, ", "));
    return;
  }
}

bool defines(const std::string& path, const std::string& symbol) {
  const base::MappedFile bytes(path);
  const std::optional<actions::Binary> binary = actions::read_binary(bytes.bytes());
  return binary && std::ranges::find(binary->defined, symbol) != binary->defined.end();
}

std::optional<std::string> library_of_this_machine(const std::string& symbol) {
  for (const std::string folder : actions::system_library_folders) {
    // libc.so and libm.so are linker scripts, so read the real libraries.
    for (const char* name : {"c", "m"}) {
      if (defines(fmt::format("{}/lib{}.so.6", folder, name), symbol)) return name;
    }
    for (const base::FolderEntry& entry : base::entries_in(folder)) {
      const std::string& name = entry.name;
      if (name.starts_with("lib") && name.ends_with(".so") && defines(base::join(folder, name), symbol))
        return name.substr(3, name.size() - 6);
    }
  }
  return std::nullopt;
}

std::optional<std::string> library_of_windows(const std::string& symbol, const engine::Folders& folders) {
  for (const char* part : {"lib-common", "lib64"}) {
    const std::string folder =
        fmt::format("{}/lib/zig/libc/mingw/{}", folders.on_disk(actions::toolchain_folder), part);
    for (const base::FolderEntry& entry : base::entries_in(folder)) {
      if (entry.name.starts_with("api-") ||
          !find_identifier(base::read_file(base::join(folder, entry.name)).value_or(""), symbol, ""))
        continue;
      return entry.name.substr(0, entry.name.find(".def"));
    }
  }
  return std::nullopt;
}

}  // namespace

void suggest_provider(const std::string& symbol, const LinkInfo& user, const LinkParts& linked,
                      const Context& context, base::Diagnostic& diagnostic) {
  const std::string manifest = user.package().manifest_path();
  for (const Target* library : libraries_at_hand(user.target, linked, context)) {
    const std::optional<std::string> file =
        mention_in(*library, context.analysis.known_files(*library->owner), actions::identifier_of(symbol));
    if (file) return say_how_to_use(user.target, *library, fmt::format("has it, in '{}'", *file), diagnostic);
  }
  if (symbol.starts_with("__atomic_")) {
    diagnostic.help = fmt::format("add \"atomic\" to `libs` under [{}] in {}", user.target.table(), manifest);
    return;
  }
  if (symbol.starts_with("__kmpc_") || symbol.starts_with("GOMP_") || symbol.starts_with("omp_")) {
    diagnostic.help =
        fmt::format("add \"-fopenmp\" to `linkFlags` under [{}] in {}", user.target.table(), manifest);
    return;
  }
  if (symbol.starts_with("__asan_") || symbol.starts_with("__ubsan_") || symbol.starts_with("__tsan_")) {
    diagnostic.notes.emplace_back("that code was compiled with -fsanitize=, and the link lacks the flag");
    diagnostic.help =
        fmt::format("compile it without that flag, or add the flag to `linkFlags` under [{}] in {}",
                    user.target.table(), manifest);
    return;
  }
  suggest_targets(symbol, linked, context, diagnostic);
  if (context.platform.is_bare_metal() && context.toolchain.is_bundled()) {
    diagnostic.notes.emplace_back(
        "without a system, the bundled C library has only the functions for strings, characters, "
        "numbers and mathematics");
    return;
  }
  const bool windows = context.platform.format == actions::Format::Pe;
  const std::optional<std::string> library = windows ? library_of_windows(symbol, context.engine().folders())
                                             : context.platform.is_host() ? library_of_this_machine(symbol)
                                                                          : std::nullopt;
  if (!library) return;
  if (*library == "c") {
    diagnostic.notes.emplace_back("this machine's glibc defines it, and the build is for an older one");
    diagnostic.help = fmt::format("build with --target {}.{}", context.platform.triple,
                                  engine::current_value(std::string(engine::glibc_variable)).value_or(""));
    return;
  }
  diagnostic.notes.push_back(
      fmt::format("the library '{}' of {} defines it", *library, windows ? "Windows" : "this machine"));
  diagnostic.help = fmt::format("add \"{}\" to `libs` under [{}.{}] in {}", *library, user.target.table(),
                                context.platform.os, manifest);
}

}  // namespace rules
