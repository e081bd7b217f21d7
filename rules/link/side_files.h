// Keeps beside a binary the files that its link's flags make the linker write.
#pragma once

#include <string>

#include "actions/link/side_files.h"
#include "project/plan.h"
#include "rules/context.h"

namespace rules {

class SideFiles {
 public:
  // Rewrites the flags of a line that links `main` into `folder`. A file whose name another binary there
  // could ask for too gets its own binary's name in front.
  SideFiles(const Target& main, actions::LinkLine& line, std::string folder, const Context& context);

  // After the link's other outputs.
  void add_output(engine::Action& link) const;
  std::map<std::string, project::Copy> copies(engine::ActionId link, const Context& context) const;

 private:
  std::string folder_;
  actions::SideFiles files_;
};

}  // namespace rules
