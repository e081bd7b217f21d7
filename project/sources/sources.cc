#include "project/sources/sources.h"

#include <fmt/core.h>

#include "actions/patch/patch.h"
#include "actions/unpack/unpack.h"
#include "actions/verify/verify.h"
#include "base/path.h"
#include "base/url.h"
#include "project/manifest/parse.h"
#include "project/manifest/source.h"

namespace project {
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

std::string revision_of(const Source& source) {
  return fmt::format("{} {} {}", actions::repository_identity(source.location().value), source.pin,
                     source.revision);
}

std::string ref_of(const Source& source) {
  if (source.pin == "tag") return "refs/tags/" + source.revision;
  if (source.pin == "branch") return "refs/heads/" + source.revision;
  return source.pin == "head" ? "HEAD" : "";
}

}  // namespace

Sources::Sources(actions::Registry& registry, const FetchOptions& options)
    : registry_(registry),
      engine_(registry.engine()),
      options_(options),
      lock_(engine_, options),
      distdir_(engine_.reads(), options.distdir) {}

engine::Input::Content Sources::LocalSource::content() const {
  if (fetched) return *fetched;
  return engine::LocalFile{real};
}

Sources::LocalSource Sources::locate(const Package& owner, const Text& path) {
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
  return {found.type,
          base::join(engine_.result(place.action)->outputs.at(place.output).digest.hex(), found.path), place};
}

Sources::Identity Sources::identity(const SourceRequest& wanted) {
  const Source& source = *wanted.source;
  const std::string subdir = source.subdir.value_or(Text()).value;
  std::string text;
  if (source.kind == Kind::Path) {
    const LocalSource found = locate(*wanted.owner, source.location());
    text = found.real;
    if (found.type == FileType::Folder && source.patches.empty()) {
      if (found.fetched) return {wanted.owner->fetched_from, base::join(found.fetched->inner, subdir)};
      return {subdir.empty() ? text : engine_.reads().real_path(base::join(text, subdir)).value_or(text)};
    }
  } else {
    for (const Text& url : source.locations) {
      if (wanted.owner->is_fetched() && is_local_url(url.value)) refuse_local(*wanted.owner, url);
    }
    text = source.kind == Kind::Git ? revision_of(source) : source.hash.value_or(source.location()).value;
  }
  if (source.submodules) text += "\n" + spell_submodules(*source.submodules);
  for (const Text& patch : source.patches) text += "\n" + locate(*wanted.owner, patch).real;
  return {text, subdir};
}

actions::Network Sources::network_for(const SourceRequest& wanted) const {
  return {options_.offline, base::join(engine_.cache_folder(), "git"),
          fmt::format("{}/progress {} {}", engine_.publisher().staging(), wanted.key.of, wanted.key.name)};
}

engine::ActionId Sources::add(engine::Action action, const SourceRequest& wanted, const base::Span& declared,
                              bool is_quiet) {
  action.name = fmt::format("{} {}/{}", action.kind, wanted.key.of, wanted.key.name);
  action.label = action.label.empty() ? wanted.label() : fmt::format("{} ({})", wanted.label(), action.label);
  actions::ActionInfo info{.is_quiet = is_quiet, .is_third_party = true, .declared = declared};
  if (action.policy.confinement == engine::Confinement::Network)
    info.progress_file = network_for(wanted).progress;
  return registry_.add(std::move(action), std::move(info));
}

// The lock's, or else what its repository says now.
std::string Sources::commit_of(const SourceRequest& wanted) {
  const Source& source = *wanted.source;
  const bool is_package = wanted.key.of.empty();
  if (is_package) lock_.share_commit(wanted.key, source);
  if (const LockEntry* entry = lock_.find(wanted.key, source)) return entry->commit;
  const auto resolve = [&] {
    return add(
        actions::resolve_action(source.location().value, source.pin, source.revision, network_for(wanted)),
        wanted, source.location().span);
  };
  if (is_package && !package_resolves_.contains(revision_of(source)))
    package_resolves_[revision_of(source)] = resolve();
  const std::string line = engine_.read({is_package ? package_resolves_.at(revision_of(source)) : resolve()});
  return line.substr(0, line.find('\n'));
}

engine::Input::Content Sources::verified(engine::Input::Content archive, const SourceRequest& wanted) {
  const std::optional<Text>& hash = wanted.source->hash;
  if (!hash) return archive;
  return engine::Produced{
      add(actions::verify_action(std::move(archive), *parse_hash(hash->value)), wanted, hash->span)};
}

