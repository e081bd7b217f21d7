// The packages of a build: the root and all that it depends on, one of each name and without a cycle.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "rules/package.h"
#include "rules/sources/sources.h"

namespace rules {

class Packages {
 public:
  // Each level of dependencies is fetched at once. `text` is the root's manifest, if not the one on disk.
  Packages(Steps& steps, Sources& sources, const std::optional<std::string>& text = {});

  const Package& root() const { return all_.front(); }
  const std::deque<Package>& all() const { return all_; }
  const std::vector<base::Diagnostic>& warnings() const { return warnings_; }

  // When the trees that are needed have been brought too.
  std::vector<Move> save_lock();

 private:
  // The first dependency to name a package.
  struct Claim {
    Want want;
    const Package* by = nullptr;
    const Dependency* declared = nullptr;
    std::string identity;
    Package* package = nullptr;
  };

  void claim(const Package& from, const Dependency& dependency, std::vector<Want>& wants);
  void read(Claim& claim, engine::TreeSource source);
  std::string chain_to(const Package& package) const;
  std::string spelling(const Want& want) const;
  void connect();

  engine::Engine& engine_;
  Sources& sources_;
  std::deque<Package> all_;
  base::TextMap<Claim> claims_;
  std::vector<base::Diagnostic> warnings_;
};

}  // namespace rules
