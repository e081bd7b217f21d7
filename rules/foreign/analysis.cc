#include "rules/foreign/analysis.h"

#include "rules/analysis.h"
#include "rules/foreign/built_files.h"
#include "rules/foreign/native_prefix.h"

namespace rules {

ForeignAnalysis::ForeignAnalysis(Analysis& analysis, engine::Engine& engine, const Targets& reachable)
    : analysis_(analysis), engine_(engine) {
  // The last is the top, which is there only for its files.
  for (const Target* target : std::span(reachable).first(reachable.size() - 1)) {
    if (target->is_foreign() && !target->owner->is_for_build) base::append_new(projects_, Targets{target});
  }
}

template <class T, class Make>
engine::Future<T> ForeignAnalysis::node(Nodes<T>& nodes, const Target& target, Make make) {
  const auto known = nodes.find(&target);
  return known != nodes.end() ? known->second
                              : nodes.emplace(&target, engine_.defer({}, std::move(make))).first->second;
}

engine::Future<std::unique_ptr<const ForeignProject>> ForeignAnalysis::project(const Target& target) {
  return node(project_nodes_, target, [this, &target] {
    return std::make_unique<const ForeignProject>(target, analysis_.context_of(target));
  });
}

engine::Future<std::unique_ptr<Steps>> ForeignAnalysis::steps(const Target& target) {
  return node(steps_, target, [this, &target] {
    auto made = std::make_unique<Steps>(*project(target).get());
    publish_configured_sources(*made);
    return made;
  });
}

engine::Future<Installed> ForeignAnalysis::installed(const Target& target) {
  return node(installed_, target, [this, &target] { return install_without_binaries(*steps(target).get()); });
}

engine::Future<Usage> ForeignAnalysis::usage(const Target& target) {
  return node(usages_, target,
              [this, &target] { return read_usage(installed(target).get(), *steps(target).get()); });
}

engine::Future<Provided> ForeignAnalysis::provided(const Target& target) {
  return node(provided_, target, [this, &target] {
    if (!target.is_foreign()) return provide_native(target, analysis_.context_of(target));
    return provide_installed(installed(target).get(), *steps(target).get());
  });
}

}  // namespace rules
