// A tree may come from a remote cache, and is put in order and searched before it is judged.
#include <algorithm>

#include "base/bytes.h"
#include "cache/tree.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

using base::FileType;

Samples samples() {
  return {cache::Tree({{.path = "a/b/c.h", .size = 3},
                       {.path = "a/up", .type = FileType::Link, .target = "../a.b"},
                       {.path = "a.b", .type = FileType::Link, .target = "a/b/."},
                       {.path = "run", .executable = true}})
              .encode()};
}

bool read(std::string_view bytes) try {
  const cache::Tree tree(cache::Tree::decode(bytes).entries());
  require(cache::Tree::decode(tree.encode()).encode() == tree.encode(), "a tree is written as it was read");
  for (const cache::TreeEntry& entry : tree.entries()) {
    require(tree.find(entry.path) != nullptr, "each entry is found");
    require(std::ranges::is_sorted(tree.list(entry.path), {}, &base::FolderEntry::name),
            "listings are sorted");
  }
  tree.escaping_link();
  return true;
} catch (const base::Malformed&) {
  return false;
}

const bool added = add_target("tree", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
