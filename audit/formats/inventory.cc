#include "audit/formats/inventory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <unordered_set>

#include "audit/formats/location.h"
#include "base/path.h"
#include "base/text.h"

namespace audit {
namespace {

using Role = Component::Role;

// In rising order: an origin has the highest that applies.
enum class Use : uint8_t { None, Ran, Read, Linked };

// Finds how much the output owes to each origin, by following what the steps read.
class Tracer {
 public:
  explicit Tracer(const Audit& audit)
      : audit_(audit), uses_(audit.origins.size()), seen_(audit.steps.size()) {}

  std::vector<Use> trace() && {
    if (!uses_.empty()) raise(0, Use::Read);
    if (!seen_.empty()) read_by_link();
    if (!seen_.empty()) visit(0);
    for (const Object& object : audit_.objects) {
      if (!object.taken) continue;
      // A link may take a member of a runtime, and then drop all of its code.
      const bool is_empty =
          !audit_.sections.empty() &&
          audit_.bytes_of(object, Section::Kind::Code) + audit_.bytes_of(object, Section::Kind::Data) == 0;
      if (audit_.origins[object.origin].is_runtime && is_empty) {
        visit(object.maker);
        continue;
      }
      raise(object.origin, Use::Linked);
      visit(object.maker);
    }
    while (!pending_.empty()) {
      const Step& step = audit_.steps[pending_.back()];
      pending_.pop_back();
      for (const Index file : step.reads) read(audit_.files[file]);
    }
    add_owners_and_users();
    return std::move(uses_);
  }

 private:
  void raise(Index origin, Use use) { uses_[origin] = std::max(uses_[origin], use); }

  void visit(std::optional<Index> step) {
    if (!step || seen_[*step]) return;
    seen_[*step] = true;
    pending_.push_back(*step);
  }

  void read(const File& file) {
    raise(file.origin, file.is_tool ? Use::Ran : Use::Read);
    if (!file.is_tool) visit(file.maker);
  }

  // A link reads all that it is offered, so only the objects say what it took of that.
  void read_by_link() {
    std::unordered_set<std::string_view> offered;
    for (const Object& object : audit_.objects) offered.insert(object.path);
    seen_[audit_.link_step()] = true;
    for (const Index index : audit_.steps[audit_.link_step()].reads) {
      const File& file = audit_.files[index];
      const std::string_view ending = base::extension(file.path);
      if (!offered.contains(file.path) && ending != ".a" && ending != ".lib") read(file);
    }
  }

  // A generated file is its package's, and a package that only names others still joins them to the root.
  void add_owners_and_users() {
    base::TextMap<Index> packages;
    std::vector<std::vector<Index>> users(uses_.size());
    for (Index i = 0; i < uses_.size(); ++i) {
      if (audit_.origins[i].kind == Origin::Kind::Package) packages.emplace(audit_.origins[i].name, i);
      for (const Index used : audit_.origins[i].uses) users[used].push_back(i);
    }
    for (Index i = 0; i < uses_.size(); ++i) {
      const auto owner = packages.find(audit_.origins[i].package);
      if (owner == packages.end()) continue;
      users[i].push_back(owner->second);
      if (audit_.origins[i].kind == Origin::Kind::Generator) raise(owner->second, uses_[i]);
    }
    std::vector<Index> pending(uses_.size());
    for (Index i = 0; i < uses_.size(); ++i) pending[i] = i;
    while (!pending.empty()) {
      const Index used = pending.back();
      pending.pop_back();
      const Use use = std::min(uses_[used], Use::Read);
      for (const Index user : users[used]) {
        if (uses_[user] >= use) continue;
        uses_[user] = use;
        pending.push_back(user);
      }
    }
  }

  const Audit& audit_;
  std::vector<Use> uses_;
  std::vector<bool> seen_;
  std::vector<Index> pending_;
};

class Lister {
 public:
  explicit Lister(const Audit& audit) : audit_(audit), sources_(audit.origins.size()) {}

  std::vector<Component> list() && {
    add_output();
    add_sources();
    add_archives();
    add_shared_libraries();
    return std::move(components_);
  }

 private:
  // For what has no version of its own: whatever tells it from its other versions.
  std::string stand_in_version(const Component& component) const {
    constexpr size_t short_id = 12;
    const Origin* origin =
        component.role == Role::Output && !audit_.origins.empty() ? audit_.origins.data() : component.origin;
    if (origin != nullptr && !origin->commit.empty()) return origin->commit.substr(0, short_id);
    if (origin != nullptr && origin->digest) return origin->digest->hex().substr(0, short_id);
    if (origin != nullptr && origin->path == "." && !audit_.commit.empty())
      return audit_.commit.substr(0, short_id);
    const size_t number = component.name.find(".so.");
    return component.role == Role::Shared && number != std::string::npos ? component.name.substr(number + 4)
                                                                         : "unknown";
  }

  size_t add(std::string_view kind, Component component) {
    std::string stem = fmt::format("{}-{}", kind, component.name);
    std::ranges::replace_if(stem, [](unsigned char c) { return !std::isalnum(c) && c != '.'; }, '-');
    component.id = stem;
    if (component.version.empty()) component.version = stand_in_version(component);
    while (!ids_.insert(component.id).second) component.id = fmt::format("{}-{}", stem, ++clashes_[stem] + 1);
    components_.push_back(std::move(component));
    return components_.size() - 1;
  }

