#include "project/sources/lock.h"

#include <fmt/core.h>

#include "project/manifest/document.h"
#include "project/manifest/source.h"

namespace project {
namespace {

constexpr int64_t format_version = 1;
constexpr std::string_view restore_help =
    "restore the file from version control, or remove it to lock every source anew";

void read_entry(const Value& item, Lock& lock) {
  Table table = item.table();
  const auto optional = [&](std::string_view key) {
    const Value* value = table.find(key);
    return value == nullptr ? "" : value->text().value;
  };
  const auto required = [&](std::string_view key) {
    std::string text = optional(key);
    if (text.empty()) item.refuse(fmt::format("has an entry without `{}`", key), restore_help);
    return text;
  };
  const LockKey key{required("name"), optional("kind") == "native" ? required("of") : ""};
  LockEntry entry{optional("version"), required("git"), "head", "", required("commit"), required("hash")};
  for (const char* pin : {"tag", "branch", "rev"}) {
    if (table.find(pin) == nullptr) continue;
    entry.pin = pin;
    entry.revision = required(pin);
  }
  if (const Value* submodules = table.find("submodules")) entry.submodules = read_submodules(*submodules);
  table.finish();
  if (entry.commit.size() < 40 || entry.commit.find_first_not_of("0123456789abcdef") != std::string::npos) {
    table.find("commit")->refuse("is no full commit id", restore_help);
  }
  if (const auto [other, added] = lock.emplace(key, entry); !added && other->second != entry) {
    item.refuse(fmt::format("has two entries for '{}'", key.name), "keep one of them");
  }
}

}  // namespace

Lock parse_lock(std::string_view text) {
  const std::string file(lock_name);
  Table top = parse_document(text, file);
  const Value* version = top.find("version");
  if (version == nullptr)
    throw base::Error("PKG0002", file + " has no `version`", std::string(restore_help),
                      base::Span{file, 1, 1});
  if (version->integer() > format_version) {
    throw base::Error("PKG0009",
                      fmt::format("{} has format {}, from a newer Tenon; this one reads format {}", file,
                                  version->integer(), format_version),
                      "upgrade Tenon; the lock was left as it is", version->span());
  }
  Lock lock;
  if (const Value* entries = top.find("package")) {
    for (const Value& item : entries->list()) read_entry(item, lock);
  }
  top.finish();
  return lock;
}

std::string write_lock(const Lock& lock) {
  std::string text = fmt::format(
      "# Written by Tenon. Commit it; `tenon update` moves what it pins.\nversion = {}\n", format_version);
  const auto add = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) text += fmt::format("{} = {}\n", key, toml_string(value));
  };
  for (const auto& [key, entry] : lock) {
    text += "\n[[package]]\n";
    add("name", key.name);
    add("version", entry.version);
    add("kind", key.of.empty() ? "" : "native");
    add("of", key.of);
    add("git", entry.git);
    add(entry.pin, entry.revision);
    if (entry.submodules) text += "submodules = " + spell_submodules(*entry.submodules) + "\n";
    add("commit", entry.commit);
    add("hash", entry.hash);
  }
  return text;
}

std::string content_hash(const cache::Tree& tree) {
  base::Hasher hasher;
  for (const cache::TreeEntry& entry : tree.entries()) {
    if (entry.type == base::FileType::Folder) continue;
    const base::Digest digest =
        entry.type == base::FileType::Link ? base::Digest::of(entry.target) : entry.digest;
    hasher.add(digest.hex() + "  " + entry.path + "\n");
  }
  return "h1:" + hasher.finish().base64();
}

}  // namespace project
