// Links a program or a plugin, and says what must lie beside it.
#pragma once

#include "rules/context.h"

namespace rules {

// For a dynamic node.
Linked link_program(const Target& program, const Context& context);

// A shared library or a plugin that a binary loads from its own folder.
struct Neighbour {
  std::string name;
  project::Copy copy;
  base::Span declared;
  actions::Words
      published;  // if the build makes it: its files in out/PROFILE/TRIPLE, which need no copy there
};

std::vector<Neighbour> neighbours_of(const LinkParts& parts, const Context& context);
// With the plugins of its package. Throws engine::NotReady.
std::vector<Neighbour> neighbours_of(const Linked& program, const Context& context);

// Has the plan copy them into `folder` and, if that is out/PROFILE/TRIPLE, install them. Throws BLD0006.
void plan_neighbours(const std::vector<Neighbour>& neighbours, const std::string& folder,
                     const Context& context, Plan& plan);

// Adds to the plan the program's goal, artifact and copies. `wanted` are all the programs of the plan.
void plan_program(const Linked& program, const Targets& wanted, const Context& context, Plan& plan);

// Libraries are found through the run path. DLLs, and any other file that a program needs, lie beside it.
std::string installed_path(const std::string& name);

// Throws BLD0004 if the platform has no shared libraries.
void require_shared(const Context& context, const base::Span& declared);

}  // namespace rules
