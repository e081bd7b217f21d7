// Git objects on this machine, through libgit2: a repository of the user's, or the cache's bare one for a
// URL.
//
// The cache's is only a folder of packs, with no refs or settings that could be stale or hold a secret.
// - Whoever uses it holds an flock on the folder, which eviction takes too. Its mtime is its last use.
// - A pack is indexed aside and moved in whole, so a killed fetch leaves nothing that is read.
// - Each object is checked against its id when it is read. A bad or missing one is an ObjectFault.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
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

struct Ref {
  ObjectId id;
  ObjectId commit;  // differs for an annotated tag
};

// By full name: HEAD, refs/heads/… and refs/tags/….
using Refs = std::map<std::string, Ref>;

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

  // The repository at a file: URL, which is only read.
  static Repository local(const Url& url);
  // Waits until no other process uses the cache's repository for `url`, and makes it if there is none.
  static Repository cached(const std::string& repositories, const Url& url);

  Repository(Repository&&) = default;
  ~Repository();

  Refs refs() const;
  // The commit that an id or its first digits name, through tags. Throws PKG0006 if they name several.
  std::optional<ObjectId> find_commit(const std::string& digits) const;
  // Nullopt if the commit is not here, or came without its files.
  std::optional<ObjectId> root_of(const ObjectId& commit) const;
  std::vector<GitEntry> list(const ObjectId& tree) const;
  uint64_t size_of(const ObjectId& blob) const;
  void read(const ObjectId& blob, const Consumer& consume) const;

  // These are for the cache's repositories. `receive` passes the bytes of one pack to its argument.
  void add_pack(const std::function<void(const Consumer&)>& receive);
  void clear();

 private:
  Repository();
  void open_packs();

  std::string folder_;
  base::Fd lock_;
  std::unique_ptr<git_odb, void (*)(git_odb*)> objects_;
  std::unique_ptr<git_repository, void (*)(git_repository*)> repository_;
};

}  // namespace actions
