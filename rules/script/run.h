// From a script's `ctx.run` to its action.
//
// The run writes to the engine's output folder, and @gen's path is a link to that, so the paths that a
// generator writes into its output are those that the compiler and the debugger will find.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "rules/context.h"

namespace rules {

// What may be a name in @gen, or start with one, in the run's words.
std::vector<std::string> generated_names_in(const project::Run& run, const PackageFiles& files);

struct RunNeeds {
  std::vector<std::pair<std::string, engine::Produced>> generated;  // by name in @gen
  std::map<const Target*, engine::ActionId> programs;               // their links
};

// Whether its outputs go beside the programs. Only a member's do.
bool publishes(const project::Run& run, const Target& library);

// Its outputs are the run's files, and then its folders.
engine::Action run_action(const project::Run& run, const RunNeeds& needs, const Target& library,
                          const PackageFiles& files, const Context& context);

}  // namespace rules
