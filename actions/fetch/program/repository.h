// The cache's git objects for one URL, read through libgit2.
//
// Its folder holds only objects/pack, with no refs or settings that could be stale or hold a secret.
// - Whoever uses it holds an flock on the folder, which eviction takes too. Its mtime is its last use.
// - Git fetches into a new bare repository, incoming/, whose packs are then moved in whole. So a killed fetch
//   leaves nothing that is read, and no lock or list of shallow commits can mislead the next one.
// - Each object is checked against its id when it is read. A bad or missing one is an ObjectFault.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "actions/fetch/program/url.h"
#include "base/file.h"

struct git_odb;
struct git_repository;

namespace actions {

// Forty hexadecimal digits, in lower case.
using ObjectId = std::string;
bool is_object_id(std::string_view text);

struct ObjectFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct GitEntry {
  enum class Kind : uint8_t { File, Program, Link, Folder, Submodule };

  std::string name;
  Kind kind = Kind::File;
  ObjectId id;
};

// Once, before anything else uses libgit2.
void start_libgit2();

class Repository {
 public:
  using Consumer = std::function<void(std::string_view)>;

  // Waits until no other process uses the repository for `url`, and makes it if there is none.
  Repository(const std::string& repositories, const Url& url);
  Repository(const Repository&) = delete;
  Repository& operator=(const Repository&) = delete;
  ~Repository();

  // The commit that an id or its first digits name, through tags. Throws PKG0006 if they name several.
  std::optional<ObjectId> find_commit(const std::string& digits) const;
  // Nullopt if the commit is not here, or came without its files.
  std::optional<ObjectId> root_of(const ObjectId& commit) const;
  std::vector<GitEntry> list(const ObjectId& tree) const;
  uint64_t size_of(const ObjectId& blob) const;
  void read(const ObjectId& blob, const Consumer& consume) const;

  // `fetch` makes a bare repository at the absolute path that it is given, and fetches into it.
  void add_packs(const std::function<void(const std::string& folder)>& fetch);
  void clear();

 private:
  void open_packs();

  std::string folder_;
  base::Fd lock_;
  std::unique_ptr<git_odb, void (*)(git_odb*)> objects_;
  std::unique_ptr<git_repository, void (*)(git_repository*)> repository_;
};

}  // namespace actions
