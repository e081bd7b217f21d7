// The graph of targets: what the packages of a build hold, once their layers are added up and their scripts
// have run. A package that a script's tools need is in it a second time, configured for this machine.
#pragma once

#include <deque>

#include "project/packages.h"
#include "project/target.h"

namespace project {

class TargetGraph {
 public:
  // The top package comes first. Throws PKG0010, PKG0021 and PKG0022.
  TargetGraph(const Packages& packages, std::deque<ConfiguredPackage> configured, const Request& request);

  const Packages& packages() const { return *packages_; }
  // Its package has the files that a profile names.
  const Target& top() const { return all_.front(); }
  const std::deque<ConfiguredPackage>& configured() const { return configured_; }
  const PackageTargets& targets_of(const Package& package, bool is_for_build = false) const {
    return by_package_.at({&package, is_for_build});
  }

  // These two are for the build's own platform, in the order of the packages.
  const Targets& libraries() const { return libraries_; }
  const Targets& programs() const { return programs_; }
  // Those that every binary links, whatever is asked for. A workspace has none.
  const Targets& common_libraries() const { return common_libraries_; }

  const Target& target_of(const BuiltProgram& named) const {
    return *by_program_.at({named.program, named.is_for_build});
  }

  // As the user would type it: with its package only in a workspace.
  std::string label_of(const Target& target) const;

 private:
  void add_targets(const ConfiguredPackage& owner, const Request& request);
  Target& add(Target target);
  void add_program(const ConfiguredPackage& owner, const Program& program);
  void connect_test(Target& test);
  void add_script_programs(const ConfiguredPackage& owner);
  void add_foreign_needs(const ConfiguredPackage& owner);
  void mark_position_independent();

  const Packages* packages_;
  std::deque<ConfiguredPackage> configured_;
  std::deque<Target> all_;
  Targets libraries_;
  Targets programs_;
  Targets common_libraries_;
  std::map<std::pair<const Package*, bool>, PackageTargets> by_package_;
  std::map<std::pair<const Program*, bool>, const Target*> by_program_;
};

}  // namespace project
