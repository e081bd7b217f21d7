#include "rules/c/modules/help.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/kinds.h"
#include "rules/analysis.h"
#include "rules/c/modules/interfaces.h"

namespace rules {
namespace {

constexpr const char* header_unit_help =
    "Tenon does not build header units; use #include, or `import std;` for the standard library";

std::string place_of(const ScannedUnit& unit, engine::Engine& engine, std::string_view module = {}) {
  return fmt::format("{}:{}", unit.source.label(), unit.span(engine, module).line);
}

bool has_any(std::string_view log, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return base::contains(log, part); });
}

}  // namespace

void refuse_missing_module(const ScannedUnit& importer, const std::string& module, const Context& context) {
  engine::Engine& engine = context.engine();
  const Target& target = importer.info->target;
  const Targets scope = module_scope_of(target);
  std::vector<std::string> known{"std", "std.compat"};
  Targets candidates = project::link_order({&target});
  base::append_new(candidates, target.siblings->libraries);
  for (const Target* other : candidates) {
    if (other->is_foreign() ||
        (other != &target && std::ranges::count(context.analysis.wanted(), other) == 0))
      continue;
    const ScannedTarget& scanned = context.analysis.cxx_modules().scanned(*other).get();
    if (std::ranges::count(scope, other) > 0) {
      for (const auto& provider : scanned.providers) known.push_back(provider.first);
    } else if (const auto found = scanned.providers.find(module); found != scanned.providers.end()) {
      throw base::Error(
          {.code = "MOD0003",
           .message = fmt::format("'{}' imports the module '{}', which [{}] of '{}' may not see",
                                  importer.source.label(), module, target.table(), target.package().name()),
           .help =
               other->owner == target.owner
                   ? fmt::format("add \"{}\" to the `uses` of [{}]", other->name.value, target.table())
                   : fmt::format(
                         "make '{}' a dependency of this table, or a public one of a library that it uses",
                         other->package().name()),
           .span = importer.span(engine, module),
           .notes = {fmt::format("{} provides it, in [{}] of '{}'",
                                 place_of(scanned.units.at(found->second), engine), other->table(),
                                 other->package().name())}});
    }
  }
  const std::optional<std::string> close = base::nearest(module, known);
  throw base::Error(
      "MOD0001",
      fmt::format("'{}' imports the module '{}', which no unit provides", importer.source.label(), module),
      close ? fmt::format("did you mean '{}'?", *close)
            : "name its interface in `sources`, or depend on the library that has it",
      importer.span(engine, module));
}

void refuse_second_provider(const ScannedUnit& first, const ScannedUnit& second, engine::Engine& engine) {
  throw base::Error("MOD0002",
                    fmt::format("two units provide the module '{}': {} and {}", first.provides,
                                place_of(first, engine), place_of(second, engine)),
                    "give one of them another name, or take it out of `sources`", second.span(engine));
}

void refuse_import_cycle(std::span<const ScannedUnit* const> cycle, engine::Engine& engine) {
  base::Diagnostic diagnostic{.code = "MOD0004",
                              .message = "modules import each other: ",
                              .help =
                                  "move what they share to a module of its own, or an import to an "
                                  "implementation unit"};
  for (size_t i = 0; i < cycle.size(); ++i) {
    const std::string& next = cycle[(i + 1) % cycle.size()]->provides;
    diagnostic.message += cycle[i]->provides + " -> ";
    diagnostic.notes.push_back(fmt::format("{} imports '{}'", place_of(*cycle[i], engine, next), next));
  }
  diagnostic.message += cycle.front()->provides;
  diagnostic.span = cycle.back()->span(engine, cycle.front()->provides);
  throw base::Error(std::move(diagnostic));
}

void refuse_header_unit(const ScannedUnit& importer, engine::Engine& engine) {
  const std::string name(base::basename(importer.header_units.front()));
  throw base::Error("MOD0006", fmt::format("'{}' imports the header '{}'", importer.source.label(), name),
                    header_unit_help, importer.span(engine, "<" + name + ">"));
}

void explain_unbuilt_modules(const SourceInfo& info, const Context& context, std::string_view log,
                             base::Diagnostic& diagnostic) {
  if (base::contains(log, "known to be a header unit") ||
      (base::contains(diagnostic.message, actions::kind_named("scan").failure_verb) &&
       has_any(log, {"import <", "import \""}))) {
    diagnostic.code = "MOD0006";
    diagnostic.help = header_unit_help;
    return;
  }
  const bool lacks_module = has_any(log, {"fatal error: module '", "failed to read compiled module"});
  if (std::ranges::none_of(info.sources, [](const SourceFile& source) { return is_cxx_source(source.file); }))
    return;
  if (!lacks_module && !has_any(log, {"type name 'import'", "type name 'module'", "'import' does not name",
                                      "'module' does not name", "only available with '-fmodules"}))
    return;
  const std::string& obstacle = context.analysis.cxx_modules().commands(context).obstacle();
  if (!obstacle.empty()) {
    diagnostic.help = obstacle;
  } else if (!may_use_modules(info, context)) {
    diagnostic.help =
        fmt::format(R"(modules need C++20: set `cxxStd = "c++20"` or "c++23" in [{}])", info.target.table());
  } else if (const ModuleHints& hints = context.analysis.cxx_modules().hints(info.target).get();
             !hints.declares && !hints.imports) {
    diagnostic.help = fmt::format(
        "Tenon looks for imports in headers and generated files only if a source of [{}] has one; write the "
        "import in a source too",
        info.target.table());
  }
}

}  // namespace rules
