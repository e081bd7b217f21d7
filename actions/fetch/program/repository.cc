#include "actions/fetch/program/repository.h"

#include <fcntl.h>
#include <git2.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "actions/fetch/program/one_line.h"
#include "base/diagnostic.h"
#include "base/digest.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/text.h"
#include "base/url.h"

namespace actions {
namespace {

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

std::string last_error() {
  const git_error* error = git_error_last();
  return one_line(error != nullptr ? error->message : "libgit2 gave no reason");
}

void check(int status) {
  if (status < 0) throw ObjectFault(last_error());
}

git_oid binary(const std::string& digits) {
  git_oid id{};
  check(git_oid_fromstrn(&id, digits.data(), digits.size()));
  return id;
}

std::optional<ObjectId> peeled(const git_object* object) {
  git_object* commit = nullptr;
  if (git_object_peel(&commit, object, GIT_OBJECT_COMMIT) != 0) return std::nullopt;
  const Owned<git_object> owner(commit, git_object_free);
  return git_oid_tostr_s(git_object_id(commit));
}

GitEntry::Kind kind_of(git_filemode_t mode) {
  switch (mode) {
    case GIT_FILEMODE_TREE:
      return GitEntry::Kind::Folder;
    case GIT_FILEMODE_BLOB_EXECUTABLE:
      return GitEntry::Kind::Program;
    case GIT_FILEMODE_LINK:
      return GitEntry::Kind::Link;
    case GIT_FILEMODE_COMMIT:
      return GitEntry::Kind::Submodule;
    default:
      return GitEntry::Kind::File;
  }
}

// The same for every spelling of a URL, and for every password.
std::string folder_name(Url url) {
  url.path = base::without_git_suffix(url.path);
  return base::Digest::of(url.shown()).hex();
}

base::Fd lock_folder(const std::string& path) {
  while (true) {
    base::make_folders(path);
    base::Fd folder = base::try_open(path, O_RDONLY | O_DIRECTORY);
    if (!folder && errno == ENOENT && base::type_of(path) == base::FileType::Absent) continue;
    if (!folder || TEMP_FAILURE_RETRY(flock(folder.get(), LOCK_EX)) != 0)
      base::throw_system_error("lock", path);
    // Otherwise it was evicted while we waited.
    if (base::stamp_of_fd(folder.get()) == base::stamp_at(AT_FDCWD, path.c_str(), true)) return folder;
  }
}

std::vector<base::FolderEntry> children(const std::string& folder) { return base::entries_in(folder); }

}  // namespace

bool is_object_id(std::string_view text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

void start_libgit2() { git_libgit2_init(); }

Repository::Repository(const std::string& repositories, const Url& url)
    : folder_(base::join(repositories, folder_name(url))),
      lock_(lock_folder(folder_)),
      objects_(nullptr, git_odb_free),
      repository_(nullptr, git_repository_free) {
  futimens(lock_.get(), nullptr);
  open_packs();
}

Repository::~Repository() {
  if (!children(base::join(folder_, "objects/pack")).empty()) return;
  try {
    base::remove_tree(folder_);
  } catch (const base::Error&) {  // eviction removes it
  }
}

void Repository::open_packs() {
  repository_.reset();
  objects_.reset();
  base::make_folders(base::join(folder_, "objects/pack"));
  git_odb* objects = nullptr;
  check(git_odb_open(&objects, base::join(folder_, "objects").c_str()));
  objects_.reset(objects);
  git_repository* wrapped = nullptr;
  check(git_repository_wrap_odb(&wrapped, objects));
  repository_.reset(wrapped);
}

std::optional<ObjectId> Repository::find_commit(const std::string& digits) const {
  const git_oid id = binary(digits);
  git_object* object = nullptr;
  const int status = git_object_lookup_prefix(&object, repository_.get(), &id, digits.size(), GIT_OBJECT_ANY);
  if (status == GIT_ENOTFOUND) return std::nullopt;
  if (status == GIT_EAMBIGUOUS && !is_object_id(digits))
    throw base::Error("PKG0006", "several objects begin with " + digits, "give `rev` more digits");
  check(status);
  return peeled(Owned<git_object>(object, git_object_free).get());
}

std::optional<ObjectId> Repository::root_of(const ObjectId& commit) const {
  const git_oid id = binary(commit);
  git_commit* found = nullptr;
  const int status = git_commit_lookup(&found, repository_.get(), &id);
  if (status == GIT_ENOTFOUND) return std::nullopt;
  check(status);
  const Owned<git_commit> owner(found, git_commit_free);
  size_t size = 0;
  git_object_t type{};
  if (git_odb_read_header(&size, &type, objects_.get(), git_commit_tree_id(found)) == GIT_ENOTFOUND)
    return std::nullopt;
  return git_oid_tostr_s(git_commit_tree_id(found));
}

std::vector<GitEntry> Repository::list(const ObjectId& tree) const {
  const git_oid id = binary(tree);
  git_tree* found = nullptr;
  check(git_tree_lookup(&found, repository_.get(), &id));
  const Owned<git_tree> owner(found, git_tree_free);
  std::vector<GitEntry> entries;
  for (size_t index = 0; index < git_tree_entrycount(found); ++index) {
    const git_tree_entry* entry = git_tree_entry_byindex(found, index);
    entries.push_back({git_tree_entry_name(entry), kind_of(git_tree_entry_filemode(entry)),
                       git_oid_tostr_s(git_tree_entry_id(entry))});
  }
  return entries;
}

uint64_t Repository::size_of(const ObjectId& blob) const {
  const git_oid id = binary(blob);
  size_t size = 0;
  git_object_t type{};
  check(git_odb_read_header(&size, &type, objects_.get(), &id));
  return size;
}

void Repository::read(const ObjectId& blob, const Consumer& consume) const {
  const git_oid id = binary(blob);
  git_blob* found = nullptr;
  check(git_blob_lookup(&found, repository_.get(), &id));
  const Owned<git_blob> owner(found, git_blob_free);
  consume(
      {static_cast<const char*>(git_blob_rawcontent(found)), static_cast<size_t>(git_blob_rawsize(found))});
}

void Repository::add_packs(const std::function<void(const std::string&)>& fetch) {
  const std::string incoming = base::join(base::real_path(folder_).value_or(folder_), "incoming");
  fetch(incoming);
  const std::string packs = base::join(incoming, "objects/pack");
  // A pack counts from when its index is there.
  for (const char* ending : {".pack", ".idx"}) {
    for (const base::FolderEntry& file : children(packs)) {
      if (file.name.ends_with(ending))
        base::move_file(base::join(packs, file.name), base::join(folder_, "objects/pack/" + file.name));
    }
  }
  base::remove_tree(incoming);
  open_packs();
}

void Repository::clear() {
  base::empty_folder(folder_);
  open_packs();
}

}  // namespace actions
