#include "project/request.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/manifest/keys.h"

namespace project {

void check_update(const std::vector<std::string>& names, const std::vector<std::string>& known) {
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    const std::optional<std::string> meant = base::nearest(name, known);
    throw base::Error("CLI0001", fmt::format("the build has no git source '{}'", name),
                      meant ? fmt::format("did you mean `{}`?", *meant)
                            : "only git sources move; for a `url`, change it and its `hash` in the manifest");
  }
}

std::vector<const Program*> select_programs(const Manifest& root, const Request& request) {
  ProgramKind kind = ProgramKind::Bin;
  if (request.goal == Goal::Test) kind = ProgramKind::Test;
  if (request.goal == Goal::Bench) kind = ProgramKind::Bench;
  const bool any_kind = request.goal == Goal::Build && !request.names.empty();
  const std::string_view table = traits_of(kind).table;

  std::vector<const Program*> chosen;
  const bool only_library =
      request.goal == Goal::Install ? request.library == Library::Shared : request.library != Library::None;
  if (only_library && request.names.empty()) return chosen;
  std::vector<std::string> known;
  for (const Program& program : root.programs) {
    if (program.kind != kind && !any_kind) continue;
    known.push_back(program.name.value);
    if (request.names.empty() || std::ranges::find(request.names, known.back()) != request.names.end())
      chosen.push_back(&program);
  }
  const std::string choices = known.empty() ? fmt::format("add a [{}.NAME] table to {}", table, manifest_name)
                                            : "name one of: " + base::join_words(known, ", ");
  for (const std::string& name : request.names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    const std::optional<std::string> meant = base::nearest(name, known);
    throw base::Error("CLI0001",
                      fmt::format("the package has no {} '{}'", any_kind ? "program" : table, name),
                      meant ? fmt::format("did you mean `{}`?", *meant) : choices);
  }
  if (request.goal == Goal::Run && chosen.size() != 1) {
    throw base::Error(
        "CLI0001", chosen.empty() ? "the package has no program to run" : "the package has several programs",
        choices);
  }
  // A program may load any plugin. On Windows a plugin links with the first program.
  const bool with_plugins = !chosen.empty() || (request.names.empty() && kind == ProgramKind::Bin);
  const bool has_plugins = has_program(root, ProgramKind::Plugin);
  const auto first_bin = std::ranges::find(root.programs, ProgramKind::Bin, &Program::kind);
  if (with_plugins && has_plugins && request.platform.format == actions::Format::Pe &&
      first_bin != root.programs.end()) {
    base::append_new(chosen, std::vector{&*first_bin});
  }
  for (const Program& program : root.programs) {
    if (with_plugins && program.kind == ProgramKind::Plugin) base::append_new(chosen, std::vector{&program});
  }
  return chosen;
}

bool loads_own_library(const Native& native) {
  return !native.sources.empty() && std::ranges::any_of(native.bindings, &Binding::loads_own_library);
}

Request with_implied_library(Request request, const Manifest& root) {
  request.implies_library = request.library == Library::None && !request.only_binding &&
                            !request.platform.is_static() &&
                            loads_own_library(for_target(root.library, request.platform));
  if (request.implies_library) request.library = Library::Shared;
  return request;
}

bool has_program(const Manifest& manifest, ProgramKind kind) {
  return std::ranges::find(manifest.programs, kind, &Program::kind) != manifest.programs.end();
}

}  // namespace project
