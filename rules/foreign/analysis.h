// The dynamic nodes of foreign projects, as rules/analysis.h has those of Tenon's own targets:
//
//   what its dependencies provide -> project -> steps -> installed -> usage, for a Tenon target
//                                                            `------> provided, for another project
#pragma once

#include "rules/foreign/usage.h"

namespace rules {

// Each takes the [native] of a package that CMake or Meson builds. `provided` takes that of any package.
class ForeignAnalysis {
 public:
  template <class T>
  using Future = engine::Future<T>;

  ForeignAnalysis(Analysis& analysis, engine::Engine& engine, const Targets& reachable);

  // Those that the build may need, for the platform that it is for.
  const Targets& projects() const { return projects_; }

  Future<std::unique_ptr<const ForeignProject>> project(const Target& target);
  // More steps are added to it as they are asked for.
  Future<std::unique_ptr<Steps>> steps(const Target& target);
  Future<Installed> installed(const Target& target);
  Future<Usage> usage(const Target& target);
  Future<Provided> provided(const Target& target);

 private:
  template <class T>
  using Nodes = std::map<const Target*, Future<T>>;

  template <class T, class Make>
  Future<T> node(Nodes<T>& nodes, const Target& target, Make make);

  Analysis& analysis_;
  engine::Engine& engine_;
  Targets projects_;
  Nodes<std::unique_ptr<const ForeignProject>> project_nodes_;
  Nodes<std::unique_ptr<Steps>> steps_;
  Nodes<Installed> installed_;
  Nodes<Usage> usages_;
  Nodes<Provided> provided_;
};

}  // namespace rules
