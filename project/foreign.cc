#include "project/foreign.h"

#include <fmt/core.h>

#include "project/features.h"
#include "project/manifest/parse.h"
#include "project/size_limits.h"
#include "project/workspace.h"

namespace project {
namespace {

constexpr BuildSystem build_systems[] = {BuildSystem::CMake, BuildSystem::Meson};

// The first argument of each call of a command that starts a line, without quotes.
std::vector<std::string> first_arguments(std::string_view text, std::string_view command) {
  const std::string lower = base::lower_case(text = base::without_bom(text));
  std::vector<std::string> arguments;
  for (size_t at = 0; (at = lower.find(command, at)) != std::string::npos; at += command.size()) {
    const size_t before = at == 0 ? std::string::npos : lower.find_last_not_of(" \t", at - 1);
    const size_t bracket = lower.find_first_not_of(" \t", at + command.size());
    if ((before != std::string::npos && lower[before] != '\n') || bracket == std::string::npos ||
        lower[bracket] != '(')
      continue;
    const size_t start = std::min(text.find_first_not_of("( \t\r\n\"'", bracket), text.size());
    arguments.emplace_back(text.substr(start, text.find_first_of(") \t\r\n\"',", start) - start));
  }
  return arguments;
}

std::string build_text(const std::string& folder) {
  std::string text;
  for (const BuildSystem system : build_systems)
    text += base::read_file(base::join(folder, build_file(system)), text_limit).value_or("") + "\n";
  return text;
}

class KeyAdder {
 public:
  explicit KeyAdder(Packages& packages) {
    for (Package& package : packages.all) packages_.emplace(package.name(), &package);
  }

  // `from` has the dependency in one of its tables.
  void add(const Package& from, const Dependency& dependency, bool overrides) {
    const auto known = packages_.find(dependency.name.value);
    if (!dependency.foreign.first || known == packages_.end()) return;
    Package& package = *known->second;
    if (!package.manifest.foreign) {
      const Text& key = *dependency.foreign.first;
      throw base::Error(
          "PKG0023",
          fmt::format("`{}` is for a CMake or Meson project, and '{}' is a Tenon package", key.value,
                      package.name()),
          R"(remove it; or, to pass over the package's tenon.toml, add from = "cmake" or from = "meson")",
          key.span);
    }
    ForeignKeys& keys = package.manifest.foreign->keys;
    for (const ForeignOption& option : dependency.foreign.options) add_option(package, option, overrides);
    base::append(keys.system, dependency.foreign.system);
    base::append(keys.targets, dependency.foreign.targets);
    for (const Text& name : dependency.foreign.uses)
      add_use(from, package, name,
              std::ranges::count(from.build_dependencies, &dependency, &Edge::declared) > 0);
  }

 private:
  void add_option(Package& package, const ForeignOption& option, bool overrides) {
    const auto [other, added] = given_.try_emplace({&package, option.name.value}, Given{&option, overrides});
    if (added) return package.manifest.foreign->keys.options.push_back(option);
    const ForeignOption& first = *other->second.option;
    if (other->second.overrides || first.for_cmake == option.for_cmake) return;
    throw base::Error(
        {.code = "PKG0023",
         .message = fmt::format("the option {} of '{}' is given two values, and the package is built once",
                                option.name.value, package.name()),
         .help = "give both the same value, or choose one under [override] in the top manifest",
         .span = option.name.span,
         .notes = {fmt::format("{}:{} has the other", first.name.span.file, first.name.span.line)}});
  }

  static void add_use(const Package& from, Package& package, const Text& name, bool is_for_build) {
    std::vector<std::string> known;
    for (const std::vector<Edge>* edges :
         {&from.dependencies, &from.dev_dependencies, &from.build_dependencies}) {
      std::vector<Edge>& own = edges == &from.build_dependencies && !is_for_build ? package.build_dependencies
                                                                                  : package.dependencies;
      for (const Edge& edge : *edges) {
        if (edge.package == &package) continue;
        known.push_back(edge.package->name());
        if (known.back() == name.value && find_among(own, name.value) == nullptr) own.push_back(edge);
      }
    }
    if (std::ranges::count(known, name.value) > 0) return;
    // An optional one may be off.
    const auto is_it = [&](const Dependency& each) {
      return each.name.value == name.value && each.is_optional;
    };
    if (std::ranges::any_of(from.manifest.dependencies, is_it)) return;
    throw base::Error("PKG0023",
                      fmt::format("'{}' is to use '{}', which is no other dependency in {}", package.name(),
                                  name.value, from.manifest_path()),
                      choices_for(name.value, known, "name it under [dependencies] too") +
                          "; a package of this machine goes in `system`",
                      name.span);
  }