engine::TreeSource Sources::unpacked(engine::Input::Content archive, const SourceRequest& wanted) {
  originals_.insert_or_assign(wanted.key, archive);
  return engine::ProducedTree{
      {add(actions::unpack_action(std::move(archive)), wanted, wanted.source->location().span)}};
}

engine::TreeSource Sources::from_path(const SourceRequest& wanted) {
  const Source& source = *wanted.source;
  const LocalSource found = locate(*wanted.owner, source.location());
  if (found.type == FileType::File) return unpacked(verified(found.content(), wanted), wanted);
  if (found.type != FileType::Folder) {
    throw base::Error(wanted.key.of.empty() ? "PKG0004" : "PKG0002",
                      fmt::format("there is no folder or archive '{}'", source.location().value),
                      "the path starts at the manifest's folder", source.location().span);
  }
  if (source.hash)
    throw base::Error("PKG0002", "`hash` is for an archive, and this is a folder", "remove it",
                      source.hash->span);
  if (found.fetched) return engine::ProducedTree{*found.fetched};
  return engine::LocalTree{found.real};
}

base::Digest Sources::hash_of(const SourceRequest& wanted) {
  const std::vector<std::string> urls = values_of(wanted.source->locations);
  const base::Span& span = wanted.source->location().span;
  const engine::ActionId first =
      add(actions::download_action(urls, std::nullopt, false, network_for(wanted)), wanted, span);
  const base::Digest hash = engine_.result(first)->outputs.front().digest;
  engine::Action seen = actions::download_action(urls, hash, false, network_for(wanted));
  seen.known_output = hash;
  engine_.require({add(std::move(seen), wanted, span, true)});
  return hash;
}

engine::TreeSource Sources::from_url(const SourceRequest& wanted) {
  const Source& source = *wanted.source;
  if (!source.hash) {
    const std::string hash = hash_of(wanted).hex();
    throw base::Error("PKG0002", fmt::format("'{}' has a `url` and no `hash`", wanted.key.name),
                      fmt::format("if you trust what it served just now, add hash = \"sha256:{}\"", hash),
                      source.location().span);
  }
  const base::Digest hash = *parse_hash(source.hash->value);
  if (const std::optional<std::string> file = distdir_.with_hash(hash, source.location().value)) {
    return unpacked(verified(engine::LocalFile{*file}, wanted), wanted);
  }
  const bool by_hash_alone = options_.offline || distdir_.is_set();
  engine::Action download =
      actions::download_action(values_of(source.locations), hash, by_hash_alone, network_for(wanted));
  if (const std::optional<std::string> file = distdir_.named_as(source.location().value))
    download.label = fmt::format("the distdir's {} has another hash", base::basename(*file));
  return unpacked(engine::Produced{add(std::move(download), wanted, source.location().span)}, wanted);
}

// Only the lock's hash can vouch for such an archive.
std::optional<std::string> Sources::archive_of_commit(const SourceRequest& wanted,
                                                      const std::string& commit) const {
  return lock_.hash_of(wanted.key, *wanted.source) ? distdir_.of_commit(commit) : std::nullopt;
}

engine::TreeSource Sources::from_git(const SourceRequest& wanted, const std::string& commit) {
  const Source& source = *wanted.source;
  if (const std::optional<std::string> file = archive_of_commit(wanted, commit)) {
    engine::Action unpack = actions::unpack_action(engine::LocalFile{*file});
    unpack.label = base::basename(*file);
    return engine::ProducedTree{{add(std::move(unpack), wanted, source.location().span)}};
  }
  return engine::ProducedTree{{add(actions::checkout_action(source.location().value, commit, ref_of(source),
                                                            source.submodules, network_for(wanted)),
                                   wanted, source.location().span)}};
}

void Sources::pin(const SourceRequest& wanted, const std::string& commit, const engine::TreeSource& tree) {
  const std::string hash = content_hash(*engine_.tree(std::get<engine::ProducedTree>(tree).from));
  const std::optional<std::string> locked = lock_.hash_of(wanted.key, *wanted.source);
  const std::optional<std::string> archive =
      locked != hash ? archive_of_commit(wanted, commit) : std::nullopt;
  if (!archive) return lock_.pin(wanted.key, *wanted.source, commit, hash);
  throw base::Error(
      {.code = "PKG0008",
       .message = fmt::format("the archive '{}' does not hold the files that {} has for '{}'", *archive,
                              lock_name, wanted.key.name),
       .help = "take it out of the distdir, or pack it again from a checkout of that commit; `git archive` "
               "leaves out submodules, and attributes such as export-ignore change what it packs",
       .span = wanted.source->location().span,
       .notes = {"expected " + *locked, "found    " + hash}});
}

