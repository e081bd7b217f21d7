// Finds what earlier builds put in out/ and the manifest no longer makes.
//
// A build plans only what it is asked for, so each output is listed with its maker: a table of the manifest,
// or a form of the root's library. An output is stale if its maker is gone, or was planned without it.
// Whatever a step publishes belongs to the table that the step works for.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "rules/component.h"
#include "rules/plan.h"

namespace rules {

class StaleOutputs {
 public:
  // `programs` are all of the root's, and `planned` the libraries and programs of this build. With
  // `implies_library`, the root's library is made only because a bound module loads it.
  StaleOutputs(const Context& context, const Component& root, Components programs, Components planned,
               bool implies_library);

  // Before the plan is built: has its outputs listed with their makers.
  void declare(const Plan& plan) const;
  // After it was built, and before its copies are put in place.
  void remove(const Plan& plan) const;

 private:
  bool is_planned(const Component& component) const;
  std::string library_maker(std::string_view form) const;
  std::set<std::string> unplanned_makers(const Plan& plan) const;
  std::string maker_by_name(std::string_view inner) const;
  bool needs_beside(const Component& component, std::string_view name, std::string_view origin) const;
  bool still_lies_beside(std::string_view inner, std::string_view origin) const;
  bool is_dropped_source(const std::string& link) const;

  const Context& context_;
  const Component& root_;
  Components programs_;
  Components planned_;
  bool implies_library_;
};

}  // namespace rules
