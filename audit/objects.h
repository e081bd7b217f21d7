// Fills an audit's objects: what its link, or its archiver, was offered, and which of that it took.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actions/kinds.h"
#include "actions/link/binary.h"
#include "actions/link/map.h"
#include "audit/lineage.h"

namespace audit {

class Objects {
 public:
  // Whether the output has a symbol.
  using Defines = std::function<bool(std::string_view)>;

  Objects(const engine::Folders& folders, std::string cache_folder, Lineage& lineage, Audit& audit)
      : folders_(folders), cache_folder_(std::move(cache_folder)), lineage_(lineage), audit_(audit) {}

  // Of a static library: all that went into it.
  void add_archived(Index step = 0);
  // Returns the object for each input of the map that is one.
  std::vector<std::optional<Index>> add_linked(const actions::LinkMap& map, const Defines& defines);
  // Without a map, any archive or object that the link read may be in the output.
  void add_offered();
  // Where the map does not tell all: the link's files with such names that can no longer be looked into.
  void add_changed(const std::function<bool(std::string_view)>& may_matter);
  // After one of those: the members that are in no object yet.
  void add_left();

  // Takes the last objects out again. Their symbols then name their files.
  void remove_from(Index first);

  // These look in the project and then in the store. Nullopt if neither has the bytes that were read.
  std::optional<std::string_view> bytes_of(Index file);
  std::optional<std::string_view> content_of(Index object);
  std::optional<std::string_view> bytes_with(const base::Digest& digest, std::string_view path);

 private:
  Index add(Index file, std::string_view member);
  Index add_member(Index archive, const Lineage::Use& member);
  void add_offered_members(bool taken, const std::string& note);
  void add_made(const Lineage::Use& use);
  Index add_taken(Index file, const std::string& member, const Defines& defines);
  Index add_unread(const actions::LinkMap::Input& input);
  void add_members(bool taken);
  const std::vector<actions::Member>& members_of(Index file);
  actions::Product product_of(Index file) const;

  const engine::Folders& folders_;
  std::string cache_folder_;
  Lineage& lineage_;
  Audit& audit_;
  std::map<std::pair<Index, std::string>, Index> known_;           // by file and member
  std::map<std::pair<Index, std::string>, Lineage::Use> offered_;  // the members of our searched archives
  std::map<Index, Index> files_;                                   // of each object that has one
  std::map<Index, std::multimap<std::string_view, std::string_view>> by_name_;  // the members of a file
  std::deque<base::MappedFile> mapped_;
  std::map<Index, std::optional<std::string_view>> bytes_;
  std::map<Index, std::vector<actions::Member>> members_;
};

}  // namespace audit