engine::TreeSource Sources::patched(engine::TreeSource tree, const SourceRequest& wanted) {
  std::vector<engine::Input> patches;
  for (const Text& patch : wanted.source->patches) {
    const LocalSource found = locate(*wanted.owner, patch);
    if (found.type != FileType::File) {
      throw base::Error("PKG0002", fmt::format("there is no patch '{}'", patch.value),
                        "name each file, from the manifest's folder", patch.span);
    }
    patches.push_back({patch.value, found.content()});
  }
  if (patches.empty()) return tree;
  return engine::ProducedTree{{add(actions::patch_action(std::move(tree), std::move(patches)), wanted,
                                   wanted.source->patches.front().span)}};
}

engine::TreeSource Sources::in_subdir(engine::TreeSource tree, const Text& subdir) {
  const std::unique_ptr<engine::SourceTree> whole = engine_.open(tree);
  const engine::SourceTree::Found found = whole->find(subdir.value);
  if (found.type != FileType::Folder) {
    std::vector<std::string> folders;
    for (const base::FolderEntry& entry : whole->list(base::parent(subdir.value))) {
      if (entry.type == FileType::Folder)
        folders.push_back(base::join(base::parent(subdir.value), entry.name));
    }
    throw base::Error("PKG0004", fmt::format("the source has no folder '{}'", subdir.value),
                      choices_for(subdir.value, folders,
                                  "write it from the top; an archive's single top folder is dropped"),
                      subdir.span);
  }
  auto* local = std::get_if<engine::LocalTree>(&tree);
  std::string& place = local != nullptr ? local->source : std::get<engine::ProducedTree>(tree).from.inner;
  place = base::join(place, found.path);
  return tree;
}

engine::TreeSource Sources::when_built(engine::TreeSource tree) {
  if (const auto* produced = std::get_if<engine::ProducedTree>(&tree))
    engine_.require({produced->from.action});
  return tree;
}

engine::TreeSource Sources::unpatched(const SourceRequest& wanted) {
  identity(wanted);
  if (wanted.source->kind == Kind::Path) return when_built(from_path(wanted));
  if (wanted.source->kind == Kind::Url) return when_built(from_url(wanted));
  const std::string commit = commit_of(wanted);
  engine::TreeSource tree = from_git(wanted, commit);
  pin(wanted, commit, tree);
  engine::Produced files = std::get<engine::ProducedTree>(tree).from;
  files.inner = ".";
  originals_.insert_or_assign(wanted.key, files);
  return tree;
}

SourceArchive Sources::archive_of(const SourceRequest& wanted) {
  const Source& source = *wanted.source;
  const engine::Input::Content& original = originals_.at(wanted.key);
  if (source.kind == Kind::Git) {
    const auto& files = std::get<engine::Produced>(original);
    engine_.tree({files.action, files.output});
    const std::string repository =
        base::without_git_suffix(base::without_credentials(source.location().value));
    const std::string name = repository.substr(repository.find_last_of("/:") + 1);
    return {fmt::format("{}-{}", is_valid_name(name) ? name : wanted.key.name, lock_.commit_of(wanted.key)),
            engine_.path_of(files)};
  }
  const std::string& url = source.location().value;
  const std::string name(base::basename(url.substr(0, url.find_first_of("?#"))));
  return {is_valid_name(name) ? name : wanted.key.name, engine_.locate(original),
          parse_hash(source.hash->value)};
}

engine::Future<engine::TreeSource> Sources::fetch(const SourceRequest& wanted) {
  if (const auto known = fetched_.find(wanted.key); known != fetched_.end()) return known->second;
  engine::Future<engine::TreeSource> tree = engine_.defer({}, [this, wanted] { return unpatched(wanted); });
  if (!wanted.source->patches.empty())
    tree = engine_.defer({tree.node()},
                         [this, wanted, tree] { return when_built(patched(tree.get(), wanted)); });
  if (wanted.source->subdir)
    tree = engine_.defer({tree.node()},
                         [this, wanted, tree] { return in_subdir(tree.get(), *wanted.source->subdir); });
  return fetched_.emplace(wanted.key, tree).first->second;
}

}  // namespace project
