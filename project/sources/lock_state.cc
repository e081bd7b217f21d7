#include "project/sources/lock_state.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/fetch/fetch.h"
#include "base/path.h"
#include "base/url.h"
#include "project/size_limits.h"

namespace project {
namespace {

const LockEntry* entry_for(const Lock& lock, const LockKey& key, const Source& source) {
  const auto found = lock.find(key);
  if (found == lock.end() || source.kind != Source::Kind::Git) return nullptr;
  const LockEntry& entry = found->second;
  const bool same =
      entry.pin == source.pin && entry.revision == source.revision &&
      actions::repository_identity(entry.git) == actions::repository_identity(source.location().value);
  return same ? &entry : nullptr;
}

constexpr const char* relock_help = "run `tenon fetch` without --locked, and commit the lock";

}  // namespace

LockState::LockState(engine::Engine& engine, const FetchOptions& options)
    : engine_(engine), options_(options) {
  const std::optional<std::string> text =
      engine.reads().text(base::join(engine.root(), lock_name), toml_limit);
  if (!text) return;
  pinned_ = before_ = parse_lock(*text);
  has_crlf_ = base::contains(*text, "\r\n");
}

// The packages of one repository move together.
bool LockState::is_updating(const LockKey& key, const Source& source) const {
  if (!options_.update) return false;
  return options_.update->empty() || std::ranges::any_of(*options_.update, [&](const std::string& name) {
           return name == key.name || (key.of.empty() && entry_for(before_, {name}, source) != nullptr);
         });
}

void LockState::share_commit(const LockKey& key, const Source& source) {
  if (entry_for(pinned_, key, source) != nullptr) return;
  for (const auto& [other, entry] : before_) {
    if (other.of.empty() && entry_for(before_, other, source) != nullptr) pinned_[key] = entry;
  }
}

const LockEntry* LockState::find(const LockKey& key, const Source& source) const {
  if (is_updating(key, source)) return nullptr;
  const LockEntry* entry = entry_for(pinned_, key, source);
  if (!options_.locked || (entry != nullptr && entry->submodules == source.submodules)) return entry;
  throw base::Error("PKG0011",
                    fmt::format("{} {} '{}', and --locked forbids changing it", lock_name,
                                has(key) ? "has another source for" : "does not hold", key.name),
                    relock_help, source.location().span);
}

std::optional<std::string> LockState::hash_of(const LockKey& key, const Source& source) const {
  const LockEntry* entry = find(key, source);
  if (entry == nullptr || entry->submodules != source.submodules) return std::nullopt;
  return entry->hash;
}

std::string LockState::commit_of(const LockKey& key) const {
  const auto found = pinned_.find(key);
  return found == pinned_.end() ? "" : found->second.commit;
}

void LockState::pin(const LockKey& key, const Source& source, const std::string& commit,
                    const std::string& hash) {
  const std::optional<std::string> known = hash_of(key, source);
  if (!known) {
    pinned_[key] = {.git = base::without_credentials(source.location().value),
                    .pin = source.pin,
                    .revision = source.revision,
                    .commit = commit,
                    .hash = hash,
                    .submodules = source.submodules};
  } else if (*known != hash) {
    throw base::Error({.code = "PKG0008",
                       .message = fmt::format("'{}' at commit {} does not hold what {} says", key.name,
                                              commit.substr(0, 12), lock_name),
                       .help = fmt::format(
                           "restore the lock or, if you trust this content, run `tenon update {}`", key.name),
                       .span = source.location().span,
                       .notes = {"expected " + *known, "found    " + hash}});
  }
}

void LockState::keep(const LockKey& key, const Source& source, const std::optional<std::string>& version) {
  if (const LockEntry* entry = entry_for(pinned_, key, source))
    (after_[key] = *entry).version = version.value_or(entry->version);
}

std::vector<LockChange> LockState::save() {
  std::vector<LockChange> moves;
  for (const auto& [key, entry] : before_) {
    const auto now = after_.find(key);
    if (now == after_.end() && options_.locked) {
      throw base::Error(
          "PKG0011",
          fmt::format("{} holds '{}', which no manifest names so, and --locked forbids changing it",
                      lock_name, key.name),
          relock_help);
    }
    if (now != after_.end() && now->second.commit != entry.commit)
      moves.push_back({key.name, entry.commit, now->second.commit});
  }
  if (after_ != before_ && !options_.locked) {
    const std::string text = write_lock(after_);
    base::replace_file(base::join(engine_.root(), lock_name),
                       has_crlf_ ? base::replace_all(text, "\n", "\r\n") : text);
    engine_.reads().snapshot().holds(
        engine_.reads().snapshot().look(engine_.root() + "/"));  // which has a new entry
  }
  return moves;
}

}  // namespace project
