#include "rules/foreign/link_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/foreign/paths.h"
#include "actions/toolchain/link_options.h"
#include "actions/toolchain/openmp.h"
#include "rules/c/language.h"

namespace rules {
namespace {

// CMake learns this path from the compiler, and links with it in place of the flag.
std::string bundled_openmp() {
  return actions::in_sandbox(base::join(actions::openmp_folder(), actions::openmp_library));
}

actions::LinkOptions options_of(const actions::Words& arguments, bool is_cxx, const ForeignProject& project) {
  if (!project.context.toolchain.is_bundled()) return {};
  return actions::read_link_options(project.context.platform,
                                    {.flags = project.tools.driver.flags_of_link(is_cxx, arguments),
                                     .shared = actions::makes_shared_library(arguments)});
}

}  // namespace

bool links_openmp(const actions::ToolCall& call, const ForeignProject& project) {
  const actions::Driver& driver = project.tools.driver;
  return driver.brings_openmp && call.kind == actions::ToolCall::Kind::Link &&
         (actions::asks_for_openmp(driver.flags_of_link(call.is_cxx, call.arguments)) ||
          std::ranges::count(call.arguments, bundled_openmp()) > 0);
}

engine::ViewSpec add_implied_files(actions::ToolCall& link, const ForeignProject& project) {
  const Context& context = project.context;
  engine::ViewSpec mounts;
  if (links_openmp(link, project)) {
    // The audit takes the toolchain's own file for one that the linker itself loads.
    const std::string& folder = mounts.emplace_back(context.toolchain.openmp_runtime().value()).path;
    std::erase(link.arguments, bundled_openmp());
    link.arguments.push_back(actions::in_sandbox(base::join(folder, actions::openmp_library)));
  }
  const std::string_view source = options_of(link.arguments, link.is_cxx, project).start_source;
  if (source.empty()) return mounts;
  const std::string name = "start.o";
  const std::string folder = fmt::format("{}/{}/@@start/{}", context.objects_folder(), project.name,
                                         base::replace_all(link.output, "/", "%"));
  const engine::Input object = add_own_object(base::join(folder, name), std::string(source), context);
  link.arguments.push_back(actions::in_sandbox(object.path));
  mounts.push_back({folder, engine::AssembledTree{{{name, std::get<engine::Produced>(object.content)}}}});
  return mounts;
}

void explain_link_options(const actions::Words& arguments, const ForeignProject& project,
                          base::Diagnostic& diagnostic) {
  for (const actions::RefusedOption& refused : options_of(arguments, false, project).refused) {
    if (refused.works_in_clang) continue;
    diagnostic.notes.push_back(refused.diagnostic.message);
    diagnostic.help = refused.diagnostic.help;
    return;
  }
}

}  // namespace rules
