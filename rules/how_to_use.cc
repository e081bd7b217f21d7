#include "rules/how_to_use.h"

#include <fmt/core.h>

#include <algorithm>

namespace rules {
namespace {

bool is_among(const std::vector<project::Edge>& edges, const Package& package) {
  return std::ranges::count(edges, &package, &project::Edge::package) > 0;
}

std::string spelt_in_uses(const Target& user, const Target& library) {
  if (&library.package() == &user.package()) return library.is_native() ? "native" : library.name.value;
  return library.is_native() ? library.name.value : library.full_name();
}

std::string uses_help(const Target& user, const Target& library) {
  const std::string place = fmt::format("under [{}] in {}", user.table(), user.package().manifest_path());
  if (user.keys.lists_all_uses)
    return fmt::format("add \"{}\" to `uses` {}", spelt_in_uses(user, library), place);
  std::vector<std::string> names;
  for (const Target* used : user.dependencies) {
    if (!used->is_absent_native() || !used->dependencies.empty()) names.push_back(spelt_in_uses(user, *used));
  }
  if (!user.siblings->native().owner->has_native) std::erase(names, "native");
  names.push_back(spelt_in_uses(user, library));
  return fmt::format("write uses = [\"{}\"] {}", base::join_words(names, "\", \""), place);
}

}  // namespace

void say_how_to_use(const Target& user, const Target& library, const std::string& found,
                    base::Diagnostic& diagnostic) {
  const Package& own = user.package();
  const Package& other = library.package();
  const std::string line = other.is_fetched() ? "it"
                                              : fmt::format("{} = {{ path = \"{}\" }}", other.name(),
                                                            base::relative_to(own.folder, other.folder));
  const bool is_run = user.program != nullptr && user.program->is_run();
  if (user.kind == Target::Kind::Tool) {
    diagnostic.notes.push_back(fmt::format(
        "the package '{}' {}, but a script's tool gets only the [build-dependencies]", other.name(), found));
    diagnostic.help =
        &own == &other
            ? "add that code to the tool's own keys, or move it to a package under [build-dependencies]"
            : fmt::format("add {} under [build-dependencies] in {}", line, own.manifest_path());
  } else if (&own == &other || is_among(own.dependencies, other) ||
             (is_run && is_among(own.dev_dependencies, other))) {
    diagnostic.notes.push_back(fmt::format("the library '{}' {}, but [{}] does not use that library",
                                           spelt_in_uses(user, library), found, user.table()));
    diagnostic.help =
        uses_help(user.kind == Target::Kind::CLibrary ? user.siblings->native() : user, library);
  } else if (is_among(own.dev_dependencies, other)) {
    diagnostic.notes.push_back(fmt::format(
        "the package '{}' {}, but only tests and benches link that package", other.name(), found));
    diagnostic.help = fmt::format("name '{}' under [dependencies] in {}", other.name(), own.manifest_path());
  } else {
    diagnostic.notes.push_back(fmt::format("the package '{}' {}, but is not among the [dependencies] of '{}'",
                                           other.name(), found, own.name()));
    diagnostic.help =
        fmt::format("add {} under [dependencies] in {}, or set `public = true` on it in the package between",
                    line, own.manifest_path());
  }
}

}  // namespace rules