  struct Given {
    const ForeignOption* option = nullptr;
    bool overrides = false;
  };

  base::TextMap<Package*> packages_;
  std::map<std::pair<const Package*, std::string>, Given> given_;
};

void add_command_line(Packages& packages, const ForeignOptions& given) {
  bool has_taker = false;
  for (Package& package : packages.all) {
    if (!package.manifest.foreign || std::ranges::count(packages.chosen, &package) == 0) continue;
    has_taker = true;
    if (given.from && *given.from != package.manifest.foreign->system)
      throw base::Error("CLI0001", fmt::format("--from contradicts {}", package.manifest_path()),
                        "leave it out, or change the manifest", package.manifest.foreign->source.span);
    ForeignKeys& keys = package.manifest.foreign->keys;
    for (const std::string& option : given.options) {
      const size_t equals = option.find('=');
      keys.options.push_back(
          {{option.substr(0, equals)}, option.substr(equals + 1), option.substr(equals + 1)});
    }
    for (const std::string& name : given.system) keys.system.push_back({name});
  }
  if (has_taker || (given.options.empty() && given.system.empty() && !given.from)) return;
  throw base::Error("CLI0001",
                    "-D, --system and --from are for a CMake or Meson project, and the command acts on none",
                    "give a dependency its `options` in the manifest; a macro goes in `defines`");
}

}  // namespace

bool has_build_file(const std::string& folder) {
  return std::ranges::any_of(build_systems, [&](BuildSystem system) {
    return base::type_of(base::join(folder, build_file(system))) != base::FileType::Absent;
  });
}

// A folder of tests often has a `project` of its own, and is still a part of the project that adds it.
std::optional<std::string> find_foreign_top(const std::string& start) {
  std::optional<std::string> top;
  bool is_project = false;
  for (std::string folder = start; folder != "/"; folder = std::string(base::parent(folder))) {
    if (!has_build_file(folder)) continue;
    // Anyone may have put a file in /tmp.
    const auto governs = [&](BuildSystem system) {
      return may_govern(base::join(folder, build_file(system)), start);
    };
    if (folder != start && std::ranges::none_of(build_systems, governs)) continue;
    const std::string text = build_text(folder);
    if (is_project &&
        std::ranges::count(first_arguments(text, "add_subdirectory"), *base::below(folder, *top)) == 0)
      break;
    top = folder;
    is_project = !first_arguments(text, "project").empty();
  }
  return top;
}

std::optional<Manifest> foreign_manifest(const FileText& read, const std::string& shown,
                                         std::optional<BuildSystem> from, const std::string& name) {
  for (const BuildSystem system : build_systems) {
    const std::optional<std::string> text =
        from.value_or(system) == system ? read(build_file(system)) : std::nullopt;
    if (!text) continue;
    const base::Span span{base::join(shown, build_file(system)), 1, 1};
    const std::vector<std::string> names = first_arguments(*text, "project");
    const std::string own = !names.empty() && is_valid_name(names.front()) ? names.front() : "project";
    return Manifest{.name = {name.empty() ? own : name, span},
                    .has_native = true,
                    .foreign = Foreign{.system = system, .source = {"", span}, .is_implied = true}};
  }
  return std::nullopt;
}

void add_foreign_keys(Packages& packages, const Request& request) {
  KeyAdder adder(packages);
  for (const Dependency& chosen : packages.top().manifest.overrides) adder.add(packages.top(), chosen, true);
  for (const Package& package : packages.all) {
    // Edges that `uses` adds have been declared by another package.
    for (const Dependency* dependency : dependencies_of(package)) {
      const auto declares_it = [&](const std::vector<Edge>* edges) {
        return std::ranges::count(*edges, dependency, &Edge::declared) > 0;
      };
      if (std::ranges::any_of(
              std::array{&package.dependencies, &package.dev_dependencies, &package.build_dependencies},
              declares_it))
        adder.add(package, *dependency, false);
    }
  }
  add_command_line(packages, request.foreign);
}

}  // namespace project
