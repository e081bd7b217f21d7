#include "rules/sources/sources.h"

#include <fmt/core.h>

#include "actions/patch/patch.h"
#include "actions/unpack/unpack.h"
#include "actions/verify/verify.h"
#include "base/path.h"
#include "base/url.h"
#include "rules/manifest/source.h"

namespace rules {
namespace {

using base::FileType;
using Kind = Source::Kind;

[[noreturn]] void refuse_local(const Package& owner, const Text& text) {
  throw base::Error("PKG0004",
                    fmt::format("the package '{}' was fetched, and cannot name '{}', which lies outside it",
                                owner.name(), text.value),
                    "it must use `git` or `url` there; or give a dependency another source under [override] "
                    "in your own manifest",
                    text.span);
}

std::string ref_of(const Source& source) {
  if (source.pin == "tag") return "refs/tags/" + source.revision;
  if (source.pin == "branch") return "refs/heads/" + source.revision;
  return source.pin == "head" ? "HEAD" : "";
}

}  // namespace

Sources::Sources(Steps& steps, const FetchOptions& options)
    : steps_(steps),
      engine_(steps.engine()),
      options_(options),
      pins_(engine_, options),
      distdir_(engine_.reads(), options.distdir) {}

engine::Input::Content Sources::Located::content() const {
  if (fetched) return *fetched;
  return engine::LocalFile{real};
}

Sources::Located Sources::locate(const Package& owner, const Text& path) {
  const auto* home = std::get_if<engine::ProducedTree>(&owner.source);
  if (home == nullptr) {
    const std::string named = path.value.starts_with('/') ? path.value : base::join(owner.folder, path.value);
    const std::optional<std::string> real = engine_.reads().real_path(named);
    return {real ? engine_.reads().stamp(*real).type : FileType::Absent, real.value_or(named)};
  }
  // From the top of what was fetched, which may hold several packages.
  engine::Produced place{home->from.action, home->from.output};
  const auto found =
      engine_.open(engine::ProducedTree{place})->find(base::join(home->from.inner, path.value));
  if (found.escapes || path.value.starts_with('/')) refuse_local(owner, path);
  place.inner = found.path;
  return {found.type, base::join(engine_.graph().output(place).digest.hex(), found.path), place};
}

std::string Sources::identity(const Want& want) {
  const Source& source = *want.source;
  std::string text;
  if (source.kind == Kind::Path) {
    text = locate(*want.owner, source.location()).real;
  } else {
    for (const Text& url : source.locations) {
      if (want.owner->is_fetched() && is_local_url(url.value)) refuse_local(*want.owner, url);
    }
    text = source.kind == Kind::Git
               ? fmt::format("{} {} {}", actions::repository_identity(source.location().value), source.pin,
                             source.revision)
               : source.hash.value_or(source.location()).value;
  }
  if (source.submodules) text += "\n" + spell_submodules(*source.submodules);
  for (const Text& patch : source.patches) text += "\n" + locate(*want.owner, patch).real;
  return text;
}

actions::Network Sources::network_for(const Want& want) const {
  return {options_.offline, base::join(engine_.cache_folder(), "git"),
          fmt::format("{}/progress {} {}", engine_.publisher().staging(), want.key.of, want.key.name)};
}

engine::ActionId Sources::add(engine::Action action, const Want& want, std::string_view verb,
                              const base::Span& declared) {
  action.name = fmt::format("{} {}/{}", action.kind, want.key.of, want.key.name);
  action.label = action.label.empty() ? want.label() : fmt::format("{} ({})", want.label(), action.label);
  Step step{.verb = verb, .foreign = true, .declared = declared};
  if (action.policy.network) step.progress_file = network_for(want).progress;
  return steps_.add(std::move(action), std::move(step));
}

// The commit of each git source: the lock's, or else what its repository says now.
std::vector<std::string> Sources::resolve(const std::vector<Want>& wants) {
  std::vector<std::string> commits(wants.size());
  std::vector<size_t> asked;
  std::vector<engine::ActionId> goals;
  for (size_t i = 0; i < wants.size(); ++i) {
    const Source& source = *wants[i].source;
    if (source.kind != Kind::Git) continue;
    if (const LockEntry* entry = pins_.find(wants[i].key, source)) {
      commits[i] = entry->commit;
      continue;
    }
    asked.push_back(i);
    goals.push_back(add(
        actions::resolve_action(source.location().value, source.pin, source.revision, network_for(wants[i])),
        wants[i], "Resolving", source.location().span));
  }
  engine_.require(goals);
  for (size_t i = 0; i < goals.size(); ++i) {
    // ssh may have had something to say before it.
    commits[asked[i]] = base::split(engine_.graph().result(goals[i])->log, "\n").back();
  }
  return commits;
}

engine::Input::Content Sources::verified(engine::Input::Content archive, const Want& want) {
  const std::optional<Text>& hash = want.source->hash;
  if (!hash) return archive;
  return engine::Produced{
      add(actions::verify_action(std::move(archive), *parse_hash(hash->value)), want, "", hash->span)};
}

engine::TreeSource Sources::unpacked(engine::Input::Content archive, const Want& want) {
  return engine::ProducedTree{
      {add(actions::unpack_action(std::move(archive)), want, "Unpacking", want.source->location().span)}};
}

engine::TreeSource Sources::from_path(const Want& want) {
  const Source& source = *want.source;
  const Located found = locate(*want.owner, source.location());
  if (found.type == FileType::File) return unpacked(verified(found.content(), want), want);
  if (found.type != FileType::Folder) {
    throw base::Error(want.key.of.empty() ? "PKG0004" : "PKG0002",
                      fmt::format("there is no folder or archive '{}'", source.location().value),
                      "the path starts at the manifest's folder", source.location().span);
  }
  if (source.hash)
    throw base::Error("PKG0002", "`hash` is for an archive, and this is a folder", "remove it",
                      source.hash->span);
  if (found.fetched) return engine::ProducedTree{*found.fetched};
  return engine::LocalTree{found.real};
}

base::Digest Sources::hash_of(const Want& want) {
  const std::vector<std::string> urls = values_of(want.source->locations);
  const base::Span& span = want.source->location().span;
  const engine::ActionId first =
      add(actions::download_action(urls, std::nullopt, false, network_for(want)), want, "Fetching", span);
  engine_.require({first});
  const base::Digest hash = engine_.graph().output({first}).digest;
  engine::Action seen = actions::download_action(urls, hash, false, network_for(want));
  seen.known_output = hash;
  engine_.require({add(std::move(seen), want, "", span)});
  return hash;
}

engine::TreeSource Sources::from_url(const Want& want) {
  const Source& source = *want.source;
  if (!source.hash) {
    const std::string hash = hash_of(want).hex();
    throw base::Error("PKG0002", fmt::format("'{}' has a `url` and no `hash`", want.key.name),
                      fmt::format("if you trust what it served just now, add hash = \"sha256:{}\"", hash),
                      source.location().span);
  }
  const base::Digest hash = *parse_hash(source.hash->value);
  if (const std::optional<std::string> file = distdir_.with_hash(hash, source.location().value)) {
    return unpacked(verified(engine::LocalFile{*file}, want), want);
  }
  const bool by_hash_alone = options_.offline || distdir_.is_set();
  engine::Action download =
      actions::download_action(values_of(source.locations), hash, by_hash_alone, network_for(want));
  if (const std::optional<std::string> file = distdir_.named_as(source.location().value))
    download.label = fmt::format("the distdir's {} has another hash", base::basename(*file));
  return unpacked(engine::Produced{add(std::move(download), want, "Fetching", source.location().span)}, want);
}

// Only the lock's hash can vouch for such an archive.
std::optional<std::string> Sources::archive_of_commit(const Want& want, const std::string& commit) const {
  return pins_.hash_of(want.key, *want.source) ? distdir_.of_commit(commit) : std::nullopt;
}

engine::TreeSource Sources::from_git(const Want& want, const std::string& commit) {
  const Source& source = *want.source;
  if (const std::optional<std::string> file = archive_of_commit(want, commit)) {
    engine::Action unpack = actions::unpack_action(engine::LocalFile{*file});
    unpack.label = base::basename(*file);
    return engine::ProducedTree{{add(std::move(unpack), want, "Unpacking", source.location().span)}};
  }
  return engine::ProducedTree{{add(actions::checkout_action(source.location().value, commit, ref_of(source),
                                                            source.submodules, network_for(want)),
                                   want, "Fetching", source.location().span)}};
}

void Sources::pin(const Want& want, const std::string& commit, const engine::TreeSource& tree) {
  const std::string hash = content_hash(*engine_.tree(std::get<engine::ProducedTree>(tree).from));
  const std::optional<std::string> locked = pins_.hash_of(want.key, *want.source);
  const std::optional<std::string> archive = locked != hash ? archive_of_commit(want, commit) : std::nullopt;
  if (!archive) return pins_.pin(want.key, *want.source, commit, hash);
  throw base::Error(
      {.code = "PKG0008",
       .message = fmt::format("the archive '{}' does not hold the files that {} has for '{}'", *archive,
                              lock_name, want.key.name),
       .help = "take it out of the distdir, or pack it again from a checkout of that commit; `git archive` "
               "leaves out submodules, and attributes such as export-ignore change what it packs",
       .span = want.source->location().span,
       .notes = {"expected " + *locked, "found    " + hash}});
}

engine::TreeSource Sources::patched(engine::TreeSource tree, const Want& want) {
  std::vector<engine::Input> patches;
  for (const Text& patch : want.source->patches) {
    const Located found = locate(*want.owner, patch);
    if (found.type != FileType::File) {
      throw base::Error("PKG0002", fmt::format("there is no patch '{}'", patch.value),
                        "name each file, from the manifest's folder", patch.span);
    }
    patches.push_back({patch.value, found.content()});
  }
  if (patches.empty()) return tree;
  return engine::ProducedTree{{add(actions::patch_action(std::move(tree), std::move(patches)), want,
                                   "Patching", want.source->patches.front().span)}};
}

void Sources::require(const std::vector<engine::TreeSource>& trees) {
  std::vector<engine::ActionId> goals;
  for (const engine::TreeSource& tree : trees) {
    if (const auto* produced = std::get_if<engine::ProducedTree>(&tree))
      goals.push_back(produced->from.action);
  }
  engine_.require(goals);
}

std::vector<engine::TreeSource> Sources::bring(const std::vector<Want>& wants) {
  for (const Want& want : wants) identity(want);
  const std::vector<std::string> commits = resolve(wants);
  std::vector<engine::TreeSource> trees;
  for (size_t i = 0; i < wants.size(); ++i) {
    const Kind kind = wants[i].source->kind;
    trees.push_back(kind == Kind::Path  ? from_path(wants[i])
                    : kind == Kind::Url ? from_url(wants[i])
                                        : from_git(wants[i], commits[i]));
  }
  require(trees);
  for (size_t i = 0; i < wants.size(); ++i) {
    if (!commits[i].empty()) pin(wants[i], commits[i], trees[i]);
    trees[i] = patched(std::move(trees[i]), wants[i]);
  }
  require(trees);
  return trees;
}

}  // namespace rules
