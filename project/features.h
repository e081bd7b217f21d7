// Works out which features are on: for each package, the union of all that are asked of it.
//
// Every member asks, whichever the command is for, so that a target has the same actions wherever the command
// starts. Only with --no-default-features do the chosen members ask alone, or the others would undo it.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <utility>

#include "project/package.h"
#include "project/request.h"

namespace project {

// Of every kind, optional or not. Only a member's dev-dependencies count.
std::vector<const Dependency*> dependencies_of(const Package& package);

class FeatureResolver {
 public:
  // Throws PKG0020 for a feature of the request that none of the chosen members has.
  void start(const PackageList& members, const PackageList& chosen, const FeatureOptions& options);

  // The name of the package that `step` needs, or null when all is settled.
  const std::string* next_package() const { return asked_.empty() ? nullptr : &asked_.front().first; }
  // Throws PKG0020.
  void step(const Package& package);
  // The optional dependencies that were turned on since the last call, which must be read before the next
  // step.
  using Uses = std::vector<std::pair<const Package*, const Dependency*>>;
  Uses take_turned_on() { return std::exchange(newly_on_, {}); }

  std::vector<std::string> features_of(const Package& package) const;
  bool is_on(const Dependency& dependency) const {
    return !dependency.is_optional || turned_on_.contains(&dependency);
  }

 private:
  void ask(const Package& package, std::string_view feature) {
    asked_.emplace_back(package.name(), Text{std::string(feature)});
  }
  void ask_named(const std::string& name, const PackageList& members, const PackageList& chosen);
  void use(const Dependency& dependency);
  void apply(const FeatureItem& item, const Package& package);

  // By the names of packages. The empty feature stands for the package itself, which asks for what it uses.
  std::deque<std::pair<std::string, Text>> asked_;
  std::map<const Package*, std::set<std::string>> features_;
  std::set<const Dependency*> turned_on_;
  Uses newly_on_;
  std::map<const Dependency*, Texts> if_turned_on_;
};

}  // namespace project