  void add_output() {
    add("output", {.role = Role::Output,
                   .name = audit_.name,
                   .version = audit_.origins.empty() ? "" : audit_.origins[0].version,
                   .digest = audit_.digest,
                   .facts = {{"path", audit_.path},
                             {"target", audit_.target},
                             {"profile", audit_.profile},
                             {"size", std::to_string(audit_.size)}}});
    if (!audit_.origins.empty()) components_[0].supplier = audit_.origins[0].supplier;
    if (!audit_.commit.empty())
      components_[0].facts.emplace_back("commit", audit_.commit + (audit_.is_dirty ? "-dirty" : ""));
  }

  void add_source(Index index, Use use) {
    const Origin& origin = audit_.origins[index];
    const std::string_view kind = origin_kinds[static_cast<size_t>(origin.kind)];
    Component source{.name = origin.name,
                     .version = origin.version,
                     .license = origin.license,
                     .purl = origin.kind == Origin::Kind::Host ? "" : package_url(origin),
                     .cpe = cpe_of(origin),
                     .supplier = origin.supplier,
                     .origin = &origin,
                     .is_linked = use == Use::Linked,
                     .is_tool = use == Use::Ran,
                     .facts = {{"origin", std::string(kind)}}};
    if (!origin.package.empty()) source.facts.emplace_back("package", origin.package);
    if (!origin.path.empty()) source.facts.emplace_back("path", origin.path);
    // A toolchain's identity is no file's checksum.
    if (!origin.is_bundled_toolchain())
      source.digest = origin.digest;
    else if (origin.digest)
      source.facts.emplace_back("identity", origin.digest->hex());
    sources_[index] = add(kind, std::move(source));
  }

  void add_sources() {
    const std::vector<Use> uses = Tracer(audit_).trace();
    for (Index i = 0; i < uses.size(); ++i) {
      if (uses[i] != Use::None && audit_.origins[i].kind != Origin::Kind::Generator &&
          audit_.origins[i].kind != Origin::Kind::Link)
        add_source(i, uses[i]);
    }
    std::vector<bool> is_named(uses.size());
    for (Index i = 0; i < uses.size(); ++i) {
      for (const Index used : audit_.origins[i].uses) {
        if (!sources_[i] || !sources_[used]) continue;
        components_[*sources_[i]].uses.push_back(*sources_[used]);
        is_named[used] = true;
      }
    }
    for (Index i = 0; i < uses.size(); ++i) {
      if (sources_[i] && (i == 0 || !is_named[i])) components_[0].uses.push_back(*sources_[i]);
    }
  }

  void add_archives() {
    base::TextMap<size_t> archives;
    for (const Object& object : audit_.objects) {
      const Origin& origin = audit_.origins[object.origin];
      if (!object.taken || (!object.prebuilt && origin.kind != Origin::Kind::Host)) continue;
      if (archives.contains(object.path)) continue;
      const size_t archive = add("prebuilt", {.role = Role::Archive,
                                              .name = std::string(base::basename(object.path)),
                                              .version = origin.version,
                                              .digest = object.member.empty() ? object.digest : std::nullopt,
                                              .is_linked = true,
                                              .is_of_host = origin.kind == Origin::Kind::Host,
                                              .holder = sources_[object.origin],
                                              .facts = {{"origin", "prebuilt"}, {"path", object.path}}});
      archives.emplace(object.path, archive);
      components_[sources_[object.origin].value_or(0)].uses.push_back(archive);
    }
    for (const File& file : audit_.files) {
      const auto archive = archives.find(file.path);
      if (archive != archives.end() && file.digest) components_[archive->second].digest = file.digest;
    }
    for (Component& archive : components_) {
      if (archive.role == Role::Archive) archive.purl = package_url(archive.name, archive.digest);
    }
  }

  // Which file the loader will find is not known, so these have no digest and no package URL.
  void add_shared_libraries() {
    for (const Need& need : audit_.needs) {
      Component library{.role = Role::Shared, .name = need.name, .facts = {{"linkage", "dynamic"}}};
      if (need.file) library.facts.emplace_back("linked-against", audit_.files[*need.file].path);
      const size_t index = add("shared", std::move(library));
      components_[0].uses.push_back(index);
    }
  }

  const Audit& audit_;
  std::vector<Component> components_;
  std::vector<std::optional<size_t>> sources_;  // the component of each origin
  std::unordered_set<std::string> ids_;
  base::TextMap<size_t> clashes_;
};

}  // namespace

std::vector<Component> inventory(const Audit& audit) { return Lister(audit).list(); }

std::vector<std::string> caveats(const Audit& audit) {
  std::vector<std::string> notes = audit.notes;
  if (const size_t count = std::ranges::count(audit.steps, false, &Step::observed); count > 0)
    notes.push_back(fmt::format("The reads of {} were not observed.", base::counted(count, "step")));
  return notes;
}

std::string_view purpose(const Audit& audit, const Component& component) {
  if (component.role == Role::Output)
    return base::contains(audit.kind, "library") || audit.kind == "plugin" ? "library" : "application";
  if (component.origin && component.origin->kind == Origin::Kind::Host) return "operating-system";
  if (component.origin && component.origin->kind == Origin::Kind::Toolchain && !component.origin->is_runtime)
    return "application";
  return "library";
}

}  // namespace audit
