// Keeps beside a binary the files that its link's flags make the linker write.
#pragma once

#include <string>

#include "actions/link/side_files.h"
#include "rules/component.h"
#include "rules/plan.h"

namespace rules {

class SideFiles {
 public:
  // Rewrites the flags of a line that links `main` into `folder`. A file whose name another binary there
  // could ask for too gets its own binary's name in front.
  SideFiles(const Component& main, actions::LinkLine& line, std::string folder, const Context& context);

  // After the link's other outputs.
  void add_output(engine::Action& link) const;
  void add_copies(engine::ActionId link, const Context& context, Plan& plan) const;

 private:
  std::string folder_;
  actions::SideFiles files_;
};

}  // namespace rules
